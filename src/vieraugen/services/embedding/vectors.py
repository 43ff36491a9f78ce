"""The embedding model: fetched and loaded on first use, and let go after five idle minutes."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from vieraugen.errors import ModelError, VieraugenError
from vieraugen.services.children.child import CallFailed, Child
from vieraugen.services.embedding import process

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_child = Child(process.__name__, idle_seconds=300)


def is_installed() -> bool:
    return find_spec("embed_anything") is not None


def is_downloaded() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return all(isinstance(try_to_load_from_cache(process.MODEL, f), str) for f in process.FILES)


def embed(texts: list[str]) -> "NDArray[np.float32]":
    """One row of length 1 for each text."""
    import numpy as np

    try:
        return np.array(_child.call(texts), np.float32)
    except (CallFailed, VieraugenError) as error:
        raise ModelError("search.no_model", cause=str(error).partition("\n")[0][:200]) from None

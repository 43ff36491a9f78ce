"""NumPy, imported at the first count. Every command loads the council, and few of them count."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["Array", "np"]


class _OnFirstUse:
    def __getattr__(self, name: str) -> Any:
        value = getattr(importlib.import_module("numpy"), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    np, Array = _OnFirstUse(), Any

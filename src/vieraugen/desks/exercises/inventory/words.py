"""An inventory's own words for columns, kinds and criticality, in ours."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from vieraugen.services.tables import Field
from vieraugen.services.tables.mapping import key

_LONG_WORD = 5


@cache
def _words() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


def fields() -> list[Field]:
    return [Field(name, aliases=tuple(known)) for name, known in _words()["columns"].items()]


@lru_cache(1024)
def meaning(topic: str, cell: str) -> str | None:
    """Which entry of the topic has the whole cell as one of its words."""
    entries = _words()[topic].items()
    return next((name for name, words in entries if key(cell) in map(key, words)), None)


@lru_cache(1024)
def kind_of(cell: str) -> str | None:
    whole, parts = key(cell), {key(part) for part in re.split(r"[\W_]+", cell)}
    for kind, words in _words()["kind"].items():
        if any(w in parts or (len(w) >= _LONG_WORD and w in whole) for w in map(key, words)):
            return kind
    return None

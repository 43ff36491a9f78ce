"""Vieraugen: a model proposes, code checks, a person approves, everything is on record."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vieraugen.office import Office

__all__ = ["Office"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and the council library never import the store.
    if name == "Office":
        from vieraugen.office import Office

        return Office
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

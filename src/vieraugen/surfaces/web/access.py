"""The role that a route asks for. `app.py` puts one of these before every desk's router."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import Depends, Request

from vieraugen.core.roles import Role

F = TypeVar("F", bound=Callable[..., Any])
_READERS: set[Callable[..., Any]] = set()


def only_reads(endpoint: F) -> F:
    """Marks a POST that changes no record, such as an export, so that `view` is enough for it."""
    _READERS.add(endpoint)
    return endpoint


def needs(area: str, changing: Role = "propose") -> Any:
    """A dependency for after the login: `view` to read, and `changing` for anything else.

    The functions that a route calls may ask for more.
    """

    async def admit(request: Request) -> None:
        reads = request.method in ("GET", "HEAD") or request.scope["endpoint"] in _READERS
        request.state.ctx.require(area, "view" if reads else changing)
        request.state.ctx = request.state.ctx.within(area)

    return Depends(admit)

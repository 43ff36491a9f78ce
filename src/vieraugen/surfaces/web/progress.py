"""How far the work is that a sent form has set off, for the page that waits for its answer.

The page names a ticket in a cookie, and asks about it. The state is kept in this process, since
an import holds the database's one write transaction; another process answers "unknown".
"""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request

from vieraugen.surfaces.web.shell import Ctx

router = APIRouter()
_REMEMBERED = 1000


@dataclass
class Work:
    """`share` runs up to 1, where the work can tell."""

    state: Literal["unknown", "running", "ended"]
    share: float | None = None


_by_ticket: dict[tuple[int | None, str], Work] = {}


async def follow(request: Request, ctx: Ctx) -> AsyncIterator[Callable[[float], None]]:
    """Every page depends on this. A route that can tell its share asks for `Progress`."""
    ticket, work = (ctx.actor.id, request.cookies.get("work", "")), Work("running")
    # Scripts and other tabs send the cookie too.
    is_taken = ticket in _by_ticket and _by_ticket[ticket].state == "running"
    if ticket[1] and not is_taken and "text/html" in request.headers.get("accept", ""):
        _by_ticket[ticket] = work
        if len(_by_ticket) > _REMEMBERED:
            del _by_ticket[next(iter(_by_ticket))]

    def report(share: float) -> None:
        work.share = share

    try:
        yield report
    finally:
        work.state = "ended"


Progress = Annotated[Callable[[float], None], Depends(follow)]


@router.get("/progress/{ticket}")
async def look(ctx: Ctx, ticket: str) -> Work:
    return _by_ticket.get((ctx.actor.id, ticket), Work("unknown"))

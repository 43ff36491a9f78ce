"""Follows runs as they go, whichever process runs them: all that is shared is the database.

However many browsers are following, a process asks once per tick which of their runs have news.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import dataclass

from vieraugen.core import runs
from vieraugen.core.context import Context
from vieraugen.core.runs import Event, Run
from vieraugen.store.columns import LARGEST_ID
from vieraugen.store.database import Store, StoreError

_TICK_SECONDS = 0.05


@dataclass(frozen=True)
class _Wish:
    run_id: int
    seen: int
    granted: asyncio.Future[None]


_Watch = tuple[Store, asyncio.AbstractEventLoop]
_watches: dict[_Watch, tuple[list[_Wish], asyncio.Task[None]]] = {}


async def news(ctx: Context, run_id: int, start: int = 0) -> AsyncIterator[tuple[Run, list[Event]]]:
    """The run and its further events, until it has ended. Outlasts a restart of the database."""

    def look() -> tuple[Run, list[Event]]:
        with ctx.store.read() as db:
            return runs.load(ctx, db, run_id), runs.events_of(db, run_id, start)

    while True:
        with suppress(StoreError):
            run, fresh = await asyncio.to_thread(look)
            start += len(fresh)
            yield run, fresh
            if run.status != "running":
                return
        await _more_than(ctx, run_id, start)


async def end_of(ctx: Context, run_id: int) -> None:
    await _more_than(ctx, run_id, LARGEST_ID)


async def _more_than(ctx: Context, run_id: int, seen: int) -> None:
    """Returns when the run has more events than `seen`, or has ended."""
    loop = asyncio.get_running_loop()
    if (watch := (ctx.store, loop)) not in _watches:
        _watches[watch] = [], loop.create_task(_keep_watching(ctx, watch))
    wish = _Wish(run_id, seen, loop.create_future())
    _watches[watch][0].append(wish)
    await wish.granted


async def _keep_watching(ctx: Context, watch: _Watch) -> None:
    wishes = _watches[watch][0]
    try:
        while wishes:
            await asyncio.sleep(_TICK_SECONDS)
            with suppress(StoreError):
                for wish in await asyncio.to_thread(_due, ctx, list(wishes)):
                    if not wish.granted.done():
                        wish.granted.set_result(None)
            wishes[:] = [wish for wish in wishes if not wish.granted.done()]
    finally:
        del _watches[watch]
        for wish in wishes:
            wish.granted.cancel()


def _due(ctx: Context, wishes: Collection[_Wish]) -> list[_Wish]:
    with ctx.store.read() as db:
        standings = runs.standings(db, {wish.run_id for wish in wishes})
    running = [standing for standing in standings.values() if standing.status == "running"]
    alive = set(filter(ctx.leases.alive, {standing.process for standing in running}))
    events = {standing.id: standing.events for standing in running if standing.process in alive}
    return [w for w in wishes if w.run_id not in events or events[w.run_id] > w.seen]

"""Writes the journals of this process's runs, and learns which of them a person has stopped.

All runs share one transaction per tick, so two hundred conversations cost the database little more
than one. While the database is away, nothing is dropped: it is written when it is back.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import Context as TaskContext
from typing import Any, ClassVar

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from vieraugen.core import actors, audit, runs
from vieraugen.core.blocks import Paragraph
from vieraugen.core.context import Context
from vieraugen.core.runs import Journal, Report, Run, RunStatus, Standing
from vieraugen.store.database import Db, Store, StoreError
from vieraugen.texts import say

log = logging.getLogger(__name__)
_TICK_SECONDS = 0.1
_RETRY_SECONDS = 1.0
_END = runs.runs.update().where(runs.runs.c.id == sa.bindparam("run"))


class Recording:
    """Lives on the background loop, from a run's start until its end is on record."""

    def __init__(
        self, ctx: Context, run: Run, journal: Journal, on_stop: Callable[[], object]
    ) -> None:
        self.ctx, self.run, self.journal, self.on_stop = ctx, run, journal, on_stop
        self.stopping = False
        self.recorded: asyncio.Future[Run] = asyncio.get_running_loop().create_future()
        self._recorder = _Recorder.of(ctx.store)
        self._recorder.open[run.id] = self

    async def end(self, status: RunStatus, report: Report) -> Run:
        """Raises `StoreError` if the end cannot be written now. It is still written later."""
        if self.run.status == "running":
            self.run = self.run.model_copy(update={"status": status, "report": report})
        self._recorder.wake.set()
        return await self.recorded


class _Recorder:
    _active: ClassVar[dict[Store, "_Recorder"]] = {}

    def __init__(self, store: Store) -> None:
        self.open: dict[int, Recording] = {}
        self.wake = asyncio.Event()
        self._store = store
        self._task = asyncio.create_task(self._keep_writing(), context=TaskContext())

    @classmethod
    def of(cls, store: Store) -> "_Recorder":
        if store not in cls._active:
            cls._active[store] = cls(store)
        return cls._active[store]

    async def _keep_writing(self) -> None:
        while self.open:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wake.wait(), _TICK_SECONDS)
            self.wake.clear()
            if self._store.closed:
                for recording in self.open.values():
                    recording.on_stop()
                    recording.recorded.cancel()
                break
            await self._record(list(self.open.values()))
        del self._active[self._store]

    async def _record(self, batch: list[Recording]) -> None:
        as_now = [(recording, recording.run) for recording in batch]
        ended = [(recording, run) for recording, run in as_now if run.status != "running"]
        try:
            standings = await asyncio.to_thread(_write, self._store, as_now)
        except StoreError as error:
            log.warning("%s", error)
            for recording, _ in ended:
                if not recording.recorded.done():
                    recording.recorded.set_exception(StoreError(error.text))
            await asyncio.sleep(_RETRY_SECONDS)
            return
        except Exception as error:
            await self._find_unwritable(batch, error)
            return
        for recording in batch:
            standing = standings.get(recording.run.id)
            wanted = standing and standing.status == "running" and not standing.stop_requested
            if not wanted and not recording.stopping:
                recording.stopping = True
                recording.on_stop()
        for recording, run in ended:
            del self.open[run.id]
            if not recording.recorded.done():
                recording.recorded.set_result(run)

    async def _find_unwritable(self, batch: list[Recording], error: Exception) -> None:
        """Something in a journal cannot be stored. That must end its own run, and no other."""
        if len(batch) > 1:
            for recording in batch:
                await self._record([recording])
            return
        [recording] = batch
        log.error("run %s cannot be recorded", recording.run.id, exc_info=error)
        text = say("run.unwritable", cause=type(error).__name__)
        failed = {"status": "failed", "report": Report(blocks=(Paragraph(text, "warning"),))}
        recording.on_stop()
        recording.run = recording.run.model_copy(update=failed)
        recording.journal = Journal(recording.ctx)
        await asyncio.sleep(_TICK_SECONDS)


def _write(store: Store, batch: Sequence[tuple[Recording, Run]]) -> dict[int, Standing]:
    """Asks the database what it has, since a commit can succeed and still report a fault."""
    with store.read() as db:
        standings = runs.standings(db, [run.id for _, run in batch])
    unfinished = {id for id, standing in standings.items() if standing.status == "running"}
    batch = [(recording, run) for recording, run in batch if run.id in unfinished]
    rows = [
        row
        for recording, run in batch
        for row in recording.journal.rows(run.id, standings[run.id].events)
    ]
    ended = [
        (recording.ctx, run, recording.journal.of_kind("model"))
        for recording, run in batch
        if run.status != "running"
    ]
    if rows or ended:
        with store.write(alone=bool(ended)) as db:
            if rows:
                db.execute(runs.events.insert(), rows)
            if ended:
                _end(db, ended)
    return standings


def close_abandoned(ctx: Context) -> None:
    """Puts on record what readers of a run see at once: that it ended with its process."""
    running = runs.runs.select().where(runs.runs.c.status == "running")
    with ctx.store.read() as db:
        dead = {row.process for row in db.execute(running) if not ctx.leases.alive(row.process)}
    if not dead:
        return
    with ctx.store.write() as db:
        for row in db.execute(running.where(runs.runs.c.process.in_(dead))).all():
            asker = ctx.acting(actors.find_user(db, row.user_id))
            calls = [event.data for event in runs.events_of(db, row.id) if event.kind == "model"]
            _end(db, [(asker, runs.abandoned(Run.model_validate(row._mapping)), calls)])


def _end(db: Db, ended: Sequence[tuple[Context, Run, list[dict[str, Any]]]]) -> None:
    """Each run comes with its asker and its model calls."""
    changes, deeds = [], []
    for ctx, run, calls in ended:
        report = run.report
        changes.append({"run": run.id, "status": run.status, "report": to_jsonable_python(report)})
        content = {
            "request": run.request,
            "models": sorted({call["model"] for call in calls}),
            "tools": [{"name": use.name, "arguments": use.arguments} for use in report.tools],
            "proposals": report.proposals,
        }
        deeds.append((ctx, f"run.{run.status}", f"run {run.id}", content))
    db.execute(_END, changes)
    audit.record_all(db, deeds)

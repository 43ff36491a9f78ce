"""A run: one request's journal of events. The live view, the history and the metrics read it."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from vieraugen.core.blocks import Block, Paragraph, plain_text
from vieraugen.core.context import Context
from vieraugen.errors import NotFound
from vieraugen.store.columns import LARGEST_ID, Moment, has_id, id_column, metadata
from vieraugen.store.database import Db
from vieraugen.texts import Language, say

RunStatus = Literal["running", "done", "failed", "stopped"]
EventKind = Literal["status", "text", "block", "tool", "model", "round", "node", "proposal"]

runs = sa.Table(
    "runs",
    metadata,
    id_column(),
    sa.Column("conversation", sa.String, nullable=False, index=True),
    sa.Column("user_id", sa.ForeignKey("users.id"), nullable=False, index=True),
    sa.Column("request", sa.Text, nullable=False),
    sa.Column("language", sa.String, nullable=False),
    sa.Column("status", sa.String, nullable=False, index=True),
    sa.Column("process", sa.BigInteger, nullable=False),
    sa.Column("stop_requested", sa.Boolean, nullable=False, default=False),
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("report", sa.JSON, nullable=False),
)
events = sa.Table(
    "run_events",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("ms", sa.Integer, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("data", sa.JSON, nullable=False),
)


@dataclass(frozen=True)
class Event:
    seq: int
    ms: int
    kind: EventKind
    data: dict[str, Any]


@dataclass(frozen=True)
class ToolUse:
    """`request` is all that was said for this use, and `notes` what a follow-up needs of it."""

    name: str
    arguments: dict[str, Any]
    request: str = ""
    notes: dict[str, Any] | None = None
    asked_back: bool = False


@dataclass(frozen=True)
class Report:
    blocks: tuple[Block, ...] = ()
    route: tuple[str, ...] = ()
    tools: tuple[ToolUse, ...] = ()
    proposals: tuple[int, ...] = ()
    model_calls: int = 0
    prompt_tokens: int = 0
    written_tokens: int = 0
    ms: int = 0


class Run(BaseModel, frozen=True, defer_build=True):
    id: int
    conversation: str
    user_id: int
    request: str
    language: Language
    status: RunStatus
    process: int
    stop_requested: bool
    started_at: datetime
    report: Report

    @property
    def answer(self) -> str:
        return plain_text(self.report.blocks, self.language)


@dataclass(frozen=True)
class Standing:
    """What is on record of a run, as far as those need it who look many times a second."""

    id: int
    status: RunStatus
    process: int
    stop_requested: bool
    events: int


class Journal:
    """Takes a run's events from any thread without waiting. `recording` writes them."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._started = ctx, ctx.now()
        self._guard = threading.Lock()
        self._events: list[Event] = []

    def add(self, kind: EventKind, **data: object) -> None:
        with self._guard:
            self._events.append(Event(len(self._events), self.ms, kind, to_jsonable_python(data)))

    @property
    def ms(self) -> int:
        return int((self._ctx.now() - self._started).total_seconds() * 1000)

    def of_kind(self, kind: EventKind) -> list[dict[str, Any]]:
        return [event.data for event in self._events if event.kind == kind]

    def rows(self, run_id: int, start: int = 0) -> list[dict[str, Any]]:
        return [{"run_id": run_id, **vars(event)} for event in self._events[start:]]


# Built once: making a statement takes longer than running it.
_STANDINGS = sa.select(
    *runs.c["id", "status", "process", "stop_requested"],
    sa.select(sa.func.coalesce(sa.func.max(events.c.seq) + 1, 0))
    .where(events.c.run_id == runs.c.id)
    .label("events"),
).where(runs.c.id.in_(sa.bindparam("ids", expanding=True)))


def standings(db: Db, run_ids: Collection[int]) -> dict[int, Standing]:
    rows = db.execute(_STANDINGS, {"ids": list(run_ids)})
    return {row.id: Standing(**row._mapping) for row in rows}


def load(ctx: Context, db: Db, run_id: int) -> Run:
    found = _own(ctx, db, has_id(runs, run_id), 1)
    if not found:
        raise NotFound("run.unknown")
    return found[0]


def in_conversation(
    ctx: Context, db: Db, conversation: str, last: int, before: int = LARGEST_ID
) -> list[Run]:
    """Oldest first."""
    return _own(ctx, db, (runs.c.conversation == conversation) & (runs.c.id < before), last)[::-1]


def conversations(ctx: Context, db: Db, limit: int) -> list[Run]:
    """The first run of each of the person's conversations, the one last used first."""
    firsts = (
        sa.select(sa.func.min(runs.c.id))
        .where(runs.c.user_id == ctx.actor.id)
        .group_by(runs.c.conversation)
        .order_by(sa.func.max(runs.c.id).desc())
        .limit(limit)
    )
    order = list(db.scalars(firsts))
    return sorted(_own(ctx, db, runs.c.id.in_(order), limit), key=lambda r: order.index(r.id))


def _own(ctx: Context, db: Db, wanted: sa.ColumnElement[bool], limit: int) -> list[Run]:
    query = runs.select().where(wanted, runs.c.user_id == ctx.actor.id)
    rows = db.execute(query.order_by(runs.c.id.desc()).limit(limit))
    found = [Run.model_validate(row._mapping) for row in rows]
    return [
        abandoned(run) if run.status == "running" and not ctx.leases.alive(run.process) else run
        for run in found
    ]


def abandoned(run: Run) -> Run:
    report = Report(blocks=(Paragraph(say("run.abandoned"), "warning"),))
    return run.model_copy(update={"status": "failed", "report": report})


def events_of(db: Db, run_id: int, start: int = 0) -> list[Event]:
    query = events.select().where(events.c.run_id == run_id, events.c.seq >= start)
    return [Event(r.seq, r.ms, r.kind, r.data) for r in db.execute(query.order_by(events.c.seq))]


def request_stop(ctx: Context, run_id: int) -> None:
    """Through the database, since another process may be the one that runs it."""
    with ctx.store.write(alone=False) as db:
        load(ctx, db, run_id)
        db.execute(runs.update().where(runs.c.id == run_id).values(stop_requested=True))

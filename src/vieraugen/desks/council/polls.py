"""Votes as they are stored. A vote changes no business record, so it needs no approval."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

import sqlalchemy as sa

from vieraugen.core import audit, cards, proposals
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.council.decision import Decision, decide
from vieraugen.council.minutes import Minutes
from vieraugen.errors import NotFound
from vieraugen.store.columns import Moment, has_id, id_column, metadata
from vieraugen.store.database import insert

Status = Literal["running", "done", "stopped"]

polls = sa.Table(
    "polls",
    metadata,
    id_column(),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("process", sa.BigInteger, nullable=False),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("minutes", sa.JSON, nullable=False),
    sa.Column("proposal_id", sa.ForeignKey("proposals.id"), index=True),
    sa.Column("revision", sa.Integer),
)


@dataclass(frozen=True)
class Poll:
    """While it runs, `minutes.not_asked` names the members who have not voted yet.

    A second opinion names the proposal, and the revision that the council saw.
    """

    id: int
    status: Status
    created_at: datetime
    minutes: Minutes
    proposal_id: int | None
    revision: int | None

    @cached_property
    def decision(self) -> Decision | None:
        return decide(self.minutes) if self.status == "done" and self.minutes.quorate else None

    @property
    def link(self) -> str:
        return f"/council/{self.id}"


def add(ctx: Context, minutes: Minutes, about: Proposal | None = None) -> int:
    ctx.require("council", "propose")
    process = ctx.leases.me()
    with ctx.store.write(alone=False) as db:
        return insert(
            db,
            polls,
            status="running",
            process=process,
            created_at=ctx.now(),
            minutes=minutes.plain(),
            proposal_id=about and about.id,
            revision=about and about.revision,
        )


def update(ctx: Context, poll_id: int, minutes: Minutes, status: Status = "running") -> None:
    """Changes only a vote that is still running."""
    running = (polls.c.id == poll_id, polls.c.status == "running")
    with ctx.store.write() as db:
        change = polls.update().where(*running).values(minutes=minutes.plain(), status=status)
        if db.execute(change).rowcount and status == "done":
            about = db.scalar(sa.select(polls.c.proposal_id).where(polls.c.id == poll_id))
            subject = f"proposal {about}" if about else f"poll {poll_id}"
            audit.record(ctx, db, "council.voted", subject, poll=poll_id, minutes=minutes.plain())


def stop(ctx: Context, poll_id: int) -> None:
    """Through the database, since another process may be the one that asks the members."""
    running = (polls.c.id == load(ctx, poll_id).id, polls.c.status == "running")
    with ctx.store.write() as db:
        db.execute(polls.update().where(*running).values(status="stopped"))


def load(ctx: Context, poll_id: int) -> Poll:
    found = where(ctx, has_id(polls, poll_id), 1)
    if not found:
        raise NotFound("council.unknown_poll", id=poll_id)
    return found[0]


def newest(ctx: Context, limit: int | None = None, offset: int = 0) -> list[Poll]:
    return where(ctx, sa.true(), limit, offset)


def latest_about(ctx: Context, card: Proposal) -> Poll | None:
    return next(iter(where(ctx, polls.c.proposal_id == card.id, 1)), None)


def visible(ctx: Context) -> sa.ColumnElement[bool]:
    """A second opinion speaks of its card."""
    seen = polls.c.proposal_id.in_(sa.select(cards.proposals.c.id).where(proposals.visible(ctx)))
    return polls.c.proposal_id.is_(None) | seen


def where(
    ctx: Context, wanted: sa.ColumnElement[bool], limit: int | None, offset: int = 0
) -> list[Poll]:
    query = polls.select().where(wanted, visible(ctx))
    query = query.order_by(polls.c.id.desc()).limit(limit).offset(offset)
    with ctx.store.read() as db:
        rows = db.execute(query).all()
    return [
        Poll(
            row.id,
            "stopped"
            if row.status == "running" and not ctx.leases.alive(row.process)
            else row.status,
            row.created_at,
            Minutes.from_plain(row.minutes),
            row.proposal_id,
            row.revision,
        )
        for row in rows
    ]

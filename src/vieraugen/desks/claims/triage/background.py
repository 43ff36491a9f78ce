"""Triage of many mails as a durable job. Its queue is a table, so any process can show progress."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from vieraugen.core import actors
from vieraugen.core.context import Context
from vieraugen.core.preferences import Preferences
from vieraugen.core.team.behalf import on_behalf
from vieraugen.desks.claims.triage import results, sorting
from vieraugen.errors import ModelError, VieraugenError
from vieraugen.services.mail.mailbox import Mail, mails
from vieraugen.store.columns import metadata
from vieraugen.store.database import Db, StoreError
from vieraugen.texts import Text, say

log = logging.getLogger(__name__)
JOB = "claims.triage"

queue = sa.Table(
    "mail_triage_queue",
    metadata,
    sa.Column("mail_id", sa.ForeignKey(mails.c.id), primary_key=True),
    sa.Column("user_id", sa.ForeignKey(actors.users.c.id), nullable=False),
    sa.Column("language", sa.String, nullable=False),
    sa.Column("waiting", sa.Boolean, nullable=False, index=True),
    sa.Column("problem", sa.JSON(none_as_null=True)),
)


class TriageSettings(Preferences):
    key = "triage"
    triage_on_arrival: bool = False


@dataclass(frozen=True)
class Progress:
    """Of the mails that have been queued since the queue was last empty."""

    done: int
    total: int
    problem: Text | None

    @property
    def running(self) -> bool:
        return self.done < self.total


def untriaged(db: Db, *wanted: sa.ColumnElement[bool]) -> list[int]:
    """Oldest first, so that a thread's first mail is read before its replies."""
    query = sa.select(mails.c.id).where(results.NOT_TRIAGED, *wanted)
    return list(db.scalars(query.order_by(mails.c.received_at, mails.c.id)))


def start(ctx: Context, mail_ids: Sequence[int]) -> None:
    ctx.require("claims", "propose")
    if not mail_ids:
        return
    ctx.jobs.prepare()
    with ctx.store.write() as db:
        if not db.scalar(sa.select(queue.c.mail_id).where(queue.c.waiting).limit(1)):
            db.execute(queue.delete())
            ctx.jobs.enqueue(db, JOB, "")
        rows = [{"mail_id": mail_id} for mail_id in dict.fromkeys(mail_ids)]
        db.execute(queue.delete().where(queue.c.mail_id == sa.bindparam("mail_id")), rows)
        asked = {"user_id": ctx.actor.id, "language": ctx.language, "waiting": True}
        db.execute(queue.insert().values(asked), rows)


def stop(ctx: Context) -> None:
    """The mail that is being read is finished."""
    ctx.require("claims", "propose")
    with ctx.store.write() as db:
        db.execute(queue.delete().where(queue.c.waiting))


def progress(db: Db) -> Progress:
    counts = sa.select(sa.func.count().filter(~queue.c.waiting), sa.func.count())
    done, total = db.execute(counts.select_from(queue)).one()
    problem = db.scalar(sa.select(queue.c.problem).where(queue.c.problem.is_not(None)).limit(1))
    return Progress(done, total, Text(**problem) if problem else None)


def is_queued(db: Db, mail_id: int) -> bool:
    return bool(db.scalar(sa.select(queue.c.waiting).where(queue.c.mail_id == mail_id)))


def on_arrival(ctx: Context, mail: Mail) -> None:
    with ctx.store.read() as db:
        wanted = TriageSettings.load(db).triage_on_arrival
    if wanted:
        start(ctx, [mail.id])


def work(ctx: Context, _argument: str) -> None:
    """A mail that fails is passed over. If the model fails, so would the rest: they are left."""
    oldest = queue.select().join(mails).where(queue.c.waiting)
    while True:
        with ctx.store.read() as db:
            row = db.execute(oldest.order_by(mails.c.received_at, mails.c.id).limit(1)).first()
            if row is None:
                return
            asker = on_behalf(ctx, db, row.user_id).speaking(row.language)
        finished, problem = queue.c.mail_id == row.mail_id, None
        try:
            sorting.triage(asker, row.mail_id, background=True)
        except StoreError:
            raise  # the job stays queued
        except ModelError as error:
            finished, problem = queue.c.waiting.is_(True), error.text
        except Exception as error:
            log.exception("triage of mail %s failed", row.mail_id)
            cause = error.text if isinstance(error, VieraugenError) else type(error).__name__
            problem = say("triage.failed", id=row.mail_id, cause=cause)
        with ctx.store.write() as db:
            outcome = {"waiting": False, "problem": to_jsonable_python(problem)}
            db.execute(queue.update().where(finished).values(outcome))

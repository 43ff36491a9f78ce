"""Fills an empty home from a backup, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from vieraugen.core import actors, approval, audit, cards
from vieraugen.core.context import Context
from vieraugen.core.worker import live_workers
from vieraugen.errors import BadInput, Refused
from vieraugen.services.backup import settings_file
from vieraugen.services.backup.history import backups
from vieraugen.store.backup import loading, schema
from vieraugen.store.backup.archive import Advance, Archive
from vieraugen.store.database import Db

# Opening a home, and printing a login link, write to these. Those that refer to users come first.
_OF_A_NEW_HOME = (backups, actors.tokens, actors.users)


def restore(ctx: Context, backup: Archive, advance: Advance) -> list[int]:
    """Returns the proposals whose effect may have happened since, and now waits for a person."""
    label = backup.manifest.label
    with filled(ctx, backup, advance) as db:
        taken = {"taken_at": label.taken_at, "taken_by": label.taken_by}
        db.execute(backups.insert().values(**taken, restored_at=ctx.now()))
        in_doubt = list(_doubted(ctx, db))
        settings_file.take_over(ctx.settings.home, label.settings_file)
    for proposal_id in in_doubt:
        ctx.jobs.run(approval.EFFECT, str(proposal_id))
    return in_doubt


def _doubted(ctx: Context, db: Db) -> Iterator[int]:
    """A failed effect too may have been tried again, with success, after the backup."""
    for card in cards.newest(db, "approved", "failed")[::-1]:
        action = ctx.registry.actions.get(card.action)
        if action and card.record_id is not None and action.doubt(ctx, db, card.record_id):
            if card.status == "failed":
                # Its effect runs once more, which now only reports the doubt.
                cards.update(db, card.id, status="approved", result=None)
                ctx.jobs.enqueue(db, approval.EFFECT, str(card.id))
            yield card.id


@contextmanager
def filled(ctx: Context, backup: Archive, advance: Advance) -> Iterator[Db]:
    """The transaction in which the backup has been loaded and checked, and its jobs queued."""
    require_no_worker(ctx)
    ctx.jobs.prepare()
    label = backup.manifest.label
    with ctx.store.read() as db:
        _require_empty(ctx, db)  # before the slow part; the check that counts is the one below
    with loading.up_to_date(backup, ctx.settings.home, advance) as fit, ctx.store.write() as db:
        _require_empty(ctx, db)
        for table in _OF_A_NEW_HOME:
            db.execute(table.delete())
        loading.load(db, fit, advance)
        # A log that was broken already must not make the backup useless.
        if label.audit_intact and (problem := audit.verify(db).problem):
            raise BadInput("backup.audit_broken", problem=problem)
        for name, argument in label.jobs:
            ctx.jobs.enqueue(db, name, argument)
        yield db


def require_no_worker(ctx: Context) -> None:
    if live_workers(ctx):
        raise Refused("backup.in_use", database=ctx.store.url)


def _require_empty(ctx: Context, db: Db) -> None:
    exempt = {table.name for table in _OF_A_NEW_HOME}
    tables = (table for table in schema.tables_at(schema.current()) if table.name not in exempt)
    if any(db.scalar(sa.select(sa.exists().select_from(table))) for table in tables):
        raise Refused("backup.not_empty", database=ctx.store.url)

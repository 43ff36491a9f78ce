"""When backups were taken and restored.

It is no part of the audit log, so that a restored log is the original's to the last entry.
"""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from vieraugen.core.cards import proposals, revisions
from vieraugen.store.columns import Moment, id_column, metadata
from vieraugen.store.database import Db

backups = sa.Table(
    "backups",
    metadata,
    id_column(),
    sa.Column("taken_at", Moment, nullable=False),
    sa.Column("taken_by", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("restored_at", Moment),
)


@dataclass(frozen=True)
class Restore:
    """What happened between these two times is missing."""

    taken_at: datetime
    restored_at: datetime


def last_taken(db: Db) -> datetime | None:
    latest: datetime | None = db.scalar(sa.select(sa.func.max(backups.c.taken_at)))
    return latest


def last_restore(db: Db) -> Restore | None:
    restored = sa.select(backups.c.taken_at, backups.c.restored_at)
    restored = restored.where(backups.c.restored_at.is_not(None)).order_by(backups.c.id.desc())
    row = db.execute(restored.limit(1)).first()
    return Restore(*row) if row else None


def was_waiting(db: Db, restore: Restore, action: str, *alike: sa.ColumnElement[bool]) -> bool:
    """Whether such a card is open that was open in the backup. It may have been approved since."""
    open_then = sa.exists().where(
        proposals.c.status == "open",
        proposals.c.action == action,
        proposals.c.created_at <= restore.taken_at,
        revisions.c.proposal_id == proposals.c.id,
        *alike,
    )
    return bool(db.scalar(sa.select(open_then)))

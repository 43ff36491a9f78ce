"""When backups were taken and restored.

It is no part of the audit log, so that a restored log is the original's to the last entry.
"""

from datetime import datetime

import sqlalchemy as sa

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
_LATEST: sa.Select[datetime] = sa.select(sa.func.max(backups.c.taken_at))


def last_taken(db: Db) -> datetime | None:
    return db.scalar(_LATEST)


def last_restored(db: Db) -> datetime | None:
    """When the backup was taken that this installation was last restored from."""
    return db.scalar(_LATEST.where(backups.c.restored_at.is_not(None)))

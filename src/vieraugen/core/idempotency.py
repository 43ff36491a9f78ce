"""The answers that the HTTP API keeps for a day, so that a repeated request does nothing again."""

from datetime import timedelta

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.store.columns import Moment, metadata

KEPT = timedelta(hours=24)

idempotency_keys = sa.Table(
    "idempotency_keys",
    metadata,
    # Of the token and the key, so that one program's keys never meet another's.
    sa.Column("digest", sa.String, primary_key=True),
    sa.Column("request", sa.String, nullable=False),
    sa.Column("created_at", Moment, nullable=False, index=True),
    # The process that is at work on it; none once that has ended, with or without an answer.
    sa.Column("process", sa.BigInteger),
    sa.Column("status", sa.Integer),
    sa.Column("answer", sa.LargeBinary),
)


def is_old(ctx: Context) -> sa.ColumnElement[bool]:
    return idempotency_keys.c.created_at <= ctx.now() - KEPT


def forget_old(ctx: Context) -> None:
    with ctx.store.write(alone=False) as db:
        db.execute(idempotency_keys.delete().where(is_old(ctx)))

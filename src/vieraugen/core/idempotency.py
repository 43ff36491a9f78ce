"""The answers that the HTTP API keeps for repeated requests. An erasure has to reach them too."""

import sqlalchemy as sa

from vieraugen.store.columns import Moment, metadata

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

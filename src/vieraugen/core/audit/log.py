"""Writing to the audit log.

The chain holds only ids and a salted digest of each entry's content. The content stands in a table
of its own, so that it can be erased while the chain still verifies.
"""

import hashlib
import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC
from typing import TYPE_CHECKING

import sqlalchemy as sa
from pydantic_core import to_json

from vieraugen.store.columns import metadata
from vieraugen.store.database import Db

if TYPE_CHECKING:
    from vieraugen.core.context import Context

ERASED = "audit.erased"
SALT_LENGTH = 32
_ERASED_PER_ENTRY = 1000

entries = sa.Table(
    "audit_entries",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("at", sa.String, nullable=False),
    sa.Column("actor_id", sa.Integer, nullable=False),
    sa.Column("event", sa.String, nullable=False),
    sa.Column("subject", sa.String, nullable=False, index=True),
    sa.Column("digest", sa.String, nullable=False),
    sa.Column("hash", sa.String, nullable=False),
)
contents = sa.Table(
    "audit_contents",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("salt", sa.String, nullable=False),
    sa.Column("content", sa.Text, nullable=False),
)
WHOLE = sa.select(entries, contents.c.salt, contents.c.content).outerjoin(
    contents, contents.c.seq == entries.c.seq
)
_LAST = sa.select(entries.c.seq, entries.c.hash).order_by(entries.c.seq.desc()).limit(1)


def record(ctx: "Context", db: Db, event: str, subject: str, **content: object) -> None:
    """`db` comes from `store.write()`, which serialises appends.

    `subject` is a kind and an id, such as `proposal 12`: never a name, since it cannot be erased.
    The actor too is only an id, so that erasing a former user leaves what they did on record.
    """
    record_all(db, [(ctx, event, subject, content)])


def record_all(db: Db, deeds: Sequence[tuple["Context", str, str, Mapping[str, object]]]) -> None:
    """As `record` for each in turn, with three statements in all."""
    seq, previous = db.execute(_LAST).first() or (0, "")
    chained, told = [], []
    for ctx, event, subject, content in deeds:
        seq, salt = seq + 1, secrets.token_hex(SALT_LENGTH // 2)
        text = to_json({"model": ctx.actor.model, **content}).decode()
        row = {
            "seq": seq,
            "at": ctx.now().astimezone(UTC).isoformat(),
            "actor_id": ctx.actor.id,
            "event": event,
            "subject": subject,
            "digest": sha256(salt + text),
        }
        previous = link(previous, row.values())
        chained.append({**row, "hash": previous})
        told.append({"seq": seq, "salt": salt, "content": text})
    db.execute(entries.insert(), chained)
    db.execute(contents.insert(), told)


def erase(ctx: "Context", db: Db, subject: str, seqs: Sequence[int]) -> None:
    """Forgets these entries' content, and records which, under the `subject` that ordered it."""
    for start in range(0, len(seqs), _ERASED_PER_ENTRY):
        some = seqs[start : start + _ERASED_PER_ENTRY]
        db.execute(contents.delete().where(contents.c.seq.in_(some)))
        record(ctx, db, ERASED, subject, entries=some)


def last_seq(db: Db) -> int:
    return db.scalar(sa.select(sa.func.max(entries.c.seq))) or 0


def link(previous: str, fields: Iterable[object]) -> str:
    return sha256(json.dumps([previous, *fields]))


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

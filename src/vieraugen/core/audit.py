"""The audit log: a hash chain of who did what, to which record, and when.

The chain holds only ids and a salted digest of each entry's content. The content stands in a table
of its own, so that it can be erased while the chain still verifies.
"""

import hashlib
import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from pydantic_core import to_json

from vieraugen.store.columns import metadata
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

if TYPE_CHECKING:
    from vieraugen.core.context import Context

_ERASED = "audit.erased"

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
_WHOLE = sa.select(entries, contents.c.salt, contents.c.content).outerjoin(
    contents, contents.c.seq == entries.c.seq
)


@dataclass(frozen=True)
class Entry:
    seq: int
    at: datetime
    actor_id: int
    event: str
    subject: str
    content: dict[str, Any] | None


@dataclass(frozen=True)
class Verdict:
    ok: bool
    entries: int
    problem: Text | None = None


def record(ctx: "Context", db: Db, event: str, subject: str, **content: object) -> None:
    """`db` comes from `store.write()`, which serialises appends.

    `subject` is a kind and an id, such as `proposal 12`: never a name, since it cannot be erased.
    """
    last = db.execute(entries.select().order_by(entries.c.seq.desc()).limit(1)).first()
    seq, salt = last.seq + 1 if last else 1, secrets.token_hex(16)
    text = to_json({"by": ctx.actor.name, "model": ctx.actor.model, **content}).decode()
    row = {
        "seq": seq,
        "at": ctx.now().astimezone(UTC).isoformat(),
        "actor_id": ctx.actor.id,
        "event": event,
        "subject": subject,
        "digest": _sha256(salt + text),
    }
    db.execute(entries.insert().values(**row, hash=_link(last.hash if last else "", row.values())))
    db.execute(contents.insert().values(seq=seq, salt=salt, content=text))


def last_seq(db: Db) -> int:
    return db.scalar(sa.select(sa.func.max(entries.c.seq))) or 0


def history(db: Db, subject: str) -> list[Entry]:
    rows = db.execute(_WHOLE.where(entries.c.subject == subject).order_by(entries.c.seq))
    return [
        Entry(
            row.seq,
            datetime.fromisoformat(row.at),
            row.actor_id,
            row.event,
            row.subject,
            json.loads(row.content) if row.content else None,
        )
        for row in rows
    ]


def erase(ctx: "Context", db: Db, subject: str) -> None:
    """Forgets the content of all entries about `subject` so far, and records that it did."""
    about = sa.select(entries.c.seq).where(entries.c.subject == subject)
    db.execute(contents.delete().where(contents.c.seq.in_(about)))
    record(ctx, db, _ERASED, subject)


def verify(db: Db) -> Verdict:
    previous, count = "", 0
    unexplained: dict[str, int] = {}
    total = db.scalar(sa.select(sa.func.count()).select_from(entries)) or 0
    for row in db.execute(_WHOLE.order_by(entries.c.seq).execution_options(yield_per=1000)):
        count += 1
        if row.seq != count:
            return Verdict(False, total, say("audit.missing", seq=count))
        intact = row.content is None or _sha256(row.salt + row.content) == row.digest
        if not intact or row.hash != _link(previous, row[:6]):
            return Verdict(False, total, say("audit.changed", seq=count))
        if row.event == _ERASED:
            unexplained.pop(row.subject, None)
        if row.content is None:
            unexplained.setdefault(row.subject, count)
        previous = row.hash
    if unexplained:
        return Verdict(False, total, say("audit.changed", seq=min(unexplained.values())))
    if db.scalar(sa.select(contents.c.seq).where(contents.c.seq > count).limit(1)):
        return Verdict(False, total, say("audit.missing", seq=count + 1))
    return Verdict(True, total)


def _link(previous: str, fields: Iterable[object]) -> str:
    return _sha256(json.dumps([previous, *fields]))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

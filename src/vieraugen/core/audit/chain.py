"""Verifying the audit log, in the database or in an export. Memory does not grow with the log."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import ConfigDict, with_config

from vieraugen.core.audit import log
from vieraugen.core.audit.log import contents, entries
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


@with_config(ConfigDict(strict=True, extra="forbid"))
@dataclass(frozen=True)
class Sealed:
    """An entry as it is stored, and as a line of an export."""

    seq: int
    at: str
    actor_id: int
    event: str
    subject: str
    digest: str
    hash: str
    salt: str | None
    content: str | None

    def hash_after(self, previous: str) -> str:
        chained = (self.seq, self.at, self.actor_id, self.event, self.subject, self.digest)
        return log.link(previous, chained)


@dataclass(frozen=True)
class Checkpoint:
    """The chain's end at some time. Kept elsewhere, it vouches for every entry up to there."""

    entries: int
    hash: str


@dataclass(frozen=True)
class Verdict:
    """`erased` counts the entries whose content a recorded erasure has taken."""

    ok: bool
    entries: int
    problem: Text | None = None
    erased: int = 0


def checkpoint(db: Db) -> Checkpoint:
    last = db.execute(entries.select().order_by(entries.c.seq.desc()).limit(1)).first()
    return Checkpoint(last.seq, last.hash) if last else Checkpoint(0, "")


def sealed(db: Db) -> Iterator[Sealed]:
    with db.execute(log.WHOLE.order_by(entries.c.seq).execution_options(yield_per=200)) as rows:
        yield from (Sealed(*row) for row in rows)


def verify(db: Db, known: Checkpoint | None = None) -> Verdict:
    total = db.scalar(sa.select(sa.func.count()).select_from(entries)) or 0
    verdict = verify_entries(sealed(db), known)
    if not verdict.ok:
        return Verdict(False, total, verdict.problem)
    if db.scalar(sa.select(contents.c.seq).where(contents.c.seq > total).limit(1)):
        return Verdict(False, total, say("audit.missing", seq=total + 1))
    return verdict


def verify_entries(chain: Iterable[Sealed], known: Checkpoint | None = None) -> Verdict:
    previous, count, erased = "", 0, 0
    # Entries without content wait here for the erasure that names them. SQLite keeps a database
    # without a name in a temporary file.
    with closing(sqlite3.connect("")) as waiting:
        waiting.execute("CREATE TABLE blank (seq INTEGER PRIMARY KEY)")
        for count, entry in enumerate(chain, 1):
            if problem := _fault(entry, count, previous, known):
                return Verdict(False, count - 1, problem)
            if entry.content is None:
                erased += 1
                waiting.execute("INSERT INTO blank VALUES (?)", [count])
            elif entry.event == log.ERASED:
                named = json.loads(entry.content)["entries"]
                waiting.executemany("DELETE FROM blank WHERE seq = ?", zip(named))
            previous = entry.hash
        [unexplained] = waiting.execute("SELECT min(seq) FROM blank").fetchone()
    if known and count < known.entries:
        return Verdict(False, count, say("audit.cut_off", seq=count + 1, known=known.entries))
    if unexplained:
        return Verdict(False, count, say("audit.emptied", seq=unexplained))
    return Verdict(True, count, erased=erased)


def _fault(entry: Sealed, place: int, previous: str, known: Checkpoint | None) -> Text | None:
    if entry.seq != place:
        return say("audit.missing", seq=place)
    if not _content_fits(entry) or entry.hash != entry.hash_after(previous):
        return say("audit.changed", seq=place)
    if known and known.entries == place and known.hash != entry.hash:
        return say("audit.recomputed", seq=place)
    return None


def _content_fits(entry: Sealed) -> bool:
    if entry.content is None:
        return True
    salt = entry.salt or ""
    # With a salt of any length, the start of the content could be hidden in it.
    return len(salt) == log.SALT_LENGTH and log.sha256(salt + entry.content) == entry.digest

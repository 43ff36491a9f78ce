"""Looking things up in the audit log."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field

from vieraugen.core.actors import users
from vieraugen.core.audit.log import WHOLE, contents, entries
from vieraugen.core.records import Line, Record
from vieraugen.store.columns import LARGEST_ID
from vieraugen.store.database import Db
from vieraugen.texts import Text, label

Day = Annotated[date, Field(ge=date(1971, 1, 1), le=date(9998, 12, 31))]
NAMED = WHOLE.add_columns(users.c.name).outerjoin(users, users.c.id == entries.c.actor_id)


@dataclass(frozen=True)
class Entry:
    """`content` is None once it has been erased."""

    seq: int
    at: datetime
    actor_id: int
    person: str
    event: str
    subject: str
    content: dict[str, Any] | None

    @property
    def title(self) -> Text:
        return label(f"event.{self.event}", self.event)


class Filter(Record):
    """`event` is a whole name or its first part: `proposal.approved`, or `proposal`."""

    event: Line = ""
    subject: Line = ""
    user: Annotated[int, Field(ge=1, le=LARGEST_ID)] | None = None
    since: Day | None = None
    until: Day | None = None
    text: Line = ""

    def conditions(self) -> Iterator[sa.ColumnElement[bool]]:
        if self.event:
            family = entries.c.event.startswith(f"{self.event}.", autoescape=True)
            yield family | (entries.c.event == self.event)
        if self.subject:
            yield entries.c.subject == self.subject
        if self.user:
            yield entries.c.actor_id == self.user
        if self.since:
            yield entries.c.at >= _start_of(self.since)
        if self.until:
            yield entries.c.at < _start_of(self.until + timedelta(days=1))
        if self.text:
            yield contents.c.content.icontains(self.text, autoescape=True)


def _start_of(day: date) -> str:
    """Local midnight, without an offset, so that it sorts before every stored time from then on."""
    return datetime.combine(day, time()).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S")


def find(db: Db, wanted: Filter, limit: int | None = None, offset: int = 0) -> Iterator[Entry]:
    """Newest first."""
    query = NAMED.where(*wanted.conditions()).order_by(entries.c.seq.desc())
    return read(db, query.limit(limit).offset(offset))


def history(db: Db, subject: str) -> list[Entry]:
    return list(read(db, NAMED.where(entries.c.subject == subject).order_by(entries.c.seq)))


def read(db: Db, query: sa.Select[Any]) -> Iterator[Entry]:
    """`query` is `NAMED`, narrowed and ordered."""
    for row in db.execute(query.execution_options(yield_per=200)):
        at, person = datetime.fromisoformat(row.at), row.name or f"#{row.actor_id}"
        content = json.loads(row.content) if row.content else None
        yield Entry(row.seq, at, row.actor_id, person, row.event, row.subject, content)

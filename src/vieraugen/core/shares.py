"""What a desk or service holds about a person (GDPR Art. 15), and how it erases that (Art. 17)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.store.database import Db

# The ids of the records that go, by kind. A kind of which none goes has an empty list.
Going = Mapping[str, list[Any]]


@dataclass(frozen=True)
class Identity:
    """A record that stands for one human being, such as a claim's claimant."""

    record: str
    name: str
    address: str
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Keep:
    """Why a record stays, worded by `privacy.reason_<reason>`.

    It ends after `until`, unless it is `fixed`. A person may overrule one that is only `presumed`.
    """

    reason: str
    until: date | None = None
    presumed: bool = False
    fixed: bool = False

    def stands(self, today: date) -> bool:
        return self.fixed or self.until is None or today <= self.until


@dataclass(frozen=True)
class Holding:
    """One record. Its kind is worded by `privacy.kind_<kind>`; with the id it is an audit subject.

    The person gets the `rows` and `files` of a record that is their `own`. Of any other they get
    only the passages that name them (Art. 15(4)). A record that is `struck` loses only these.
    One that is `dated` may be a business paper of that day.
    """

    kind: str
    id: int | str
    title: str = ""
    link: str = ""
    own: bool = False
    struck: bool = False
    keep: Keep | None = None
    dated: date | None = None
    rows: tuple[sa.Select[Any], ...] = ()
    files: tuple[int, ...] = ()

    @property
    def record(self) -> str:
        return f"{self.kind} {self.id}"


class Share:
    """Desks' shares are asked before the services', so they can let go of a mail or a file."""

    def identities(self, db: Db, person: Person) -> Iterable[Identity]:
        """Records that may stand for the person. They bring further names and addresses."""
        return ()

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        return ()

    def holds(self, ctx: Context, db: Db, found: Holding) -> Keep | None:
        """Why a record that any share has found must stay for this one's sake."""
        return None

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        """Also what hangs on other shares' records. Returns the stored files that it let go."""
        return ()

    def uses(self, db: Db, document_id: int) -> bool:
        """Whether it needs a stored file to which it has no foreign key."""
        return False


class Mentions(Share):
    """Columns of a table with an `id` that may name anyone. The name is struck; the row stays."""

    def __init__(self, kind: str, table: sa.Table, *columns: str) -> None:
        self._kind, self._table, self._columns = kind, table, columns

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        table = self._table
        keep = Keep("unchangeable", fixed=True) if table.info.get("immutable") else None
        for id in sorted(person.keys(db, table.c.id, *table.c[self._columns])):
            row = sa.select(*table.c[self._columns]).where(table.c.id == id)
            yield Holding(self._kind, id, struck=True, keep=keep, rows=(row,))

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        person.strike(db, self._table.c.id, going[self._kind], *self._columns)
        return ()


def delete_rows(db: Db, key: sa.Column[Any], keys: Iterable[object]) -> None:
    """One statement for each, since a database takes only so many values in one."""
    if values := [{"wanted": each} for each in keys]:
        db.execute(key.table.delete().where(key == sa.bindparam("wanted")), values)

"""Numbers without gaps or doubles, in a format of the firm's own, such as `RE-{YYYY}-{NNNN}`."""

import re
from dataclasses import dataclass
from datetime import date, datetime

import sqlalchemy as sa
from pydantic import Field

from vieraugen.core.preferences import Preferences
from vieraugen.errors import BadInput
from vieraugen.store.database import Db

_COUNTER = re.compile(r"\{(N{1,10})\}")
_DATE_PARTS = {"{YYYY}": "%Y", "{YY}": "%y", "{MM}": "%m"}
_FIXED_TEXT = re.compile(r"[A-Za-z0-9/._-]{0,30}")


@dataclass(frozen=True)
class Numbered:
    """`series` is the format with its date filled in. Each series counts for itself."""

    number: str
    number_format: str
    series: str
    counter: int


class IssuedSinceBackup(Preferences):
    """What a person has stated after a restore: by series, the last counter that was spent."""

    key = "issued_since_backup"

    counters: dict[str, int] = Field(default_factory=dict)
    stated_at: datetime | None = None


def number_columns() -> list[sa.schema.SchemaItem]:
    """A number taken over from another program has no format, series or counter."""
    return [
        sa.Column("number", sa.String, nullable=False, unique=True),
        sa.Column("number_format", sa.String, index=True),
        sa.Column("series", sa.String),
        sa.Column("counter", sa.Integer, index=True),
        sa.UniqueConstraint("series", "counter"),
    ]


def checked_format(number_format: str) -> str:
    fixed, counters = _COUNTER.subn("", _dated(number_format, date.max))
    if counters != 1 or not _FIXED_TEXT.fullmatch(fixed):
        raise BadInput("company.bad_number_format", value=number_format)
    return number_format


def next_number(db: Db, table: sa.Table, number_format: str, day: date, first: int = 1) -> Numbered:
    """`db` is the transaction that stores the number. `first` holds for a format's first use."""
    series = _COUNTER.sub("{N}", _dated(number_format, day))
    last = last_counter(db, table, series)
    if last is None:
        is_chosen = first > 1 and not _any(db, table.c.number_format == number_format)
        last = first - 1 if is_chosen else _last_taken_over(db, table, series)
    counter = max(last, IssuedSinceBackup.load(db).counters.get(series, 0)) + 1
    # An invoice taken over from another program may hold the number already.
    while _any(db, table.c.number == written(number_format, day, counter)):
        counter += 1
    return Numbered(written(number_format, day, counter), number_format, series, counter)


def last_counter(db: Db, table: sa.Table, series: str) -> int | None:
    last = sa.select(sa.func.max(table.c.counter)).where(table.c.series == series)
    counter: int | None = db.scalar(last)
    return counter


def read(number_format: str, number: str) -> Numbered | None:
    """None if the number does not have the format."""
    before, _, after = (_shape(part) for part in _COUNTER.split(number_format))
    found = re.fullmatch(f"({before})([0-9]{{1,9}})({after})", number)
    if not found:
        return None
    return Numbered(number, number_format, f"{found[1]}{{N}}{found[3]}", int(found[2]))


def named(table: sa.Table, said: str) -> sa.ColumnElement[bool]:
    """People give the whole number in either case, or only its counter."""
    whole = table.c.number.in_([said, said.upper()])
    return whole | (table.c.counter == int(said)) if said.isdecimal() and len(said) < 10 else whole


def written(number_format: str, day: date, counter: int) -> str:
    return _COUNTER.sub(lambda n: str(counter).zfill(len(n[1])), _dated(number_format, day))


def _last_taken_over(db: Db, table: sa.Table, series: str) -> int:
    """Where the firm's former program left off in this series."""
    before, after = series.split("{N}")
    theirs = sa.select(table.c.number).where(table.c.counter.is_(None))
    shape = re.compile(f"{re.escape(before)}([0-9]{{1,9}}){re.escape(after)}")
    return max(
        (int(found[1]) for found in map(shape.fullmatch, db.scalars(theirs)) if found), default=0
    )


def _shape(part: str) -> str:
    pattern = re.escape(part)
    for placeholder in _DATE_PARTS:
        digits = len(placeholder.strip("{}"))
        pattern = pattern.replace(re.escape(placeholder), f"[0-9]{{{digits}}}")
    return pattern


def _dated(number_format: str, day: date) -> str:
    for placeholder, directive in _DATE_PARTS.items():
        number_format = number_format.replace(placeholder, day.strftime(directive))
    return number_format


def _any(db: Db, condition: sa.ColumnElement[bool]) -> bool:
    return bool(db.scalar(sa.select(sa.exists().where(condition))))

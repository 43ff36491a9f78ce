"""Columns that match no field. They are kept with their kind, so that they can be asked about."""

import re
from collections.abc import Sequence
from json.encoder import encode_basestring

from vieraugen.desks.claims import records
from vieraugen.desks.claims.records import ExtraColumn, claims, extra_columns
from vieraugen.errors import BadInput
from vieraugen.services.tables import Batch, Table, values
from vieraugen.services.tables.columns import Dates, Numbers
from vieraugen.store.database import Db

_JUDGED_BY = 2_000  # rows
_FEW = 25
_LONGEST_CHOICE = 60
_PLAIN_NUMBERS = re.compile(r"(?:-?(?:0|[1-9]\d{0,12})(?:\.\d\d?)?\|)*+", re.A)
# Postcodes, phone numbers and long ids are made of digits, but would not survive as numbers.
_CODE = re.compile(r"0\d|\+|.*\d{16}")


class WrongKind(Exception):
    """A later row shows that the column is text after all."""


class Extra:
    def __init__(self, table: Table, label: str, name: str, kind: str) -> None:
        self.label, self.name, self.kind = label, name, kind
        self._numbers = Numbers(table.sheet, label, table.conventions)
        self._dates = Dates(table.sheet, label, table.conventions)
        self._choices: set[str] | None = set()

    def as_json(self, batch: Batch) -> Sequence[str]:
        try:
            return self._encode(batch)
        except BadInput:
            raise WrongKind(self.label) from None

    def column(self) -> ExtraColumn:
        few = self.kind == "text" and self._choices is not None
        choices = sorted(filter(None, self._choices or ())) if few else None
        return ExtraColumn(self.name, self.label, self.kind, choices)

    def _encode(self, batch: Batch) -> Sequence[str]:
        cells = batch.cells[self.label]
        if self.kind == "date":
            return [f'"{day}"' if day else "null" for day in self._dates.read(batch)]
        if self.kind == "number":
            whole = "|".join(cells) + "|"
            if whole.count("|") == len(cells) and _PLAIN_NUMBERS.fullmatch(whole):
                return cells
            if any(map(_CODE.match, cells)):
                raise WrongKind(self.label)
            return ["null" if n is None else f"{n:f}" for n in self._numbers.read(batch)]
        if self._choices is not None:
            self._choices = _if_few(self._choices.union(cells))
        return [encode_basestring(cell) if cell else "null" for cell in cells]


def plan(table: Table, known: Sequence[ExtraColumn], text: set[str]) -> list[Extra]:
    """Judges each column by the first rows. `text` holds those where that turned out wrong."""
    sample = next(table.sheet.batches(_JUDGED_BY), None)
    earlier = {column.name: column.kind for column in known}
    taken, found = set(claims.c.keys()), []
    for label in table.unmapped:
        name = re.sub(r"\W+", "_", label.lower()).strip("_") or "column"
        while name in taken:
            name += "_2"
        taken.add(name)
        kind = earlier.get(name) or _kind(sample.cells[label] if sample else ())
        found.append(Extra(table, label, name, "text" if label in text else kind))
    return found


def as_json(extras: Sequence[Extra], batch: Batch) -> list[str]:
    """Each row's object. Filling a pattern is several times faster than `json.dumps` per row."""
    pattern = "{" + ",".join(f'"{extra.name}":%s' for extra in extras) + "}"
    rows = zip(*(extra.as_json(batch) for extra in extras), strict=True)
    return list(map(pattern.__mod__, rows)) if extras else [pattern] * len(batch.numbers)


def register(db: Db, columns: Sequence[ExtraColumn]) -> None:
    known = {column.name: column for column in records.extras(db)}
    for column in columns:
        if not (before := known.get(column.name)):
            db.execute(extra_columns.insert().values(vars(column)))
            continue
        choices = None
        if before.choices is not None and column.choices is not None:
            choices = _if_few({*before.choices, *column.choices})
        same = extra_columns.update().where(extra_columns.c.name == column.name)
        db.execute(same.values(kind=column.kind, choices=sorted(choices) if choices else None))


def _kind(cells: Sequence[str]) -> str:
    given = {cell for cell in cells if cell.casefold() not in values.MISSING}
    if given and all(values.is_number(cell) and not _CODE.match(cell) for cell in given):
        return "number"
    return "date" if given and all(map(values.is_date, given)) else "text"


def _if_few(choices: set[str]) -> set[str] | None:
    short = len(choices) <= _FEW and all(len(choice) <= _LONGEST_CHOICE for choice in choices)
    return choices if short else None

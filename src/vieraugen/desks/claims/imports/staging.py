"""The first half of an import: every row is read, checked and set aside in a temporary file."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from hashlib import blake2b
from typing import IO, Any

from vieraugen.desks.claims.fields import KINDS
from vieraugen.desks.claims.imports import extras
from vieraugen.desks.claims.records import STATUSES, ExtraColumn
from vieraugen.services.tables import Batch, Table
from vieraugen.services.tables.mapping import key
from vieraugen.texts import say

# A batch of claims by column, in stored form.
Columns = dict[str, Sequence[Any]]
Progress = Callable[[float], None]
_OUR_STATUSES = {key(status): status for status in STATUSES}
# The database's indexes cannot hold values of any length.
_LONGEST_LINE = 300


@dataclass
class Staged:
    file: IO[bytes]
    batch_count: int = 0
    rows: int = 0
    unnumbered: int = 0
    identical_rows: int = 0
    repeated_numbers: set[str] = field(default_factory=set)
    extras: list[ExtraColumn] = field(default_factory=list)

    def batches(self) -> Iterator[Columns]:
        self.file.seek(0)
        return (pickle.load(self.file) for _ in range(self.batch_count))


def stage(
    table: Table, known: Sequence[ExtraColumn], file: IO[bytes], progress: Progress
) -> Staged:
    text: set[str] = set()
    while True:
        file.seek(0)
        try:
            return _stage(table, extras.plan(table, known, text), file, progress)
        except extras.WrongKind as wrong:
            label = str(wrong)
            text.add(label)
            table.sheet.note(("text", label), say("claims.import.as_text", column=label))


def _stage(table: Table, others: list[extras.Extra], file: IO[bytes], progress: Progress) -> Staged:
    staged = Staged(file)
    numbers: set[str] = set()
    fingerprints: set[int] = set()
    for batch in table.batches():
        columns = _fields(table, batch)
        columns["extra"] = extras.as_json(others, batch)
        columns["fingerprint"] = _fingerprints(batch)
        columns.setdefault("claim_number", [None] * len(batch.numbers))
        for number in columns["claim_number"]:
            if number is None:
                staged.unnumbered += 1
            elif number in numbers:
                staged.repeated_numbers.add(number)
            else:
                numbers.add(number)
        fingerprints.update(columns["fingerprint"])
        pickle.dump(columns, file)
        staged.batch_count += 1
        staged.rows += len(batch.numbers)
        progress(batch.done)
    staged.identical_rows = staged.rows - len(fingerprints)
    staged.extras = [extra.column() for extra in others]
    return staged


def _fields(table: Table, batch: Batch) -> Columns:
    columns: Columns = {}
    for name in table.mapping:
        kind = KINDS[name]
        if kind == "amount":
            columns[name] = table.cents(batch, name)
            continue
        cells = table.column(batch, name)
        if kind == "moment":
            columns["received_time"] = _each(_time_of_day, cells, "")
        if kind in ("date", "moment"):
            cells = _each(date.isoformat, cells)
        elif kind == "number":
            cells = _each(float, cells)
        elif name not in ("description", "notes"):
            _refuse_long(table, batch, name)
        columns[name] = _each(_our_spelling, cells) if name == "status" else cells
    return columns


def _each(convert: Callable[[Any], Any], cells: list[Any], empty: object = None) -> list[Any]:
    """Converts each distinct value once."""
    converted = {cell: empty if cell is None else convert(cell) for cell in set(cells)}
    return list(map(converted.__getitem__, cells))


def _time_of_day(moment: date) -> str:
    return moment.time().isoformat() if isinstance(moment, datetime) else ""


def _our_spelling(status: str) -> str:
    return _OUR_STATUSES.get(key(status), status)


def _refuse_long(table: Table, batch: Batch, name: str) -> None:
    cells = batch.cells[table.mapping[name]]
    if len(longest := max(cells, key=len)) > _LONGEST_LINE:
        cause = say("claims.import.too_long", limit=_LONGEST_LINE)
        raise table.error(batch.numbers[cells.index(longest)], name, cause)


def _fingerprints(batch: Batch) -> list[int]:
    """Of the cells as written, whatever the order of the columns and however they are mapped."""
    rows = zip(*(batch.cells[name] for name in sorted(batch.cells, key=key)), strict=True)
    return [
        int.from_bytes(blake2b(text.encode(), digest_size=7).digest())
        for text in map("\x1f".join, rows)
    ]

"""Numbers and dates, a column at a time. The column decides what one cell leaves open."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Generic, TypeVar

from vieraugen.errors import BadInput
from vieraugen.services.tables import values
from vieraugen.services.tables.sheets import Batch, Sheet
from vieraugen.texts import Text, say

T = TypeVar("T")
LARGEST_AMOUNT = 10**12
_PLAIN_AMOUNTS = re.compile(r"(?:(?:-?\d{1,12}(?:[.,]\d\d?)?)?\|)*+", re.A)
_REMEMBERED = 20_000


class Column(Generic[T]):
    """`readings` gives a cell's value under each convention that allows it."""

    kind: str

    def __init__(
        self,
        sheet: Sheet,
        name: str,
        readings: Callable[[str], Mapping[str, T]],
        convention: str | None,
    ) -> None:
        self.sheet, self.name, self._readings = sheet, name, readings
        self._convention = convention
        self._searched = convention is not None
        self._known: dict[str, T | None] = {"": None}

    def read(self, batch: Batch) -> list[T | None]:
        cells = batch.cells[self.name]
        if len(self._known) > _REMEMBERED:
            self._known = {"": None}
        for cell in dict.fromkeys(cells):
            if cell not in self._known:
                try:
                    self._known[cell] = self._value(cell)
                except BadInput as error:
                    number = batch.numbers[cells.index(cell)]
                    raise at(self.sheet, number, self.name, error.text) from None
        return list(map(self._known.__getitem__, cells))

    def _accept(self, cell: str, value: T) -> T:
        return value

    def _value(self, cell: str) -> T | None:
        if cell.casefold() in values.MISSING:
            self.sheet.note(("missing", self.name), say("table.missing", column=self.name, v=cell))
            return None
        readings = self._readings(cell)
        distinct = set(readings.values())
        if not distinct and self.kind != "date" and values.has_lost_digits(cell):
            raise BadInput("table.lost_digits", value=cell[:80])
        if not distinct:
            raise BadInput(f"table.not_{self.kind}", value=cell[:80])
        if len(distinct) == 1:
            return self._accept(cell, distinct.pop())
        if not self._searched:
            self._searched, self._convention = True, self._shown_by_the_file()
        if self._convention is None:
            raise BadInput(f"table.ambiguous_{self.kind}", value=cell)
        return self._accept(cell, readings[self._convention])

    def _shown_by_the_file(self) -> str | None:
        """The one convention that this column's clear cells follow, or else the other columns'."""
        own: set[str] = set()
        for batch in self.sheet.batches():
            own |= self._shown_by(set(batch.cells[self.name]))
        if own:
            return own.pop() if len(own) == 1 else None
        sample = next(self.sheet.batches(200))
        shown = {name: self._shown_by(set(cells)) for name, cells in sample.cells.items()}
        others = set().union(*shown.values())
        if len(others) != 1:
            return None
        convention = others.pop()
        witness = next(name for name in shown if shown[name])
        how = say(f"table.convention.{convention}")
        note = say("table.like_column", column=self.name, other=witness, how=how)
        self.sheet.note(("convention", self.name), note)
        return convention

    def _shown_by(self, cells: set[str]) -> set[str]:
        return {next(iter(found)) for found in map(self._readings, cells) if len(found) == 1}


class Numbers(Column[Decimal]):
    kind = "number"

    def __init__(self, sheet: Sheet, name: str, conventions: values.Conventions) -> None:
        super().__init__(sheet, name, values.number_readings, conventions.decimal)
        self._currency: str | None = None

    def _accept(self, cell: str, value: Decimal) -> Decimal:
        if currency := values.currency_of(cell):
            self._currency = self._currency or currency
            if currency != self._currency:
                raise BadInput("table.two_currencies", value=cell, other=self._currency)
            if currency != "EUR":
                note = say("table.foreign", column=self.name, currency=currency)
                self.sheet.note(("currency", self.name), note)
        return value


class Amounts(Numbers):
    kind = "amount"

    def cents(self, batch: Batch) -> list[int | None]:
        cells = batch.cells[self.name]
        whole = "|".join(cells) + "|"
        if whole.count("|") == len(cells) and _PLAIN_AMOUNTS.fullmatch(whole):
            # Fourteen digits at most: a float holds them exactly enough to round back to the cent.
            plain = whole[:-1].replace(",", ".").split("|")
            return [round(float(cell) * 100) if cell else None for cell in plain]
        return [None if amount is None else int(amount * 100) for amount in self.read(batch)]

    def _accept(self, cell: str, value: Decimal) -> Decimal:
        if abs(value) >= LARGEST_AMOUNT:
            raise BadInput("table.not_amount", value=cell)
        cents = value.quantize(Decimal("0.01"), "ROUND_HALF_UP")
        if cents != value:
            note = say("table.rounded", column=self.name, value=cell)
            self.sheet.note(("rounded", self.name), note)
        return super()._accept(cell, cents)


class Moments(Column[date]):
    kind = "date"

    def __init__(self, sheet: Sheet, name: str, conventions: values.Conventions) -> None:
        super().__init__(sheet, name, values.date_readings, conventions.dates)


class Dates(Moments):
    def _accept(self, cell: str, value: date) -> date:
        return value.date() if isinstance(value, datetime) else value


def at(sheet: Sheet, row: int, column: str, cause: Text) -> BadInput:
    return BadInput("table.cell", file=sheet.file, row=row, column=column, cause=cause)

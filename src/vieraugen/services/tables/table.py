"""A sheet whose columns are matched to fields."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vieraugen.errors import BadInput
from vieraugen.services.tables import columns
from vieraugen.services.tables.files import Source
from vieraugen.services.tables.mapping import Field, match, no_column, suggest
from vieraugen.services.tables.sheets import Batch, Sheet, open_sheet
from vieraugen.services.tables.values import Conventions
from vieraugen.texts import Text

_READERS: dict[str, type[columns.Numbers] | type[columns.Moments]] = {
    "amount": columns.Amounts,
    "number": columns.Numbers,
    "date": columns.Dates,
    "moment": columns.Moments,
}
UNSTATED = Conventions()


@dataclass(frozen=True)
class Row:
    """`values` has every mapped field: text, `Decimal` or `date`, and None for an empty cell."""

    number: int
    values: dict[str, Any]
    extra: dict[str, str]


class Table:
    def __init__(
        self,
        sheet: Sheet,
        fields: Sequence[Field],
        chosen: Mapping[str, str] | None = None,
        conventions: Conventions = UNSTATED,
    ) -> None:
        self.sheet, self.fields, self.conventions = sheet, fields, conventions
        self.mapping = match(sheet.columns, fields, chosen or {})
        self.unmapped = [name for name in sheet.columns if name not in self.mapping.values()]
        self._readers: dict[str, columns.Column[Any]] = {
            field.name: _READERS[field.kind](sheet, self.mapping[field.name], conventions)
            for field in fields
            if field.name in self.mapping and field.kind != "text"
        }

    @property
    def notes(self) -> list[Text]:
        """Complete once all rows have been read."""
        return self.sheet.notes

    def suggestions(self) -> dict[str, str]:
        first = next(self.sheet.batches(20), None)
        sample = first.cells if first else dict.fromkeys(self.sheet.columns, ())
        return suggest(sample, self.fields, self.mapping)

    def require(self, field: str) -> None:
        if field not in self.mapping:
            raise no_column(field, self.sheet.columns, self.suggestions().get(field))

    def batches(self) -> Iterator[Batch]:
        return self.sheet.batches()

    def column(self, batch: Batch, field: str) -> list[Any]:
        if field in self._readers:
            return self._readers[field].read(batch)
        return [cell or None for cell in batch.cells[self.mapping[field]]]

    def cents(self, batch: Batch, field: str) -> list[int | None]:
        """An amount column in whole cents, which is several times faster than `column`."""
        reader = self._readers[field]
        assert isinstance(reader, columns.Amounts)
        return reader.cents(batch)

    def rows(self) -> Iterator[Row]:
        for batch in self.batches():
            read = {field: self.column(batch, field) for field in self.mapping}
            for index, number in enumerate(batch.numbers):
                extra = {name: batch.cells[name][index] for name in self.unmapped}
                yield Row(number, {field: cells[index] for field, cells in read.items()}, extra)

    def error(self, row: int, field: str, cause: Text) -> BadInput:
        """For the importer's own objections to a cell."""
        return columns.at(self.sheet, row, self.mapping.get(field, field), cause)


def read(
    source: Source,
    fields: Sequence[Field],
    chosen: Mapping[str, str] | None = None,
    conventions: Conventions = UNSTATED,
    sheet: str | None = None,
) -> Table:
    """`chosen` maps fields to columns, as `--map` does. Errors are `BadInput`, here or later."""
    known = [name for field in fields for name in (field.name, *field.aliases)]
    found = open_sheet(source, [*known, *(chosen or {}).values()], sheet)
    table = Table(found, fields, chosen, conventions)
    for field in fields:
        if field.required:
            table.require(field.name)
    return table

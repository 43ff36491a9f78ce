"""The table within a file: its header, and its rows without titles, gaps and totals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from vieraugen.errors import BadInput
from vieraugen.services.tables import values
from vieraugen.services.tables.files import Grid, Source, clean, grids
from vieraugen.services.tables.files import Upload as Upload
from vieraugen.services.tables.mapping import key
from vieraugen.texts import Text, say

BATCH_ROWS = 5_000
_HEADER_WITHIN = 60
_MOST_COLUMNS = 500
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|(gesamt|zwischen|end)?summen?|(ins)?gesamt(ergebnis|betrag)?)"
    r"( \(.*\))?:?",
    re.IGNORECASE,
)
_EURO = ("EUR", "€")
_RULE = re.compile(r"[-=_+: ]*")


@dataclass(frozen=True)
class Batch:
    """Rows, held by column. `numbers` count as a spreadsheet does; `done` runs up to 1."""

    numbers: Sequence[int]
    cells: dict[str, Sequence[str]]
    done: float


class Sheet:
    """`notes` are what a person should be told."""

    def __init__(self, file: str, grid: Grid, known: set[str]) -> None:
        self.file, self.title, self._grid = file, grid.title, grid
        top = [list(map(clean, row)) for row in islice(grid.rows(), _HEADER_WITHIN)]
        scores = [_header_score(row, known) for row in top]
        self.score = max(scores, default=0)
        self._start = scores.index(self.score) + 1 if top else 0
        self._header = top[self._start - 1] if top else []
        self._positions = _name_columns(self._header, top[self._start :])
        self.columns = tuple(self._positions)
        self.recognised = sum(key(column) in known for column in self.columns)
        self._notes: dict[object, Text] = {}
        if any(map(any, top[: self._start - 1])):
            self.note("above", say("table.rows_above", row=self._start))

    @property
    def notes(self) -> list[Text]:
        return list(self._notes.values())

    def note(self, topic: object, text: Text) -> None:
        """Only the first note on a topic is kept."""
        self._notes.setdefault(topic, text)

    def batches(self, size: int = BATCH_ROWS) -> Iterator[Batch]:
        rows, first = islice(self._grid.rows(), self._start, None), self._start + 1
        while chunk := list(islice(rows, size)):
            numbers: Sequence[int] = range(first, first + len(chunk))
            first += len(chunk)
            if skipped := {i for i in self._unusual(chunk) if not self._keep(chunk[i], numbers[i])}:
                numbers = [n for i, n in enumerate(numbers) if i not in skipped]
                chunk = [row for i, row in enumerate(chunk) if i not in skipped]
            if chunk:
                columns = list(zip(*chunk, strict=True))
                self._refuse_unnamed(columns, numbers)
                cells = {name: self._grid.tidy(columns[i]) for name, i in self._positions.items()}
                yield Batch(numbers, cells, self._grid.done)

    def _unusual(self, chunk: list[list[str]]) -> list[int]:
        """A quick sieve, so that ordinary rows cost next to nothing."""
        width, lead = len(self._header), min(self._positions.values())
        name, last = self._header[lead], len(chunk) - 1
        return [
            index
            for index, row in enumerate(chunk)
            if len(row) != width
            or not (cell := row[lead].strip("-=_+: \t\xa0"))
            or cell == name
            or _TOTAL.fullmatch(cell)
            or index == last
        ]

    def _keep(self, row: list[str], number: int) -> bool:
        """Whether the row is a record. If so, it is brought to the header's width."""
        width, cells = len(self._header), list(map(clean, row))
        filled = [cell for cell in cells if cell]
        if all(map(_RULE.fullmatch, filled)) or cells == self._header:
            return False
        words = [cell for cell in filled if not values.is_number(cell) and cell not in _EURO]
        if len(words) == 1 and len(filled) > 1 and _TOTAL.fullmatch(words[0]):
            self.note("total", say("table.total_row", row=number, word=words[0]))
            return False
        if any(cells[width:]) or (len(cells) == 1 and len(self.columns) > 2):
            raise BadInput("table.ragged", file=self.file, row=number, cells=len(row), width=width)
        if len(row) <= max(self._positions.values()):
            self.note("short", say("table.short_row", row=number))
        row[:] = (row + [""] * width)[:width]
        return True

    def _refuse_unnamed(self, columns: list[tuple[str, ...]], numbers: Sequence[int]) -> None:
        for position in set(range(len(columns))) - set(self._positions.values()):
            for number, cell in zip(numbers, columns[position], strict=True):
                if cell.strip():
                    raise BadInput("table.unnamed", file=self.file, row=number, column=position + 1)


def open_sheet(source: Source, known: Sequence[str] = (), sheet: str | None = None) -> Sheet:
    """`known` are column names that help to find the header, and the right sheet of several."""
    keys = {key(name) for name in known} - {""}
    found = [s for grid in grids(source) if (s := Sheet(source.name, grid, keys)).columns]
    if not found:
        raise BadInput("table.empty", file=source.name)
    titles = ", ".join(s.title for s in found)
    if sheet:
        likely = [s for s in found if key(s.title) == key(sheet)]
    else:
        best = max((s.recognised, s.score) for s in found)
        likely = [s for s in found if (s.recognised, s.score) == best]
    if len(likely) != 1:
        raise BadInput("table.which_sheet", file=source.name, sheets=titles)
    chosen = likely[0]
    if len(chosen.columns) > _MOST_COLUMNS:
        raise BadInput("table.too_wide", file=source.name, limit=_MOST_COLUMNS)
    if not chosen.recognised and any(map(values.is_date, chosen.columns)):
        raise BadInput("table.no_header", file=source.name)
    if len(found) > 1:
        chosen.note("sheet", say("table.sheet_taken", sheet=chosen.title, sheets=titles))
    return chosen


def _header_score(row: list[str], known: set[str]) -> int:
    """A header has more distinct words than a title or a record, and names that we know."""
    words = {key(cell) for cell in row[:_MOST_COLUMNS] if not values.is_figure(cell)} - {""}
    return len(words) + 2 * len(words & known)


def _name_columns(header: list[str], rows: list[list[str]]) -> dict[str, int]:
    """A repeated name gets a number. A column without a name counts only if it holds something."""
    positions: dict[str, int] = {}
    for position, cell in enumerate(header):
        if cell or any(row[position] for row in rows if position < len(row)):
            name = " ".join(cell.split()) or f"#{position + 1}"
            positions[f"{name} #{position + 1}" if name in positions else name] = position
    return positions

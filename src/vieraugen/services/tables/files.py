"""The raw rows of a CSV file or of each sheet in a workbook. Every cell is text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Protocol
from zipfile import BadZipFile, ZipFile

from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.decoding import OLE, USUAL_ENCODINGS, ZIP, decode
from vieraugen.errors import BadInput
from vieraugen.services.tables.values import Exact

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ENCODING_SAMPLE_BYTES = 8_000_000
_SEPARATORS = (";", "\t", ",", "|")
# A workbook cannot be streamed: a sheet is in memory whole.
_LARGEST_WORKBOOK_MB = 400


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


Source = Path | Upload


class Grid(Protocol):
    title: str
    done: float

    def rows(self) -> Iterator[list[str]]:
        """From the first row, as often as it is asked for."""

    def tidy(self, cells: Sequence[str]) -> Sequence[str]:
        """A column's cells without outer spaces and control characters."""


def grids(source: Source) -> list[Grid]:
    with _open(source) as file:
        start = file.read(4)
    return _worksheets(source) if start in (ZIP, OLE) else [_Csv(source)]


def clean(cell: str) -> str:
    text = CONTROL_CHARACTERS.sub(" ", cell).replace("\r\n", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text).strip()


def _open(source: Source) -> BinaryIO:
    if isinstance(source, Upload):
        return io.BytesIO(source.content)
    try:
        return source.open("rb")
    except OSError as error:
        raise BadInput("table.unreadable", file=source, cause=error.strerror) from None


class _Csv:
    title = ""
    done = 0.0

    def __init__(self, source: Source) -> None:
        self._source = source
        with _open(source) as file:
            # Whole lines, so that no character is cut; in UTF-16 a line ends with a zero byte.
            sample = file.read(_ENCODING_SAMPLE_BYTES) + file.readline(100_000)
            if file.read(1) == b"\0":
                sample += b"\0"
            self._size = file.seek(0, io.SEEK_END)
        if not sample.strip():
            raise BadInput("table.empty", file=source.name)
        decoded = decode(sample)
        text, self._encoding = decoded.text, decoded.encoding
        if decoded.is_binary or text.startswith("%PDF"):
            raise BadInput("table.not_a_table", file=source.name)
        if not self._encoding.startswith(("utf", *USUAL_ENCODINGS)):
            raise BadInput("table.bad_encoding", file=source.name)
        self._start = decoded.start
        self._separator = _separator(text[:200_000])

    def rows(self) -> Iterator[list[str]]:
        with _open(self._source) as file:
            file.seek(self._start)
            text = io.TextIOWrapper(file, self._encoding, newline="")
            reader = csv.reader(text, delimiter=self._separator, skipinitialspace=True, strict=True)
            try:
                while rows := list(islice(reader, 500)):
                    self.done = file.tell() / self._size
                    yield from rows
            except csv.Error as error:
                place = {"file": self._source.name, "row": reader.line_num}
                raise BadInput("table.bad_quotes", **place, cause=error) from None
            except UnicodeError:
                raise BadInput("table.bad_encoding", file=self._source.name) from None

    def tidy(self, cells: Sequence[str]) -> Sequence[str]:
        whole = "".join(cells)
        if not (whole.isprintable() and unicodedata.is_normalized("NFC", whole)):
            return list(map(clean, cells))
        return list(map(str.strip, cells)) if " " in whole else cells


def _separator(text: str) -> str:
    """The one that Excel's `sep=` line names, or that splits most rows into equally many cells."""
    if named := re.match(r'"?sep=([;,|\t])', text):
        return named[1]

    def evenness(separator: str) -> tuple[int, int]:
        lines = io.StringIO(text[: csv.field_size_limit()], newline="")
        rows = islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), 200)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    scores = {separator: evenness(separator) for separator in _SEPARATORS}
    # Title rows and decimal commas can put the wrong one a few rows ahead.
    enough = max(count for count, _ in scores.values()) / 2
    close = [separator for separator in _SEPARATORS if scores[separator][0] > enough]
    return max(close, key=lambda s: (s != ",", scores[s]), default=",")


class _Worksheet:
    done = 0.0

    def __init__(self, sheet: "CalamineSheet") -> None:
        self._sheet, self.title = sheet, sheet.name

    def rows(self) -> Iterator[list[str]]:
        if self._sheet.end is None:
            return
        height = self._sheet.end[0] + 1
        rows: Iterator[Sequence[object]] = self._sheet.iter_rows(preserve_errors=True)
        for number, row in enumerate(rows, 1):
            self.done = number / height
            yield list(map(_text, row))

    def tidy(self, cells: Sequence[str]) -> Sequence[str]:
        return cells


def _worksheets(source: Source) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with _open(source) as file:
            if _unpacked_size(file) > _LARGEST_WORKBOOK_MB * 1_000_000:
                raise BadInput("table.too_large", file=source.name, limit=_LARGEST_WORKBOOK_MB)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
        return [
            _Worksheet(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, BadZipFile) as error:
        raise BadInput("table.unreadable", file=source.name, cause=error) from None


def _unpacked_size(file: BinaryIO) -> int:
    if file.read(4) != ZIP:
        return file.seek(0, io.SEEK_END)
    return sum(entry.file_size for entry in ZipFile(file).infolist())


def _text(cell: object) -> str:
    match cell:
        case str():
            return clean(cell)
        case bool():
            return str(cell).upper()
        case int() | float():
            # Excel shows 15 digits; what lies beyond is an artefact of binary fractions.
            return Exact(f"{Decimal(f'{cell:.15g}'):f}")
        case datetime() if cell.time() == time():
            return cell.date().isoformat()
        case date() | time():
            return cell.isoformat()
        case _:
            return str(getattr(cell, "value", cell))

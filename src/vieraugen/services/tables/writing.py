"""Excel workbooks. Text stays text: no cell ever becomes a formula or a link."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice, zip_longest
from typing import Any

from vieraugen.errors import Refused
from vieraugen.texts import Language, show

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MOST_ROWS = 1_048_575  # Excel's limit, less the header
_LONGEST_CELL = 32_767
_FIRST_EXCEL_YEAR = 1900


@dataclass(frozen=True)
class Worksheet:
    """A `Decimal` is written as an amount, any other number as it is, a `Text` in the language."""

    title: object
    head: Sequence[object]
    rows: Iterable[Sequence[object]]
    filtered: bool = True


def workbook(sheets: Iterable[Worksheet], language: Language) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        formats = {
            "head": book.add_format({"bold": True, "bottom": 1}),
            "amount": book.add_format({"num_format": "#,##0.00"}),
            "date": book.add_format({"num_format": 14}),  # the reader's own short date
        }
        for sheet in sheets:
            name = re.sub(r"[\[\]:*?/\\']", " ", show(sheet.title, language))[:31]
            _fill(book.add_worksheet(name), sheet, formats, language)
    return file.getvalue()


def _fill(page: Any, sheet: Worksheet, formats: dict[str, Any], language: Language) -> None:
    rows = iter(sheet.rows)
    top, number = list(islice(rows, 50)), 0
    for column, cells in enumerate(zip_longest(sheet.head, *top)):
        widest = max(len(show(cell, language)) for cell in cells)
        page.set_column(column, column, min(widest + 4, 60))
        page.write_string(0, column, show(cells[0], language), formats["head"])
    for number, row in enumerate(chain(top, rows), 1):
        if number > MOST_ROWS:
            raise Refused("table.too_long_for_excel", limit=Decimal(MOST_ROWS))
        for column, cell in enumerate(row):
            match cell:
                case None:
                    continue
                case Decimal():
                    page.write_number(number, column, cell, formats["amount"])
                case int() | float() if not isinstance(cell, bool):
                    page.write_number(number, column, cell)
                case date() if cell.year >= _FIRST_EXCEL_YEAR and not isinstance(cell, datetime):
                    page.write_datetime(number, column, cell, formats["date"])
                case _:
                    page.write_string(number, column, show(cell, language)[:_LONGEST_CELL])
    if sheet.filtered:
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, number, len(sheet.head) - 1)

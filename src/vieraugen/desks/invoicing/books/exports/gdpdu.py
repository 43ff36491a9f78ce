"""Tables as CSV with an `index.xml`, the description standard that auditors' software reads."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import IO, Literal

from lxml import etree
from lxml.builder import E

DTD = "gdpdu-01-03-2019.dtd"
Kind = Literal["text", "date", "amount", "fine"]
_DECIMALS = {"amount": 2, "fine": 4}


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[str, Kind]
    rows: Iterable[Sequence[object]]

    @property
    def file(self) -> str:
        return f"{self.name}.csv"


def write(sheet: Sheet, stream: IO[bytes]) -> None:
    with io.TextIOWrapper(stream, "utf-8", newline="") as text:
        writer = csv.writer(text, delimiter=";", lineterminator="\r\n")
        writer.writerow(sheet.columns)
        kinds = sheet.columns.values()
        writer.writerows(map(_cell, row, kinds) for row in sheet.rows)


def index(sheets: Sequence[Sheet], supplier: str, place: str, first: date, last: date) -> bytes:
    period = f"{first:%d.%m.%Y} bis {last:%d.%m.%Y}"
    root = E.DataSet(
        E.Version("1.0"),
        E.DataSupplier(E.Name(supplier), E.Location(place), E.Comment(f"Fakturierung {period}")),
        E.Media(E.Name("Vieraugen"), *map(_table, sheets)),
    )
    doctype = f'<!DOCTYPE DataSet SYSTEM "{DTD}">'
    return etree.tostring(
        root, xml_declaration=True, encoding="UTF-8", doctype=doctype, pretty_print=True
    )


def _table(sheet: Sheet) -> etree._Element:
    return E.Table(
        E.URL(sheet.file),
        E.Name(sheet.name),
        E.UTF8(),
        E.DecimalSymbol(","),
        E.DigitGroupingSymbol("."),
        E.Range(E.From("2")),  # past the header
        E.VariableLength(
            E.ColumnDelimiter(";"),
            E.RecordDelimiter("\r\n"),
            E.TextEncapsulator('"'),
            *(E.VariableColumn(E.Name(name), _type(kind)) for name, kind in sheet.columns.items()),
        ),
    )


def _type(kind: Kind) -> etree._Element:
    if kind in _DECIMALS:
        return E.Numeric(E.Accuracy(str(_DECIMALS[kind])))
    return E.Date(E.Format("DD.MM.YYYY")) if kind == "date" else E.AlphaNumeric()


def _cell(value: object, kind: Kind) -> str:
    match value:
        case None:
            return ""
        case Decimal():
            return f"{value:.{_DECIMALS[kind]}f}".replace(".", ",")
        case date():
            return f"{value:%d.%m.%Y}"
    text = " ".join(str(value).splitlines()).strip()
    # A spreadsheet would run such a text as a formula.
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text

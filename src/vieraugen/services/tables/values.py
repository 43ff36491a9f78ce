"""Every way to read a cell as a number or a date. Choosing among them is the column's business."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from typing import Literal

# What exports write where a number or date is not known.
MISSING = frozenset({"", "?", "-", "–", "—", "n/a", "na", "nan", "null", "none", "k.a.", "k. a."})

_CURRENCY = re.compile(r"€|\$|£|(?<![a-z])(?:euro?|usd|chf|gbp)(?![a-z])", re.I)
_SIGNED = re.compile(r"\((?P<bracket>.+)\)|-(?P<lead>.+)|(?P<trail>.*\d) ?-|\+?(?P<plain>.+)")
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>\d{{0,18}}"
        rf"|[1-9]\d{{0,2}}(?P<gap>[{other} '’])\d{{3}}(?:(?P=gap)\d{{3}}){{0,4}})"
        rf"(?:[{mark}](?:(?P<part>\d{{1,18}})|--?))?"
        r"(?(gap)|(?:[eE](?P<power>[+-]\d\d?|1?\d))?)",
        re.A,
    )
    for mark, other in ((".", ","), (",", "."))
}
# Excel writes a long number as 1.23457E+11, and has then lost its last digits. Java's 1.2E7 and
# Python's 1.2E+7 are exact.
_EXCEL_POWER = re.compile(r"(?:[.,](?P<part>\d{0,18})|\d)[eE]\+(?P<power>\d\d)", re.A)
_CLOCK = re.compile(
    r"(?:T|,? +)(\d{1,2}):(\d\d(?::\d\d)?)(?:[.,]\d+)? ?([AP]M|Uhr)?"
    r" ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$",
    re.I | re.A,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|((?:19|20)\d\d)(\d\d)(\d\d)", re.A)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", re.A)
_DAY_NAME = re.compile(r"(?P<day>\d\d?)[-. ]+(?P<month>[^\W\d]+)[-., ]+(?P<year>\d{4}|\d\d)")
_NAME_DAY = re.compile(r"(?P<month>[^\W\d]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})")


@dataclass(frozen=True)
class Conventions:
    """What a person says about a file whose values can be read in two ways."""

    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day-first", "month-first"] | None = None


class Exact(str):
    """A number that a workbook or service stored as a number: its point is a decimal point."""

    __slots__ = ()


def number_readings(cell: str) -> dict[str, Decimal]:
    """By decimal mark. "1.234" has two different readings, "1.234,5" one, "12,3,4" none."""
    if isinstance(cell, Exact):
        return dict.fromkeys(("point", "comma"), Decimal(cell))
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    signed = _SIGNED.fullmatch(_CURRENCY.sub("", text, count=1).strip())
    if not signed or not signed.lastgroup or has_lost_digits(text):
        return {}
    sign = "" if signed.lastgroup == "plain" else "-"
    readings = {}
    for name, mark in (("point", "."), ("comma", ",")):
        found = _DIGITS[mark].fullmatch(signed[signed.lastgroup].strip())
        if not found or not (found["whole"] or found["part"]):
            continue
        whole, part = re.sub(r"\D", "", found["whole"]), found["part"] or ""
        number = Decimal(f"{sign}{whole}.{part}e{found['power'] or 0}")
        readings[name] = Decimal(f"{number:f}")
    return readings


def has_lost_digits(cell: str) -> bool:
    found = _EXCEL_POWER.search(cell)
    return found is not None and int(found["power"]) > len(found["part"] or "")


def currency_of(cell: str) -> str | None:
    found = _CURRENCY.search(cell)
    if not found:
        return None
    written = found[0].upper()
    return {"€": "EUR", "EURO": "EUR", "$": "USD", "£": "GBP"}.get(written, written)


def date_readings(cell: str) -> dict[str, date]:
    """By order of day and month. A reading is a local `datetime` where the cell gives a time."""
    text = unicodedata.normalize("NFKC", cell)
    clock = _CLOCK.search(text[:60])
    readings: dict[str, date] = {}
    for order, (year, month, day) in _day_parts(text[: clock.start()] if clock else text).items():
        try:
            found = date(_full_year(year), int(month), int(day))
            readings[order] = _at(found, clock) if clock else found
        except (ValueError, OverflowError):
            continue
    return readings


def is_number(cell: str) -> bool:
    return bool(number_readings(cell))


def is_date(cell: str) -> bool:
    return bool(date_readings(cell))


def is_figure(cell: str) -> bool:
    return any(map(str.isdigit, cell[:12])) and (is_number(cell) or is_date(cell))


def _day_parts(text: str) -> dict[str, tuple[str, str, str]]:
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        # Nobody who writes dates with points puts the month first.
        other = (year, second, first) if mark == "." else (year, first, second)
        return {"day-first": (year, second, first), "month-first": other}
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = filter(None, found.groups())
    elif found := _DAY_NAME.fullmatch(text) or _NAME_DAY.fullmatch(text):
        year, month, day = found["year"], _months().get(found["month"].lower(), "0"), found["day"]
    else:
        return {}
    return dict.fromkeys(("day-first", "month-first"), (year, month, day))


def _full_year(year: str) -> int:
    """Two digits count as in POSIX: 69 is 1969, 68 is 2068."""
    return int(year) if len(year) == 4 else int(year) + (1900 if int(year) >= 69 else 2000)


def _at(day: date, clock: re.Match[str]) -> date:
    hours, rest, half, zone = (part.upper() for part in clock.groups(""))
    hour = int(hours) % 12 + 12 * (half == "PM") if half in ("AM", "PM") else int(hours)
    at = time.fromisoformat(f"{hour:02}:{rest}{zone.replace('UTC', 'Z')}")
    # Exports write midnight for a plain date; a time zone must not move that to another day.
    return day if at.replace(tzinfo=None) == time() else datetime.combine(day, at).astimezone()


@cache
def _months() -> dict[str, str]:
    from babel.dates import get_month_names

    return {
        name.lower().rstrip("."): str(number)
        for locale in ("en_US", "en_GB", "de_DE", "de_AT")
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, locale).items()
    } | {"mrz": "3"}

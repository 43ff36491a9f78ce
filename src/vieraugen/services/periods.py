"""Days and periods as people write them in a sentence, in German and English."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from vieraugen.services.figures import NUMBER_WORDS, any_of

_MONTH_NAMES = (
    "januar january jänner jan|februar february feb|märz maerz march mär mar|april apr|mai may|"
    "juni june jun|juli july jul|august aug|september sept sep|oktober october okt oct|"
    "november nov|dezember december dez dec"
)
_MONTHS = {w: n for n, words in enumerate(_MONTH_NAMES.split("|"), 1) for w in words.split()}
_DAYS = {"vorgestern": -2, "gestern": -1, "yesterday": -1, "heute": 0, "today": 0, "tomorrow": 1}
_UNITS = {
    "tag": "day",
    "day": "day",
    "woche": "week",
    "week": "week",
    "monat": "month",
    "month": "month",
    "quartal": "quarter",
    "quarter": "quarter",
    "jahr": "year",
    "year": "year",
}
_STEP = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_SHIFTS = {
    **dict.fromkeys(("letzt", "vergangen", "vorig", "vor", "last", "previous", "past"), -1),
    **dict.fromkeys(("dies", "laufend", "aktuell", "this", "current"), 0),
    **dict.fromkeys(("nächst", "kommend", "next"), 1),
    "vorletzt": -2,
}
_ORDINALS = {"erst": 1, "first": 1, "zweit": 2, "second": 2, "dritt": 3, "third": 3, "viert": 4}
_ORDINALS |= {"fourth": 4}

_MONTH = rf"(?P<month>{any_of(_MONTHS)})"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![.,]?\d|\s?(?:€|eur|\$))"
_UNIT = rf"(?P<unit>{any_of(_UNITS)})(?:e[ns]?|[ns])?"
_SHIFT = rf"(?P<shift>{any_of(_SHIFTS)})(?:e[mnrs]?)?"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?"
Span = tuple[date, date]


@dataclass(frozen=True)
class Period:
    """From `first` to `last`, both included. `start` and `end` are its place in the text."""

    written: str
    first: date
    last: date
    start: int
    end: int


def find_periods(text: str, today: date, anchor: date | None = None) -> list[Period]:
    """A month or day without a year is the latest such up to `anchor`, which defaults to today."""
    found: list[Period] = []
    for pattern, read in _FORMS:
        for match in re.finditer(rf"(?<![\w.,€$/-]){pattern}(?![\w/]|-\w)", text, re.IGNORECASE):
            if any(match.start() < other.end and other.start < match.end() for other in found):
                continue
            parts = {name: value.lower() for name, value in match.groupdict().items() if value}
            # "Januar bis März 2025": a year that is named later counts for what comes before it.
            later = re.search(rf"\b{_YEAR}\b", text[match.end() : match.end() + 30], re.IGNORECASE)
            latest = date(int(later["year"]), 12, 31) if later else anchor or today
            try:
                found.append(Period(match[0], *read(parts, today, latest), *match.span()))
            except (ValueError, OverflowError):
                continue  # such as 31.02.
    return sorted(found, key=lambda period: period.start)


def _whole(unit: str, first: date) -> Span:
    return first, first + _STEP[unit] - timedelta(days=1)


def _calendar(parts: dict[str, str], today: date, latest: date) -> Span:
    quarter = parts.get("quarter") or _ORDINALS.get(parts.get("ordinal", ""))
    month = 3 * int(quarter) - 2 if quarter else _MONTHS.get(parts.get("month", ""))
    month = month or int(parts.get("month", 1))
    year = int(parts.get("year", latest.year))
    first = date(year + 2000 if year < 100 else year, month, int(parts.get("day", 1)))
    if "year" not in parts and first > latest:
        first -= _STEP["year"]
    unit = "quarter" if quarter else next(u for u in ("day", "month", "year") if u in parts)
    return _whole(unit, first)


def _counted(parts: dict[str, str], today: date, latest: date) -> Span:
    count = int(NUMBER_WORDS.get(parts["count"]) or parts["count"])
    length = _STEP[_UNITS[parts["unit"]]] * count
    return (today, today + length) if _SHIFTS[parts["shift"]] > 0 else (today - length, today)


def _shifted(parts: dict[str, str], today: date, latest: date) -> Span:
    unit = _UNITS[parts["unit"]]
    first = {
        "day": today,
        "week": today - timedelta(days=today.weekday()),
        "month": today.replace(day=1),
        "quarter": date(today.year, today.month - (today.month - 1) % 3, 1),
        "year": date(today.year, 1, 1),
    }[unit]
    return _whole(unit, first + _STEP[unit] * _SHIFTS[parts["shift"]])


def _near(parts: dict[str, str], today: date, latest: date) -> Span:
    return _whole("day", today + timedelta(days=_DAYS[parts["near"]]))


# Longer forms first: a later one never takes text that an earlier one has read.
_FORMS: list[tuple[str, Callable[[dict[str, str], date, date], Span]]] = [
    (r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar),
    (r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)?", _calendar),
    (rf"(?P<month>\d\d?)[/.]{_YEAR}", _calendar),
    (rf"{_DAY} ?(?:of )?{_MONTH}(?:\.?,? {_YEAR})?", _calendar),
    (rf"{_MONTH}\.? {_DAY}(?:, {_YEAR}|(?<=st|nd|rd|th))", _calendar),
    (rf"Q(?P<quarter>[1-4])(?:[ /]{_YEAR})?", _calendar),
    (rf"(?P<quarter>[1-4])\. ?Quartal(?: {_YEAR})?", _calendar),
    (
        rf"(?P<ordinal>{any_of(_ORDINALS)})(?:e[ns]?)? quart(?:al|er)(?: (?:of )?{_YEAR})?",
        _calendar,
    ),
    (rf"(?!(?-i:may)\b|may (?:i|we)\b){_MONTH}(?:\.? {_YEAR})?", _calendar),
    (rf"(?!vor ){_SHIFT} (?P<count>\d{{1,3}}|{any_of(NUMBER_WORDS)}) {_UNIT}", _counted),
    (rf"(?!vor ){_SHIFT} ?{_UNIT}", _shifted),
    (rf"(?P<near>{any_of(_DAYS)})", _near),
    (_YEAR, _calendar),
]

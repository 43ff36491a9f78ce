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
_DAYS = {
    **dict.fromkeys(("vorgestern", "day before yesterday"), -2),
    **dict.fromkeys(("gestern", "gestrigen", "yesterday"), -1),
    **dict.fromkeys(("heute", "heutige", "heutigen", "today", "this morning"), 0),
    **dict.fromkeys(("morgen", "tomorrow"), 1),
    **dict.fromkeys(("übermorgen", "day after tomorrow"), 2),
}
_WEEKDAY_NAMES = (
    "montag monday|dienstag tuesday|mittwoch wednesday|donnerstag thursday|freitag friday|"
    "samstag sonnabend saturday|sonntag sunday"
)
_WEEKDAYS = {w: n for n, words in enumerate(_WEEKDAY_NAMES.split("|")) for w in words.split()}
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
MONTH = re.compile(rf"(?i)\b(?!may\b){_MONTH}\b")
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![.,]?\d|\s?(?:€|eur|\$))"
_UNIT = rf"(?P<unit>{any_of(_UNITS)})(?:e[ns]?|[ns])?"
_SHIFT = rf"(?P<shift>{any_of(_SHIFTS)})(?:e[mnrs]?)?"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?"
_COUNT = rf"(?P<count>\d{{1,3}}|{any_of(NUMBER_WORDS)}|eine[mr]|an?)"
_ORDINAL = rf"(?P<ordinal>{any_of(_ORDINALS)})(?:e[ns]?)?"
_WEEKDAY = rf"(?P<weekday>{any_of(_WEEKDAYS)})"
_OF_YEAR = rf"(?: (?:of )?{_YEAR}| (?:of |des )?{_SHIFT} (?:year|jahres))?"
_NTH = r"(?:\. ?|st |nd |rd |th )"
_FROM = r"(?:(?:zwischen|between)(?: dem| the)? )?"
_TO = r" ?(?:bis|und|to|and|[-–])(?: zum| dem| the)? ?"
_NOT_MORNING = r"(?!(?:(?<=guten )|(?<=heute )|(?<=stern )|(?<=am )|^)morgen)"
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


def upcoming(today: date) -> date:
    """The anchor for a day that lies ahead, such as a deadline."""
    return today + relativedelta(years=1, days=-1)


def around(today: date) -> date:
    """The anchor for a deadline that may have passed: the nearest month, and the next weekday."""
    return today + relativedelta(months=5)


def _whole(unit: str, first: date) -> Span:
    return first, first + _STEP[unit] - timedelta(days=1)


def _calendar(parts: dict[str, str], today: date, latest: date) -> Span:
    quarter = parts.get("quarter") or _ORDINALS.get(parts.get("ordinal", ""))
    month = 3 * int(quarter) - 2 if quarter else _MONTHS.get(parts.get("month", ""))
    month = month or int(parts.get("month", 1))
    year = int(parts.get("year", latest.year))
    if "shift" in parts:
        year = today.year + _SHIFTS[parts["shift"]]
    first = date(year + 2000 if year < 100 else year, month, int(parts.get("day", 1)))
    if not parts.keys() & {"year", "shift"} and first > latest:
        first -= _STEP["year"]
    unit = "quarter" if quarter else next(u for u in ("day", "month", "year") if u in parts)
    return _whole(unit, first)


def _days_of_month(parts: dict[str, str], today: date, latest: date) -> Span:
    first = _calendar(parts, today, latest)[0]
    return first, max(first, first.replace(day=int(parts["until"])))


def _half_year(parts: dict[str, str], today: date, latest: date) -> Span:
    half = int(parts.get("half") or _ORDINALS[parts["ordinal"]])
    first = _calendar({**parts, "quarter": str(2 * half - 1)}, today, latest)[0]
    return first, first + relativedelta(months=6, days=-1)


def _so_far(parts: dict[str, str], today: date, latest: date) -> Span:
    return today.replace(month=1, day=1), today


def _length(parts: dict[str, str]) -> relativedelta:
    written = parts["count"]
    count = int(written if written.isdigit() else NUMBER_WORDS.get(written, 1))
    return _STEP[_UNITS[parts["unit"]]] * count


def _counted(parts: dict[str, str], today: date, latest: date) -> Span:
    length = _length(parts)
    return (today, today + length) if _SHIFTS[parts["shift"]] > 0 else (today - length, today)


def _ago(parts: dict[str, str], today: date, latest: date) -> Span:
    return _around(_UNITS[parts["unit"]], today - _length(parts))


def _weekday(parts: dict[str, str], today: date, latest: date) -> Span:
    """By itself it is the latest such day, unless the day that is sought lies ahead."""
    day = today + timedelta(_WEEKDAYS[parts["weekday"]] - today.weekday())
    shift = _SHIFTS.get(parts.get("shift", ""))
    if shift == 0 or (shift and "week" in parts):
        day += _STEP["week"] * shift
    elif shift == 1 or (shift is None and latest >= around(today)):
        day += _STEP["week"] * (day <= today)
    else:
        day -= _STEP["week"] * (day > today or (day == today and shift is not None))
    return _whole("day", day)


def _shifted(parts: dict[str, str], today: date, latest: date) -> Span:
    unit = _UNITS[parts["unit"]]
    return _around(unit, today + _STEP[unit] * _SHIFTS[parts["shift"]])


def _around(unit: str, day: date) -> Span:
    first = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
        "year": date(day.year, 1, 1),
    }[unit]
    return _whole(unit, first)


def _near(parts: dict[str, str], today: date, latest: date) -> Span:
    return _whole("day", today + timedelta(days=_DAYS[parts["near"]]))


# Longer forms first: a later one never takes text that an earlier one has read.
_FORMS: list[tuple[str, Callable[[dict[str, str], date, date], Span]]] = [
    (r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar),
    (r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)?", _calendar),
    (rf"(?P<month>\d\d?)[/.]{_YEAR}", _calendar),
    (r"(?<=\bam )(?P<day>\d\d?)\.(?P<month>\d\d?)(?!\.?\d)", _calendar),
    (rf"{_FROM}{_DAY}{_TO}(?P<until>\d\d?)(?:{_NTH}| )(?:of )?{_MONTH}{_OF_YEAR}", _days_of_month),
    (rf"{_DAY} ?(?:of )?{_MONTH}(?:\.?,? {_YEAR})?", _calendar),
    (rf"{_MONTH}\.? {_DAY}(?:, {_YEAR}|(?<=st|nd|rd|th)|(?=[?!]|[.,]?$|[.,] \D))", _calendar),
    (rf"Q(?P<quarter>[1-4])(?:[ /]{_YEAR})?", _calendar),
    (rf"(?:(?P<quarter>[1-4]){_NTH}|{_ORDINAL} )quart(?:al|er)s?{_OF_YEAR}", _calendar),
    (rf"(?:(?P<half>[12]){_NTH}|{_ORDINAL} )(?:halbjahr|half of the year){_OF_YEAR}", _half_year),
    (rf"(?!(?-i:may)\b|may (?:i|we)\b){_MONTH}(?:\.(?= \d))?{_OF_YEAR}", _calendar),
    (r"(?:year.to.date|ytd|seit (?:jahresbeginn|jahresanfang|anfang des jahres))", _so_far),
    (rf"vor {_COUNT} {_UNIT}", _ago),
    (rf"{_COUNT} {_UNIT} ago", _ago),
    (rf"(?!vor ){_SHIFT} {_COUNT} {_UNIT}", _counted),
    (rf"{_WEEKDAY} (?:of |der )?{_SHIFT} (?P<week>woche|week)", _weekday),
    (rf"(?!vor ){_SHIFT} (?P<week>woche |week )?(?:am |on )?{_WEEKDAY}", _weekday),
    (rf"{_WEEKDAY}(?!,? (?:den |dem |the )?\d\d?(?:\.|st|nd|rd|th| {_MONTH}))", _weekday),
    (rf"(?!vor ){_SHIFT} ?{_UNIT}", _shifted),
    (
        rf"{_NOT_MORNING}(?P<near>{any_of(_DAYS)})",
        _near,
    ),
    (_YEAR, _calendar),
]

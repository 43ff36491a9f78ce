"""The numbers and periods in a request, and the filters that they make."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, cast

from vieraugen.models.schemas import Schema, one_of
from vieraugen.services.figures import Figure, find_figures
from vieraugen.services.periods import Period, find_periods
from vieraugen.services.query.mentions import Span, overlap
from vieraugen.services.query.query import Test
from vieraugen.texts import Language

COMPARISONS: dict[Test, str] = {
    "at_most": "(?:nicht|not|no) (?:mehr als|über|more than|over|above)|höchstens|maximal|"
    "bis(?: zu)?|at most|up to|<=|≤",
    "at_least": "(?:nicht|not|no) (?:weniger als|unter|less than|under|below)|mindestens|ab|"
    "zwischen|at least|between|>=|≥",
    "over": r"über|ueber|oberhalb(?: von)?|(?:mehr|größer|höher|teurer|älter)(?: als)?|over|above|"
    r"exceeding|(?:more|greater|higher|larger|older) than|>",
    "under": r"unter|unterhalb(?: von)?|(?:weniger|kleiner|niedriger|billiger|jünger)(?: als)?|"
    r"under|below|(?:less|fewer|lower|smaller|younger) than|<",
}
TIMES = {
    "since": "seit|ab|zwischen|since|between",
    "until": "bis(?: zum| ende)?|until|till|through|up to",
    "after": "nach|after",
    "before": "vor|before",
    "during": "im(?: jahr| monat)?|in|am|aus|vo[mn]|für|during|on|from|for|of",
}
_ARTICLE = r"(?: (?:de[mnr]|the))?(?: (?:anfang|beginn|start of|beginning of|end of))?"
_RANGE = re.compile(r"\s*(?:bis(?: zum)?|to|-|–)\s*", re.IGNORECASE)
_AND = re.compile(r"\s*(?:und|and)(?: dem)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Bound:
    """One end of a range. `span` takes in the words that say which end."""

    test: Test
    value: str
    is_date: bool
    span: Span


class Bounds:
    """Where a preposition says how a number or date is meant, code reads it; else the model."""

    def __init__(
        self, text: str, language: Language, today: date, anchor: date, taken: Sequence[Span]
    ) -> None:
        self._text = text
        periods = [
            period
            for period in find_periods(text, today, anchor)
            # Whoever writes "ab 2000" or "bis 2050" means an amount.
            if _is_free(period, taken)
            and not (period.written.isdigit() and not 2000 < period.first.year <= today.year + 1)
        ]
        if any(period.first <= today for period in periods):
            # "For tomorrow's meeting" says why it is wanted, and not which rows.
            ahead = [p for p in periods if p.first == p.last > today and not p.written[0].isdigit()]
            periods = [period for period in periods if period not in ahead]
        # A bare year stays on offer as a number too: "über 2020" is one, "seit 2020" is not.
        taken = [*taken, *((p.start, p.end) for p in periods if not p.written.isdigit())]
        figures = [f for f in find_figures(text, language) if _is_free(f, taken)]
        self._stated = dict(self._read(periods, TIMES))
        years = {period.start for period in self._stated}
        self._stated |= self._read([f for f in figures if f.start not in years], COMPARISONS)
        settled = [span for _, span in self._stated.values()]
        items: list[Figure | Period] = [*periods, *figures]
        self._open = [item for item in items if _is_free(item, settled)]
        self._periods, self._figures = periods, figures
        self.counts = {
            f.written: max(int(f.value), 1)
            for f in self._open
            if isinstance(f, Figure) and not f.currency and f.value % 1 == 0
        }

    def schema(self) -> dict[str, Schema]:
        periods = [period.written for period in self._periods]
        return {
            **dict.fromkeys(COMPARISONS, one_of(figure.written for figure in self._figures)),
            **{key: one_of(periods if _is_said(key, self._text) else []) for key in TIMES},
        }

    def unused(self, marks: Mapping[str, Any]) -> list[str]:
        said = [*marks.get("only", ()), *marks.get("except", ()), marks.get("limit", "")]
        used = [bound.span for bound in self.of(marks)]
        left = [item.written for item in self._open if _is_free(item, used)]
        return [w for w in dict.fromkeys(left) if not any(w in quote.split() for quote in said)]

    def of(self, marks: Mapping[str, Any]) -> Iterator[Bound]:
        for item, (relation, span) in self._stated.items():
            yield from _bounds(item, relation, span)
        for item in self._open:
            keys = TIMES if isinstance(item, Period) else COMPARISONS
            relation = next((key for key in keys if marks.get(key) == item.written), "")
            # A period is never anything but a filter, even if the model passed it over.
            if isinstance(item, Period) and not item.written.isdigit():
                relation = relation or "during"
            if relation and item.written != marks.get("limit"):
                yield from _bounds(item, relation, (item.start, item.end))

    def _read(
        self, items: Sequence[Figure | Period], relations: Mapping[Any, str]
    ) -> dict[Figure | Period, tuple[str, Span]]:
        found: dict[Figure | Period, tuple[str, Span]] = {}
        for item in items:
            for relation, words in relations.items():
                before = re.search(
                    rf"(?i)(?<!\w)(?:{words}){_ARTICLE}\s*$", self._text[: item.start]
                )
                if before:
                    found[item] = relation, (before.start(), item.end)
                    break
        lower, upper = ("since", "until") if relations is TIMES else ("at_least", "at_most")
        for first, second in pairwise(items):
            between = self._text[first.end : second.start]
            opened = found.get(first, ("", (first.start, first.end)))
            if _RANGE.fullmatch(between) or (_AND.fullmatch(between) and opened[0] == lower):
                found[first] = lower, opened[1]
                found[second] = upper, (first.end, second.end)
        return found


def _is_said(relation: str, text: str) -> bool:
    return relation == "during" or bool(re.search(rf"(?i)\b(?:{TIMES[relation]})\b", text))


def _is_free(item: Figure | Period, taken: Sequence[Span]) -> bool:
    return not any(overlap((item.start, item.end), span) for span in taken)


def _bounds(item: Figure | Period, relation: str, span: Span) -> Iterator[Bound]:
    if isinstance(item, Figure):
        yield Bound(cast(Test, relation), str(item.value), False, span)
        return
    day = timedelta(days=1)
    first, last = {
        "during": (item.first, item.last),
        "since": (item.first, None),
        "until": (None, item.last),
        "after": (item.last + day, None),
        "before": (None, item.first - day),
    }[relation]
    if first:
        yield Bound("at_least", first.isoformat(), True, span)
    if last:
        yield Bound("at_most", last.isoformat(), True, span)

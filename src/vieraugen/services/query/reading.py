"""From a request to a query. The model marks which words play which part; code reads them.

It can only quote the request, so it cannot invent a filter, and what it leaves out is a finding.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any, get_args

import sqlalchemy as sa

from vieraugen.core.findings import Finding
from vieraugen.errors import BadInput
from vieraugen.models.schemas import Schema, one_of, record, several
from vieraugen.services.query.bounds import Bounds
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.mentions import (
    Mention,
    Mentions,
    Span,
    names_an_extreme,
    overlap,
    stems,
)
from vieraugen.services.query.query import ANY_TEXT, Filter, Query, Show, Sort, Test
from vieraugen.store.database import Db
from vieraugen.texts import Language, join

Marks = Mapping[str, Any]
_NUMERIC = ("money", "number")
_CALENDAR = {"month": "Monat month monatlich monthly", "year": "Jahr year jährlich yearly"}
_FILLER = (
    "der die das dem ein alle unser mit aus von vom in im an für bei und oder nur noch je pro nach "
    "the a all our with from for of at by per and or only still each nicht not kein ohne außer "
    "mehr schon bereits yet been already davon diese that those these them"
)
_POINTER = re.compile(
    r"\b(?:davon|darunter|those|these|them|they)\b"
    r"|\b(?:die|das|diese|that)(?:\W*$| (?:zusammen|insgesamt|alle|im|in|on)\b)",
    re.I,
)
_WHETHER = re.compile(r"\s*(?:hat|haben|ist|sind|wurden?|has|have|did|is|are)\b", re.I)
_NEGATION = re.compile(
    r"\b(?:nicht|kein\w*|ohne|au(?:ß|ss)er|not|no|non|except|excluding|without|\w+n't)\b", re.I
)
_LONGEST_QUOTE = 4
_MOST_WORDS = 60


class Reading:
    def __init__(
        self, db: Db, dataset: Dataset, text: str, language: Language, today: date
    ) -> None:
        self._dataset, self._text = dataset, text
        self._mentions = Mentions(dataset, text)
        self._filler = set(stems(_FILLER))
        self._noise = self._filler | set(stems(" ".join(dataset.words)))
        self._identifiers = list(self._identified(db))
        taken = [m.span for m in (*self._identifiers, *self._mentions.unmistakable())]
        self._bounds = Bounds(text, language, today, _anchor(db, dataset, today), taken)

    @property
    def points_back(self) -> bool:
        """As in "what do they cost?": it speaks of rows without saying which."""
        return bool(_POINTER.search(self._text))

    @property
    def asks_whether(self) -> bool:
        return bool(_WHETHER.match(self._text))

    def schema(self) -> Schema:
        shows = [*get_args(Show), "same", *([] if self._identifiers else ["cannot"])]
        one = ["1"] if names_an_extreme(self._text) else []
        quote = one_of(self._quotes())
        quoted = dict.fromkeys(("only", "except"), several(quote, 4)) if quote["enum"] else {}
        return record(
            {"show": one_of(shows)},
            {
                "per": quote,
                "sort": one_of(get_args(Sort)),
                "limit": one_of([*self._bounds.counts, *one]),
                **quoted,
                **self._bounds.schema(),
            },
        )

    def check(self, marks: Marks) -> Iterator[Finding]:
        if marks["show"] != "cannot":
            for written in self._bounds.unused(marks):
                yield Finding.error("query-unused", words=written)

    def query(self, marks: Marks) -> Query:
        bounds, ranges = list(self._bounds.of(marks)), []
        # The "year" of "this year" groups nothing.
        grouped = "per" in marks and not any(
            overlap(self._span(marks["per"]), b.span) for b in bounds
        )
        per = self._grouping(marks["per"]) if grouped else None
        # Asked for "the total per deductible", the deductible is not what is summed.
        measures = [
            m for m in self._mentions.fields if m.field.kind in _NUMERIC and m.field.name != per
        ]
        for bound in bounds:
            # The second end of a range belongs to the same field as the first.
            start = next((b.span[0] for b in bounds if b.span[1] == bound.span[0]), bound.span[0])
            named = self._mentions.nearest(
                start, bound.span[1], ["date"] if bound.is_date else _NUMERIC
            )
            usual = self._dataset.date if bound.is_date else self._dataset.amount
            measures = [m for m in measures if m is not named]
            name = named.field.name if named else usual
            ranges.append(Filter(field=name, test=bound.test, values=(bound.value,)))
        limit = self._bounds.counts.get(marks["limit"], 1) if "limit" in marks else None
        one_row = not per and (limit == 1 or (self._identifiers and marks["show"] == "count"))
        return Query(
            show=marks["show"] if marks["show"] in get_args(Show) and not one_row else "list",
            of=max(measures, key=self._specific).field.name if measures else None,
            per=per,
            filters=(*self._selections(marks, [bound.span for bound in bounds]), *ranges),
            sort=marks.get("sort"),
            limit=limit,
        )

    def _specific(self, mention: Mention) -> tuple[bool, int]:
        return mention.field.name != self._dataset.amount, -mention.start

    def _quotes(self) -> list[str]:
        words = list(re.finditer(r"\w(?:[\w.@/&'-]*\w)?", self._text))[-_MOST_WORDS:]
        runs = (words[i : i + n] for n in range(1, _LONGEST_QUOTE + 1) for i in range(len(words)))
        return [self._text[run[0].start() : run[-1].end()] for run in runs]

    def _identified(self, db: Db) -> Iterator[Mention]:
        for word in list(re.finditer(r"(?=[\w/-]*\d)\w[\w/-]{3,}\w", self._text))[:10]:
            for field in (field for field in self._dataset.fields if field.identifier):
                same = field.column.in_({word[0], word[0].upper()})
                select = sa.select(field.column).select_from(self._dataset.source).where(same)
                if (value := db.scalar(select.limit(1))) is not None:
                    yield Mention(field, *word.span(), (value,))
                    break

    def _grouping(self, quote: str) -> str | None:
        wanted = set(stems(quote))
        for name, words in _CALENDAR.items():
            if wanted & set(stems(words)):
                return name
        span = self._span(quote)
        named = [m.field for m in self._mentions.fields if overlap(m.span, span)]
        # Failing a whole name, a word that only one field has, as "make" for "auto_make".
        partly = [f for f in self._dataset.fields if (wanted - self._noise) & set(stems(f.name))]
        if named or len(partly) == 1:
            return (named or partly)[0].name
        if wanted <= self._noise:  # "per claim" is what a list is already
            return None
        known = join(f.label for f in partly or self._dataset.fields if f.kind == "text")
        raise BadInput("query.no_field", name=quote, known=known)

    def _span(self, quote: str) -> Span:
        whole = re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", self._text)
        return whole.span() if whole else (0, 0)

    def _selections(self, marks: Marks, bounds: list[Span]) -> list[Filter]:
        excluded = [self._span(quote) for quote in marks.get("except", ())]
        quoted = [self._span(quote) for quote in marks.get("only", ())] + excluded
        sure = self._mentions.unmistakable()
        meant = [
            m
            for m in self._mentions.values
            if m in sure or any(self._is_quoted(m, span) for span in quoted)
        ]
        chosen: dict[tuple[str, Test], dict[str, None]] = {}
        for mention in (*self._identifiers, *self._one_field_each(meant)):
            span = mention.span
            negated = any(overlap(span, other) for other in excluded) or self._negated(span)
            opposites = {choice.values: choice.opposite for choice in mention.field.choices}
            opposite = opposites.get(mention.values) if negated else None
            key: tuple[str, Test] = (
                mention.field.name,
                "is_not" if negated and not opposite else "is",
            )
            chosen.setdefault(key, {}).update(dict.fromkeys(opposite or mention.values))
        filters = [Filter(field=f, test=test, values=tuple(v)) for (f, test), v in chosen.items()]

        explained = [m.span for m in (*meant, *self._identifiers, *self._mentions.fields)]
        explained += [*bounds, *(self._span(marks[k]) for k in ("limit", "per") if k in marks)]
        searched: dict[Test, list[str]] = {}
        for span in quoted:
            if rest := self._unexplained(span, explained):
                searched.setdefault("lacks" if span in excluded else "contains", []).append(rest)
        alternatives = re.search(r"\b(?:oder|or)\b", self._text, re.IGNORECASE)
        for test, texts in searched.items():
            groups = [texts] if alternatives else [[text] for text in dict.fromkeys(texts)]
            filters += [Filter(field=ANY_TEXT, test=test, values=tuple(g)) for g in groups]
        return filters

    def _is_quoted(self, mention: Mention, span: Span) -> bool:
        """The "in" of "in Bonn" is not the state of Indiana."""
        written = self._text[mention.start : mention.end]
        incidental = set(stems(written)) <= self._noise and written != mention.values[0]
        return overlap(mention.span, span) and not incidental

    def _negated(self, span: Span) -> bool:
        """The model often quotes "nicht abgelehnt" whole, as something to select."""
        before = " ".join(self._text[: span[0]].split()[-2:])
        last = _NEGATION.findall(before)
        return bool(last) and set(stems(before.rpartition(last[-1])[2])) <= self._filler

    def _one_field_each(self, meant: list[Mention]) -> Iterator[Mention]:
        """Where several columns hold a value, the one that the request names wins."""
        named = [mention.field for mention in self._mentions.fields]
        for start in dict.fromkeys(mention.start for mention in meant):
            rivals = {m.field.name: m for m in meant if m.start == start}
            best = [m for m in rivals.values() if any(m.field is field for field in named)]
            best = best or [m for m in rivals.values() if m.field.choices] or list(rivals.values())
            if len(best) > 1 and not best[0].field.choices:
                fields = join(m.field.label for m in best)
                raise BadInput("query.which_field", value=best[0].values[0], fields=fields)
            yield from (m for m in meant if m.start == start and m.field is best[0].field)

    def _unexplained(self, span: Span, explained: list[Span]) -> str:
        """What is left of a quote to search for: "Hagel", of "offene Hagelschäden"."""
        words = [
            word
            for word in re.compile(r"[^\W_]+").finditer(self._text, *span)
            if not any(overlap(word.span(), other) for other in explained)
            and stems(word[0])[0] not in self._noise
        ]
        if not words:
            return ""
        rest = self._text[words[0].start() : words[-1].end()]
        for cut in range(3, len(rest) - 3):
            tail = stems(rest[cut:])
            if len(tail) == 1 and tail[0] in self._noise - self._filler:
                return rest[:cut].rstrip("- ").removesuffix("s")
        return rest


def _anchor(db: Db, dataset: Dataset, today: date) -> date:
    """In data that ended years ago, "im Januar" means its own last January."""
    latest = sa.select(sa.func.max(dataset.field(dataset.date).column)).select_from(dataset.source)
    newest: date | None = db.scalar(latest)
    return newest if newest and newest < today - timedelta(days=365) else today

"""From a request to a query. The model marks which words play which part; code reads them.

It can only quote the request, so it cannot invent a filter, and what it leaves out is a finding.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any, get_args

import sqlalchemy as sa

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import quotes
from vieraugen.errors import BadInput
from vieraugen.models.schemas import Schema, one_of, record, several
from vieraugen.services.periods import around
from vieraugen.services.query.bounds import Bounds
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.forms import possible_forms
from vieraugen.services.query.grouping import Groupings
from vieraugen.services.query.mentions import (
    Mention,
    Mentions,
    Span,
    extremes,
    names_an_extreme,
    overlap,
    stems,
)
from vieraugen.services.query.query import (
    Filter,
    Query,
    Show,
    Sort,
    Test,
)
from vieraugen.services.query.search_words import SearchWords
from vieraugen.store.database import Db
from vieraugen.texts import Language, join

Marks = Mapping[str, Any]
_NUMERIC = ("money", "number")
_BEYOND = re.compile(
    r"\b(?:warum|wieso|weshalb|prognos\w*|vorhersag\w*|wird|werden|soll\w*|lösch\w*|änder\w*|"
    r"entfern\w*|setze?|why|forecast|predict|will|should|delete|remove|change|set|next)\b",
    re.I,
)
_DELETION = re.compile(r"(?i)\b(?:lösche?n?|delete|erase|purge)\b")
_POINTER = re.compile(
    r"\b(?:davon|darunter|daraus|darüber|deren|those|these|them|they|their|"
    r"same (?:for|but|thing|with|question)|dasselbe|das gleiche|likewise)\b"
    r"|\b(?:die|das|dies|diese|that|this|it)"
    r"(?:\W*$|(?: jetzt| bitte| noch| mal)* (?:zusammen|insgesamt|alles?|ganze|im|in|into|on|"
    r"als|as|to excel|nach excel|list|liste|selection|auswahl)\b)",
    re.I,
)
_PRONOUN = re.compile(r"\b(?:sie|die|ihn|den|it|one|ones)\b|^(?i:und|and|\w+ about)\b")
_DATED = re.compile(r"(?i)\b(?:wann|when|(?:zu)?letzt\w*|neu[e]?st\w*|älteste\w*|kürzlich)\b")
_OVERVIEW = re.compile(r"(?i)überblick|übersicht|zusammenfass|overview|summar")
_WHETHER = re.compile(r"\s*(?:hat|haben|ist|sind|wurden?|has|have|did|is|are)\b", re.I)
_DUE = re.compile(
    r"(?i)\b(?:(?P<past>überfällig|abgelaufen|verstrichen|überschritten|overdue|past due|missed|"
    r"passed)|fällig|due)\w*"
)
_AHEAD = re.compile(
    r"(?is)^(?!.*\b(?:war|waren|wurden?|seit|fell|was(?= due)|were|since)\b)"
    r".*\b(?:fällig|due\b(?! to)|wiedervorlage|follow.?up|gültig|valid|expir)"
)
_OPPOSITE: dict[Test, Test] = {"over": "at_most", "under": "at_least"}
_OPPOSITE |= {opposite: test for test, opposite in _OPPOSITE.items()}
_LONGEST_QUOTE = 4


class Reading:
    def __init__(
        self, db: Db, dataset: Dataset, text: str, language: Language, today: date
    ) -> None:
        self._dataset, self.text, self._today = dataset, text, today
        self._mentions = Mentions(dataset, text)
        self._words = SearchWords(dataset, text)
        self._identifiers = list(self._identified(db))
        taken = [m.span for m in (*self._identifiers, *self._mentions.unmistakable())]
        anchor = around(today) if _AHEAD.search(text) else _anchor(db, dataset, today)
        self._bounds = Bounds(text, language, today, anchor, taken)
        # The "year" of "this year" groups nothing.
        taken += [bound.span for bound in self._bounds.of({})]
        self._groupings = Groupings(dataset, text, self._mentions, self._words.noise, taken)
        if any(bound.is_date for bound in self._bounds.of({})) or _DATED.search(text):
            self._mentions.drop_states_that_name_a_date()
        taken += [*self._groupings.spans, *(m.span for m in self._mentions.fields)]
        self._introduced = list(self._words.introduced(db, taken))

    @property
    def points_back(self) -> bool:
        """As in "what do they cost?": it speaks of rows without saying which."""
        named = self._words.name_the_rows or self._mentions.fields or self._identifiers
        return bool(_POINTER.search(self.text) or (_PRONOUN.search(self.text) and not named))

    @property
    def asks_whether(self) -> bool:
        return bool(_WHETHER.match(self.text))

    def schema(self, follows: bool) -> Schema:
        """`follows` says whether there is an earlier query that this request may only change."""
        bounded = any(not bound.is_date for bound in self._bounds.of({}))
        groupings = self._groupings
        forms = possible_forms(
            self.text,
            rows=self._words.name_the_rows or bounded,
            measure=not bounded and any(m.field.kind in _NUMERIC for m in self._mentions.fields),
            grouped=bool(groupings.stated or groupings.offered),
        )
        mentions = self._mentions
        in_reach = self._words.name_the_rows or mentions.fields or mentions.values or follows
        beyond = _BEYOND.search(self.text) or not in_reach
        impossible = ["cannot"] if beyond and not self._identifiers else []
        shows = [*forms, *(["same"] if follows else []), *impossible]
        shows = ["cannot"] if _DELETION.search(self.text) else shows
        one = ["1"] if names_an_extreme(self.text) and not self._bounds.counts else []
        quote = quotes(self.text, _LONGEST_QUOTE)
        quoted = dict.fromkeys(("only", "except"), several(quote, 4)) if quote["enum"] else {}
        stated = [self.text[start:end] for start, end in groupings.spans]
        return record(
            {"show": one_of(shows)},
            {
                "per": one_of([*stated, *groupings.offered]),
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
        per = self._groupings.stated or self._groupings.offered.get(marks.get("per", ""))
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
            alone = sum(other.is_date == bound.is_date for other in bounds) == 1
            dropped = alone and self._words.negated(bound.span)
            test = _OPPOSITE[bound.test] if dropped else bound.test
            ranges.append(Filter(field=name, test=test, values=(bound.value,)))
        spans = [bound.span for bound in bounds]
        for deadline, word in self._deadlines(ranges):
            ranges.append(deadline)
            spans.append(word)
        limit = self._bounds.counts.get(marks["limit"], 1) if "limit" in marks else None
        if not (limit or per) and "sort" in marks and self._mentions.single_out_one():
            limit = 1
        filters = (*self._selections(marks, spans), *ranges)
        if _OVERVIEW.search(self.text) and not (per or limit or filters):
            per = next((field.name for field in self._dataset.fields if field.choices), None)
        one_row = not per and (limit == 1 or (self._identifiers and marks["show"] == "count"))
        return Query(
            show=marks["show"] if marks["show"] in get_args(Show) and not one_row else "list",
            of=max(measures, key=self._specific).field.name if measures else None,
            per=per,
            filters=filters,
            sort=marks.get("sort"),
            limit=limit,
        )

    def _deadlines(self, ranges: list[Filter]) -> Iterator[tuple[Filter, Span]]:
        """A date that is "due" has come, unless the request says when, or that is a status."""
        known = [mention.span for mention in (*self._mentions.values, *self._mentions.fields)]
        word = _DUE.search(self.text)
        dates = [m.field.name for m in self._mentions.fields if m.field.kind == "date"]
        if word and dates and not any(overlap(word.span(), span) for span in known):
            test: Test = "under" if word["past"] else "at_most"
            if all(each.field != dates[0] for each in ranges):
                yield Filter(field=dates[0], test=test, values=(str(self._today),)), word.span()

    def _specific(self, mention: Mention) -> tuple[bool, int]:
        return mention.field.name != self._dataset.amount, -mention.start

    def _identified(self, db: Db) -> Iterator[Mention]:
        for word in list(re.finditer(r"(?=[\w/-]*\d)\w[\w/-]{3,}\w", self.text))[:10]:
            for field in (field for field in self._dataset.fields if field.identifier):
                same = field.column.in_({word[0], word[0].upper()})
                select = sa.select(field.column).select_from(self._dataset.source).where(same)
                if (value := db.scalar(select.limit(1))) is not None:
                    yield Mention(field, *word.span(), (value,))
                    break

    def _span(self, quote: str) -> Span:
        whole = re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", self.text)
        return whole.span() if whole else (0, 0)

    def _selections(self, marks: Marks, bounds: list[Span]) -> list[Filter]:
        quoted = [self._span(q) for key in ("only", "except") for q in marks.get(key, ())]
        excluded = [self._span(q) for q in marks.get("except", ()) if self._words.exclude_some]
        for span in self._introduced:
            if not any(overlap(span, other) for other in quoted):
                quoted.append(span)
                excluded += [span] if self._words.negated(span) else []
        sure = self._mentions.unmistakable()
        meant = [
            m
            for m in self._mentions.values
            if m in sure or any(self._is_quoted(m, span) for span in quoted)
        ]
        chosen: dict[tuple[str, Test], dict[str, None]] = {}
        for mention in (*self._identifiers, *self._one_field_each(meant)):
            span = mention.span
            negated = any(overlap(span, other) for other in excluded) or self._words.negated(span)
            opposites = {choice.values: choice.opposite for choice in mention.field.choices}
            opposite = opposites.get(mention.values) if negated else None
            key: tuple[str, Test] = (
                mention.field.name,
                "is_not" if negated and not opposite else "is",
            )
            chosen.setdefault(key, {}).update(dict.fromkeys(opposite or mention.values))
        filters = [Filter(field=f, test=test, values=tuple(v)) for (f, test), v in chosen.items()]

        explained = [m.span for m in (*meant, *self._identifiers, *self._mentions.fields)]
        explained += [*bounds, *self._groupings.spans, *extremes(self.text)]
        explained += [self._span(marks[key]) for key in ("limit", "per") if key in marks]
        if not self._words.exclude_some:
            # What the model would leave out when nothing is to be left out, it takes for an aside.
            asides = {self._span(quote) for quote in marks.get("except", ())}
            quoted = [*(span for span in quoted if span not in asides), *self._introduced]
        return [*filters, *self._words.filters(quoted, excluded, explained)]

    def _is_quoted(self, mention: Mention, span: Span) -> bool:
        """The "in" of "in Bonn" is not the state of Indiana."""
        written = self.text[mention.start : mention.end]
        incidental = set(stems(written)) <= self._words.noise and written != mention.values[0]
        return overlap(mention.span, span) and not incidental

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


def _anchor(db: Db, dataset: Dataset, today: date) -> date:
    """In data that ended years ago, "im Januar" means its own last January."""
    latest = sa.select(sa.func.max(dataset.field(dataset.date).column)).select_from(dataset.source)
    newest: date | None = db.scalar(latest)
    return newest if newest and newest < today - timedelta(days=365) else today

"""What a report says, whatever its file format."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from markupsafe import Markup

from vieraugen.core.blocks import Table
from vieraugen.core.context import Context
from vieraugen.desks.claims import records
from vieraugen.desks.claims.dataset import claims_dataset
from vieraugen.desks.claims.fields import shown
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.services import charts
from vieraugen.services.query import Dataset, Query, Result, conditions, describe, run
from vieraugen.store.database import Db
from vieraugen.texts import Text, money, say, verbatim

_GROUPS, _MONTHS, _LARGEST, _LISTED = 25, 24, 10, 200
_MOST_PICKED = 10_000


@dataclass(frozen=True)
class Section:
    title: Text
    result: Result
    table: Table
    chart: Markup | None
    note: Text | None


@dataclass(frozen=True)
class Content:
    title: Text
    notes: list[Text]
    count: int
    figures: list[tuple[Text, Decimal | int]]
    sections: list[Section]

    @property
    def tiles(self) -> list[tuple[Text, Text]]:
        return [(name, _figure(value)) for name, value in self.figures]


class Scope:
    """The claims that a query selects. A limit counts too, as in "the five largest"."""

    def __init__(self, ctx: Context, db: Db, query: Query) -> None:
        self._db, self.query = db, query
        self.dataset: Dataset = claims_dataset(ctx, db)
        if query.limit and not query.per:
            listed = query.model_copy(update={"show": "list"})
            links = run(db, self.dataset, listed, _MOST_PICKED).links
            ids = [int(link.rpartition("/")[2]) for link in links]
            picked = sa.select(claims.c.id).where(claims.c.id.in_(ids)).subquery()
            source = claims.join(picked, picked.c.id == claims.c.id)
            self.dataset = replace(self.dataset, source=source)

    def ask(self, **form: object) -> Result:
        asked = {"filters": self.query.filters, "of": self.query.of} | form
        return run(self._db, self.dataset, Query.model_validate(asked))

    def claims(self, limit: int) -> Iterator[Claim]:
        """Newest first."""
        chosen = records.WHOLE.select_from(self.dataset.source).order_by(*records.NEWEST_FIRST)
        chosen = chosen.where(*conditions(self.dataset, self.query)).limit(limit)
        return (Claim(*row) for row in self._db.execute(chosen.execution_options(yield_per=1000)))


def compose(ctx: Context, scope: Scope) -> Content:
    query, dataset = scope.query, scope.dataset
    selection = describe(
        dataset, query if query.limit else Query(show="sum", filters=query.filters)
    )
    if query.limit and not query.per:
        selection = say("report.limited", selection=selection, limit=query.limit)
    total, average = scope.ask(show="sum"), scope.ask(show="average")
    further = [scope.ask(show="sum", of=name) for name in ("reserve", "paid") if name != query.of]
    figures: list[tuple[Text, Decimal | int]] = [(dataset.title, total.matched)]
    figures += [
        (r.columns[-1].label, v) for r in (total, average, *further) if (v := r.rows[0][-1])
    ]
    notes = [selection, say("report.made", at=ctx.now(), by=ctx.actor.name), dataset.note]
    return Content(
        title=say("report.title"),
        notes=[note for note in notes if note],
        count=total.matched,
        figures=figures,
        sections=list(_sections(ctx, scope, total.matched)),
    )


def _sections(ctx: Context, scope: Scope, count: int) -> Iterator[Section]:
    query = scope.query
    for per in dict.fromkeys(filter(None, (query.per, "status", "month", "assignee"))):
        show = query.show if per == query.per and query.show != "list" else "sum"
        if per in ("month", "year"):
            result = scope.ask(show=show, per=per, sort="newest", limit=_MONTHS)
            result = replace(result, rows=sorted(result.rows, key=lambda row: row[0] or ""))
        else:
            result = scope.ask(show=show, per=per, limit=_GROUPS)
        if per == query.per or len(result.rows) > 1:
            yield _grouped(ctx, result, upright=per in ("month", "year"))
    if count > _LARGEST and any(row[-1] for row in scope.ask(show="sum").rows):
        largest = scope.ask(sort="highest", limit=_LARGEST)
        yield Section(say("report.largest", count=_LARGEST), largest, _table(largest), None, None)
    listed = scope.ask(sort=query.sort, limit=_LISTED)
    yield Section(say("report.listed"), listed, _table(listed), None, _left_out(listed))


def _grouped(ctx: Context, result: Result, upright: bool) -> Section:
    unnamed = say("report.not_given")
    rows: list[tuple[Any, ...]] = [(unnamed if k is None else k, *rest) for k, *rest in result.rows]
    result = replace(result, rows=rows)
    # Where no claim has an amount, the number of claims is still worth a picture.
    drawn = -1 if any(row[-1] for row in rows) else 1
    title = say("report.by", what=result.columns[drawn].label, field=result.columns[0].label)
    bars = [
        charts.Bar(shown(row[0])(ctx.language), row[drawn] or 0, _figure(row[drawn])(ctx.language))
        for row in rows
    ]
    chart = (charts.columns if upright else charts.rows)(title(ctx.language), bars)
    return Section(title, result, _table(result), chart, _left_out(result))


def _table(result: Result) -> Table:
    filled = [i for i in range(len(result.columns)) if any(r[i] is not None for r in result.rows)]
    fields = [result.columns[index] for index in filled]
    return Table.of(
        (field.label for field in fields),
        ([shown(row[index]) for index in filled] for row in result.rows),
        (place for place, field in enumerate(fields) if field.kind in ("money", "number")),
    )


def _left_out(result: Result) -> Text | None:
    if not result.left_out:
        return None
    return say(
        "query.shown", shown=len(result.rows), of=_figure(len(result.rows) + result.left_out)
    )


def _figure(value: Decimal | float | None) -> Text:
    if isinstance(value, Decimal):
        return money(value)
    return verbatim(None if value is None else round(Decimal(str(value)), 2).normalize())

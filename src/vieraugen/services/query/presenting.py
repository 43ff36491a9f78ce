"""A result as the person sees it, always with the filter that was applied."""

from collections.abc import Sequence
from decimal import Decimal

from vieraugen.core.blocks import Block, Facts, Paragraph, Table
from vieraugen.services.query.dataset import Dataset, Field
from vieraugen.services.query.query import ANY_TEXT, Filter, Query, Result, typed
from vieraugen.texts import Text, join, money, say, verbatim


def present(dataset: Dataset, query: Query, result: Result) -> list[Block]:
    blocks: list[Block]
    if not result.matched:
        blocks = [Paragraph(say("query.nothing", rows=dataset.title))]
    elif query.show == "list" or query.per:
        facts = [(f.label, _cell(dataset, f, v)) for f, v in result.details if v not in (None, "")]
        blocks = [_table(dataset, result), *([Facts.of(*facts)] if facts else [])]
    else:
        total = result.columns[-1]
        key = "query.counted" if query.show == "count" else "query.totalled"
        value = _cell(dataset, total, result.rows[0][-1])
        count = Decimal(result.matched)
        blocks = [
            Paragraph(say(key, total=total.label, value=value, count=count, rows=dataset.title))
        ]
    notes = [describe(dataset, query)]
    if result.left_out:
        shown = len(result.rows)
        notes.append(say("query.shown", shown=shown, of=Decimal(shown + result.left_out)))
    return [*blocks, Paragraph(join([*notes, *filter(None, [dataset.note])], " · "), "quiet")]


def describe(dataset: Dataset, query: Query) -> Text:
    filters = [_described(dataset, filter_) for filter_ in query.filters]
    parts = [say("query.filter", filters=join(filters, "; ") if filters else say("query.none"))]
    if not query.per and (query.show == "list" or query.limit):
        by = dataset.field(query.of or dataset.amount).label
        parts.append(say(f"query.sort.{query.sort or 'newest'}", field=by))
    return join(parts, " · ")


def _described(dataset: Dataset, filter_: Filter) -> Text:
    if filter_.field == ANY_TEXT:
        return say(
            f"query.test.{filter_.test}", field=say("query.text"), value=_any(filter_.values)
        )
    field = dataset.field(filter_.field)
    values = [_cell(dataset, field, typed(field, value)) for value in filter_.values]
    return say(f"query.test.{filter_.test}", field=field.label, value=_any(values))


def _any(values: Sequence[object]) -> Text:
    return join(values, " / ")


def _table(dataset: Dataset, result: Result) -> Table:
    # An empty column, such as the claimant in an anonymous export, only distracts.
    filled = [
        index
        for index, field in enumerate(result.columns)
        if index == 0 or field.choices or any(row[index] is not None for row in result.rows)
    ]
    fields = [result.columns[index] for index in filled]
    return Table.of(
        (field.label for field in fields),
        ([_cell(dataset, result.columns[i], row[i]) for i in filled] for row in result.rows),
        (place for place, field in enumerate(fields) if field.kind in ("money", "number")),
        result.links,
    )


def _cell(dataset: Dataset, field: Field, value: object) -> Text:
    if field.kind == "money" and isinstance(value, Decimal):
        return money(value, dataset.currency)
    if field.kind == "number" and value is not None:
        number = round(Decimal(str(value)), 2).normalize()
        # No thousands separator in what may be a year or a postcode.
        return verbatim(int(number) if number == int(number) else number)
    return dict(field.shown).get(str(value)) or verbatim(value)

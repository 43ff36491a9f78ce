"""A query as a typed record, and its translation into SQL with bound values."""

import operator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal

import pydantic
import sqlalchemy as sa

from vieraugen.core.records import Record
from vieraugen.errors import BadInput
from vieraugen.services.query.dataset import Dataset, Field
from vieraugen.store.columns import LARGEST_ID
from vieraugen.store.database import Db
from vieraugen.texts import say

MOST_ROWS = 200
DEFAULT_ROWS = 20
ANY_TEXT = "text"
Show = Literal["list", "count", "sum", "average"]
Sort = Literal["newest", "oldest", "highest", "lowest"]
Test = Literal["is", "is_not", "contains", "lacks", "over", "at_least", "under", "at_most"]
_COMPARISONS = {
    "over": operator.gt,
    "at_least": operator.ge,
    "under": operator.lt,
    "at_most": operator.le,
}
_CALENDAR = {"month": len("2027-01"), "year": len("2027")}


class Filter(Record):
    """Several values mean any of them. Numbers are written as `1234.50`, dates in ISO form.

    The field `text` stands for all of a row's text.
    """

    field: str
    test: Test
    values: Annotated[tuple[str, ...], pydantic.Field(min_length=1, max_length=100)]


class Query(Record):
    """`of` is the field that is summed or sorted by. `per` is a field, `month` or `year`."""

    show: Show = "list"
    of: str | None = None
    per: str | None = None
    filters: Annotated[tuple[Filter, ...], pydantic.Field(max_length=20)] = ()
    sort: Sort | None = None
    limit: Annotated[int, pydantic.Field(ge=1, le=LARGEST_ID)] | None = None


@dataclass(frozen=True)
class Result:
    """`matched` counts all rows that pass the filters, and `left_out` what a limit cut off."""

    columns: tuple[Field, ...]
    rows: list[tuple[Any, ...]]
    matched: int
    left_out: int = 0
    links: tuple[str, ...] = ()
    details: tuple[tuple[Field, Any], ...] = ()


def conditions(dataset: Dataset, query: Query) -> list[sa.ColumnElement[bool]]:
    return [_condition(dataset, filter_) for filter_ in query.filters]


def containing(word: str) -> Filter:
    return Filter(field=ANY_TEXT, test="contains", values=(word,))


def has_rows(db: Db, dataset: Dataset, filter_: Filter) -> bool:
    any_row = sa.select(sa.literal(1)).select_from(dataset.source).limit(1)
    return bool(db.scalar(any_row.where(_condition(dataset, filter_))))


def run(db: Db, dataset: Dataset, query: Query, most: int = MOST_ROWS) -> Result:
    where, measured = conditions(dataset, query), dataset.field(query.of or dataset.amount)
    if measured.kind not in ("money", "number"):
        raise BadInput("query.not_a_number", field=measured.label)
    if query.per:
        return _grouped(db, dataset, query, measured, min(query.limit or most, most))
    if query.show != "list" and not query.limit:
        totals = _totals(query.show, measured, measured.column)
        select = sa.select(*(total.column for total in totals)).select_from(dataset.source)
        row = db.execute(select.where(*where)).one()
        return Result(totals, [tuple(row)], row[0])

    order = {
        "newest": dataset.newest,
        "oldest": dataset.oldest,
        "highest": [measured.column.desc().nulls_last(), *dataset.newest],
        "lowest": [measured.column.asc().nulls_last(), *dataset.newest],
    }[query.sort or "newest"]
    ordered = sa.select().select_from(dataset.source).where(*where).order_by(*order)
    if query.show != "list":  # as in "the sum of the five largest"
        chosen = ordered.add_columns(measured.column.label("value")).limit(query.limit).subquery()
        totals = _totals(query.show, measured, chosen.c.value)
        row = db.execute(sa.select(*(t.column for t in totals)).select_from(chosen)).one()
        return Result(totals, [tuple(row)], row[0])

    filtered = [f.field for f in query.filters if f.field != ANY_TEXT]
    listed = dict.fromkeys([*dataset.listed, measured.name, *filtered])
    columns = tuple(map(dataset.field, listed))
    listing = ordered.add_columns(*(field.column.label(None) for field in columns), dataset.link)
    rows = db.execute(listing.limit(min(query.limit or DEFAULT_ROWS, most))).all()
    matched = db.scalar(sa.select(sa.func.count()).select_from(dataset.source).where(*where)) or 0
    links = tuple(row[-1] for row in rows)
    result = Result(columns, [tuple(row[:-1]) for row in rows], matched, matched - len(rows), links)
    further = [dataset.field(name) for name in dataset.details if name not in listed]
    if len(rows) != 1 or not further:
        return result
    values = db.execute(
        ordered.add_columns(*(f.column.label(None) for f in further)).limit(1)
    ).one()
    return replace(result, details=tuple(zip(further, values, strict=True)))


def _totals(show: Show, measured: Field, values: sa.ColumnElement[Any]) -> tuple[Field, ...]:
    count = Field("count", say("query.count"), "number", sa.func.count())
    if show == "count":
        return (count,)
    kind = "average" if show == "average" else "sum"
    total = sa.func.avg(values) if kind == "average" else sa.func.coalesce(sa.func.sum(values), 0)
    title = say(f"query.{kind}", field=measured.label)
    return count, Field(kind, title, measured.kind, sa.type_coerce(total, measured.column.type))


def _grouped(db: Db, dataset: Dataset, query: Query, measured: Field, limit: int) -> Result:
    per = query.per or ""
    if per in _CALENDAR:
        day = sa.cast(dataset.field(dataset.date).column, sa.String)
        key = Field(per, say(f"query.{per}"), "text", sa.func.substr(day, 1, _CALENDAR[per]))
    else:
        key = dataset.field(per)
    totals = _totals(query.show, measured, measured.column)
    group, size = key.column.label("grouped_by"), totals[-1].column
    by_time = query.sort in ("newest", "oldest") or (per in _CALENDAR and not query.sort)
    if by_time:
        order = [group.desc() if query.sort == "newest" else group.asc()]
    else:
        order = [size.asc() if query.sort == "lowest" else size.desc(), group.asc()]
    overall = sa.func.sum(sa.func.count()).over(), sa.func.count().over()
    select = (
        sa.select(group, *(total.column for total in totals), *overall)
        .select_from(dataset.source)
        .where(*conditions(dataset, query))
        .group_by(sa.literal_column("grouped_by"))
        .order_by(*(part.nulls_last() for part in order))
    )
    rows = db.execute(select.limit(limit)).all()
    matched, groups = rows[0][-2:] if rows else (0, 0)
    return Result((key, *totals), [tuple(r[:-2]) for r in rows], int(matched), groups - len(rows))


def _condition(dataset: Dataset, filter_: Filter) -> sa.ColumnElement[bool]:
    if filter_.test in ("contains", "lacks"):
        whole = filter_.field == ANY_TEXT
        if not whole and dataset.field(filter_.field).kind != "text":
            raise BadInput("query.not_text", field=dataset.field(filter_.field).label)
        text = dataset.searched if whole else sa.func.lower(dataset.field(filter_.field).column)
        spellings = {s for value in filter_.values for s in (value.lower(), value.casefold())}
        found = sa.or_(*(text.contains(s, autoescape=True) for s in sorted(spellings)))
        return found if filter_.test == "contains" else text.is_(None) | ~found
    field = dataset.field(filter_.field)
    values = [typed(field, value) for value in filter_.values]
    if filter_.test == "is":
        return field.column.in_(values)
    if filter_.test == "is_not":
        # A row with no status is not rejected either.
        return field.column.is_(None) | field.column.not_in(values)
    compared: sa.ColumnElement[bool] = _COMPARISONS[filter_.test](field.column, values[0])
    return compared


def typed(field: Field, value: str) -> Any:
    try:
        if field.kind in ("money", "number") and not abs(Decimal(value)) < 10**15:
            raise ValueError
        if field.kind == "date":
            day = date.fromisoformat(value)
            # Dates of imported columns are ISO text inside JSON.
            return day if isinstance(field.column.type, sa.Date) else day.isoformat()
        return {"text": str, "money": Decimal, "number": float}[field.kind](value)
    except (ValueError, ArithmeticError):
        raise BadInput("query.bad_value", value=value, field=field.label) from None

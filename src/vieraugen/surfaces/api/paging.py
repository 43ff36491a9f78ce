"""Pages of a list. A cursor holds the place in the order, so new rows shift no later page."""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from types import GenericAlias
from typing import Annotated, Any, Generic, TypeVar

import sqlalchemy as sa
from pydantic import AwareDatetime, Field, TypeAdapter
from pydantic_core import to_json

from vieraugen.store.columns import Moment
from vieraugen.store.database import Db
from vieraugen.surfaces.api.arguments import Arguments, BadArguments, Fault, Id, require_storable
from vieraugen.texts import say

T = TypeVar("T")
U = TypeVar("U")
Condition = sa.ColumnElement[bool]
LARGEST_PAGE = 500
_EVER = Field(ge=datetime.min.replace(tzinfo=UTC), le=datetime.max.replace(tzinfo=UTC))
_KINDS: dict[type, Any] = {
    sa.Integer: Id,
    sa.String: str,
    sa.Date: date,
    Moment: Annotated[AwareDatetime, _EVER],
}


class Paging(Arguments):
    limit: Annotated[int, Field(ge=1, le=LARGEST_PAGE)] = 50
    cursor: Annotated[str, Field(max_length=4000)] = ""
    """The `next_cursor` of the page before."""


@dataclass(frozen=True)
class Page(Generic[T]):
    """`next_cursor` is null on the last page."""

    items: list[T]
    next_cursor: str | None

    def each(self, change: Callable[[T], U]) -> "Page[U]":
        return Page([change(item) for item in self.items], self.next_cursor)


class Order:
    """Columns of one table, the last of them its id. Rows that lack the first come at the end."""

    def __init__(self, *columns: sa.Column[Any], descending: bool = True) -> None:
        self._columns, self._descending = columns, descending

    def page(
        self, db: Db, asked: Paging, load: Callable[[Condition], Iterable[T]], *wanted: Condition
    ) -> Page[T]:
        """`load` gives the rows that meet a condition, in this same order."""
        direction = sa.desc if self._descending else sa.asc
        query = sa.select(*self._columns).where(*wanted).order_by(*map(direction, self._columns))
        keys: list[Sequence[Any]] = []
        for stretch in self._stretches(self._read(asked.cursor) if asked.cursor else None):
            if len(keys) <= asked.limit:
                keys += db.execute(query.where(stretch).limit(asked.limit + 1 - len(keys))).all()
        shown = keys[: asked.limit]
        items = list(load(self._columns[-1].in_([key[-1] for key in shown])))
        return Page(items, _cursor(shown[-1]) if len(keys) > asked.limit else None)

    def _stretches(self, last: Sequence[Any] | None) -> list[Condition]:
        """What is left of the list, in parts that an index serves on either database."""
        first = self._columns[0]
        lacking: list[Condition] = [first.is_(None)] if first.nullable else []
        if last is None:
            return [first.is_not(None), *lacking]
        if last[0] is None:
            return [first.is_(None) & self._beyond(last, start=1)]
        return [self._beyond(last, start=0), *lacking]

    def _beyond(self, last: Sequence[Any], start: int) -> Condition:
        pairs = list(zip(self._columns, last, strict=True))[start:]
        row = sa.tuple_(*(column for column, _ in pairs))
        place = sa.tuple_(*(sa.literal(value, column.type) for column, value in pairs))
        return row < place if self._descending else row > place

    def _read(self, cursor: str) -> Sequence[Any]:
        try:
            place = self._places.validate_json(base64.urlsafe_b64decode(f"{cursor}=="))
            require_storable(place)
        except ValueError:
            raise BadArguments([Fault("cursor", say("api.bad_cursor"))]) from None
        return place

    @cached_property
    def _places(self) -> TypeAdapter[tuple[Any, ...]]:
        kinds = (
            _KINDS[type(column.type)] | None if column.nullable else _KINDS[type(column.type)]
            for column in self._columns
        )
        place: Any = GenericAlias(tuple, tuple(kinds))
        return TypeAdapter(place)


def _cursor(key: Sequence[Any]) -> str:
    return base64.urlsafe_b64encode(to_json(tuple(key))).decode().rstrip("=")

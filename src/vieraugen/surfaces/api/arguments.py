"""What a program sends, checked before any desk sees it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, WithJsonSchema

from vieraugen.core.records import Line, R, Record, cause_of
from vieraugen.errors import BadInput
from vieraugen.services import tables
from vieraugen.store.columns import LARGEST_ID
from vieraugen.texts import Text, join, say

DEEPEST_NESTING = 20
_MOST_FAULTS = 10
# PostgreSQL stores no NUL, and UTF-8 has no lone surrogates.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Revision = Annotated[
    Id, Field(strict=True, description="The revision that you have seen. A later one is refused.")
]


class Arguments(Record, use_attribute_docstrings=True):
    pass


class ById(Arguments):
    id: Id


class Uploaded(Arguments):
    file: Annotated[tables.Upload, WithJsonSchema({"type": "string", "format": "binary"})]


class UploadedTable(Uploaded):
    map: tuple[Line, ...] = ()
    """`FIELD=COLUMN`, where a column's title does not say which field it holds."""

    @property
    def columns(self) -> dict[str, str]:
        return tables.parse_map(self.map)


class UploadedFigures(UploadedTable):
    decimal: Literal["point", "comma"] | None = None
    """Needed only if the file's numbers can be read in two ways."""
    dates: Literal["day-first", "month-first"] | None = None
    """Needed only if the file's dates can be read in two ways."""

    @property
    def conventions(self) -> tables.Conventions:
        return tables.Conventions(self.decimal, self.dates)


@dataclass(frozen=True)
class Fault:
    """`field` is a path such as `lines.0.quantity`."""

    field: str
    cause: Text

    @classmethod
    def at(cls, place: Sequence[object], cause: Text) -> "Fault":
        return cls(_UNSTORABLE.sub("?", ".".join(map(str, place))[:200]), cause)


class BadArguments(BadInput):
    def __init__(self, faults: Sequence[Fault]) -> None:
        self.faults = faults[:_MOST_FAULTS]
        lines = (join(filter(None, [fault.field, fault.cause]), ": ") for fault in self.faults)
        super().__init__(join(lines, "\n"))


def checked(kind: type[R], values: Mapping[str, Any]) -> R:
    """Unlike `records.parse`, this names fields as programs write them, not by their labels."""
    require_storable(values)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise BadArguments([Fault.at(f["loc"], cause_of(f)) for f in error.errors()]) from None


def require_storable(values: object) -> None:
    if fault := next(_unstorable(values, ()), None):
        raise BadArguments([fault])


def _unstorable(value: object, place: tuple[object, ...]) -> Iterator[Fault]:
    if len(place) > DEEPEST_NESTING:
        yield Fault.at(place[:1], say("api.too_deep", most=DEEPEST_NESTING))
    elif isinstance(value, str) and _UNSTORABLE.search(value):
        yield Fault.at(place, say("api.bad_character"))
    elif isinstance(value, int | float) and not abs(value) < 2**63:
        yield Fault.at(place, say("api.bad_number"))
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _unstorable(key, place)
            yield from _unstorable(inner, (*place, key))
    elif isinstance(value, list | tuple):
        for index, inner in enumerate(value):
            yield from _unstorable(inner, (*place, index))

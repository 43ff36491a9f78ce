"""What a desk lets people ask about: rows, their fields, and the words for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from vieraugen.errors import BadInput
from vieraugen.texts import Text

Kind = Literal["text", "money", "number", "date"]


@dataclass(frozen=True)
class Choice:
    """Words that stand for one or more stored values, as "offen" does for two statuses.

    `opposite` is what their negation means, if not all the rest: unpaid is not cancelled.
    """

    values: tuple[str, ...]
    words: tuple[str, ...]
    opposite: tuple[str, ...] = ()


@dataclass(frozen=True)
class Field:
    """`words` name the field in a request, beside its name and label; endings do not matter.

    `choices` are what people call a text field's values. `known` are values that it holds, which
    are recognised as written. `shown` gives a stored value's label. An `identifier` is looked up
    by its index before any text is searched.
    """

    name: str
    label: Text
    kind: Kind
    column: sa.ColumnElement[Any]
    words: Sequence[str] = ()
    choices: Sequence[Choice] = ()
    known: Sequence[str] = ()
    shown: Sequence[tuple[str, Text]] = ()
    identifier: bool = False


@dataclass(frozen=True)
class Dataset:
    """`title` names the rows in the plural. `words` are what requests call them.

    `date` and `amount` are the fields that a request means if it names none, and `listed` those
    that a list shows. `newest` and `oldest` are complete orders. `searched` is lower-case text in
    which other words are looked for, `link` a row's page, and `note` is said under every answer.
    Under a list of one row, its `details` are shown too. `one` are words for a single row.
    Rows that we have `received` are found by whom they are from. For a word that no row has, its
    `synonyms` are searched for.
    """

    title: Text
    words: Sequence[str]
    source: sa.FromClause
    fields: Sequence[Field]
    date: str
    amount: str
    listed: Sequence[str]
    newest: Sequence[sa.ColumnElement[Any]]
    oldest: Sequence[sa.ColumnElement[Any]]
    searched: sa.ColumnElement[str]
    link: sa.ColumnElement[str]
    currency: str | None = None
    note: Text | None = None
    details: Sequence[str] = ()
    one: Sequence[str] = ()
    received: bool = False
    synonyms: Sequence[Sequence[str]] = ()

    def field(self, name: str) -> Field:
        for field in self.fields:
            if field.name == name:
                return field
        raise BadInput("query.no_field", name=name, known=", ".join(f.name for f in self.fields))

"""A person whose data is asked for, and how they are recognised in stored text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from vieraugen.store.database import Db

GAP = "[…]"
_SPELLINGS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}
_SHORTEST_DETAIL = 4


@dataclass(frozen=True)
class Person:
    """A record concerns the person if it has one of the `names` or `addresses`.

    `details`, such as a street or a surname, are shared with other people. They find nothing, and
    are only struck from records that were found otherwise.
    """

    names: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    details: tuple[str, ...] = ()

    def named_in(self, value: object) -> bool:
        return any(self._identifying.search(text) for text in _texts(value))

    def passages(self, value: object, around: int = 80) -> Iterator[str]:
        for text in _texts(value):
            for found in self._identifying.finditer(text):
                yield text[max(found.start() - around, 0) : found.end() + around]

    def struck_from(self, value: Any) -> Any:
        """A text, or any JSON value, with a gap wherever it told of the person."""
        match value:
            case str():
                return self._telling.sub(GAP, unicodedata.normalize("NFC", value))
            case Mapping():
                return {key: self.struck_from(item) for key, item in value.items()}
            case list():
                return [self.struck_from(item) for item in value]
        return value

    def perhaps_in(self, *columns: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
        """A coarse test that the database can run. `named_in` has the last word."""
        texts = (sa.cast(column, sa.Text) for column in columns)
        return sa.or_(sa.false(), *(t.ilike(anchor) for t in texts for anchor in self._anchors))

    def keys(self, db: Db, key: sa.ColumnElement[Any], *columns: sa.ColumnElement[Any]) -> set[Any]:
        """The `key` of each row that names the person in one of the columns."""
        query = sa.select(key, *columns).where(self.perhaps_in(*columns))
        rows = db.execute(query.execution_options(yield_per=100))
        return {row[0] for row in rows if self.named_in(list(row[1:]))}

    def strike(self, db: Db, key: sa.Column[Any], keys: Iterable[object], *names: str) -> None:
        """Strikes the person from these columns of these rows of the key's table."""
        for each in keys:
            row = db.execute(sa.select(*key.table.c[names]).where(key == each)).one()
            struck = {name: self.struck_from(v) for name, v in row._mapping.items() if v}
            if struck:
                db.execute(key.table.update().where(key == each).values(struck))

    @cached_property
    def _identifying(self) -> re.Pattern[str]:
        return _any_of(self._patterns())

    @cached_property
    def _telling(self) -> re.Pattern[str]:
        surnames = (words_of(name)[-1] for name in self.names)
        details = {d for d in (*self.details, *surnames) if len(d) >= _SHORTEST_DETAIL}
        loose = (rf"(?<!\w){_spelled(d)}(?!\w)" for d in sorted(details, key=len, reverse=True))
        return _any_of([*self._patterns(), *loose])

    def _patterns(self) -> Iterator[str]:
        for address in self.addresses:
            yield rf"(?<![\w.+-]){re.escape(address)}(?![\w-]|\.\w)"
        for name in self.names:
            words = [_spelled(word) for word in words_of(name)]
            # Also as in lists and file names: "Muster, Erika" and "erika_muster.pdf".
            for order in (words, [words[-1], *words[:-1]]):
                yield r"(?<![^\W_])(?<!\w-)" + r"[\s,._]+".join(order) + r"(?![^\W_]|-[^\W\d_])"

    @cached_property
    def _anchors(self) -> set[str]:
        """For each name or address, a run of ASCII that every spelling of it contains."""
        return {f"%{_anchor(term)}%" for term in (*self.names, *self.addresses)}


def words_of(name: str) -> list[str]:
    """`Muster, Erika` is read as `Erika Muster`."""
    last, _, first = unicodedata.normalize("NFC", name).partition(",")
    return re.findall(r"[^\s,._]+", f"{first} {last}")


def _anchor(term: str) -> str:
    parts = re.split(r"ae|oe|ue|ss|[^a-z0-9]", unicodedata.normalize("NFC", term).lower())
    return max(reversed(parts), key=len)


def _spelled(word: str) -> str:
    """Müller is also Mueller."""
    pattern = re.escape(word.lower().translate(str.maketrans(_SPELLINGS)))
    for letter, spelled in _SPELLINGS.items():
        pattern = pattern.replace(spelled, f"(?:{letter}|{spelled})")
    return pattern


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield unicodedata.normalize("NFC", value)
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)

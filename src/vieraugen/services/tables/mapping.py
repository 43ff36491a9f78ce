"""Which column holds which field. A known name is taken; a similar one is only suggested."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from vieraugen.errors import BadInput
from vieraugen.services.tables import values

Kind = Literal["text", "amount", "number", "date", "moment"]
_UNIT = re.compile(r"\s*(?:[(\[]\s*(?:in )?(?:€|eur|euro)\s*[)\]]|[ _](?:in )?(?:€|eur|euro))$")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_SIMILAR_ENOUGH = 80


@dataclass(frozen=True)
class Field:
    """`aliases` are other names for the column, best first; `hints` only lead to a suggestion.

    An amount is a number with at most two decimals, a moment a date with an optional time.
    """

    name: str
    kind: Kind = "text"
    aliases: tuple[str, ...] = ()
    required: bool = False
    hints: tuple[str, ...] = ()

    @property
    def keys(self) -> list[str]:
        return [key(name) for name in (self.name, *self.aliases)]


def key(name: str) -> str:
    """A column's name without what people vary: case, spaces, punctuation, umlauts, "(EUR)"."""
    plain = _UNIT.sub("", unicodedata.normalize("NFKC", name).casefold().strip())
    return re.sub(r"[\W_]", "", plain.translate(_UMLAUTS))


def parse_map(options: Iterable[str]) -> dict[str, str]:
    """Reads `--map FIELD=COLUMN` options. `FIELD=` says that no column holds the field."""
    chosen: dict[str, str] = {}
    for option in options:
        name, equals, column = (part.strip() for part in option.partition("="))
        if not equals or chosen.setdefault(name, column) != column:
            raise BadInput("table.bad_map", option=option)
    return chosen


def match(
    columns: Sequence[str], fields: Sequence[Field], chosen: Mapping[str, str]
) -> dict[str, str]:
    """The column of each field that has one: as chosen, or else by a known name."""
    names = [field.name for field in fields]
    if unknown := [name for name in chosen if name not in names]:
        raise BadInput("table.unknown_field", field=unknown[0], known=", ".join(names))
    by_key = {key(column): column for column in reversed(columns)}
    mapping = {}
    for name, column in chosen.items():
        if column in columns:
            mapping[name] = column
        elif column and key(column) in by_key:
            mapping[name] = by_key[key(column)]
        elif column:
            raise BadInput("table.unknown_column", column=column, columns=", ".join(columns))
    for field in fields:
        if field.name in chosen:
            continue
        known = (by_key[k] for k in field.keys if k in by_key)
        # A column named exactly like the field fills it, even if it was chosen for another too.
        free = (c for c in known if c not in mapping.values() or key(c) == key(field.name))
        if found := next(free, None):
            mapping[field.name] = found
    return mapping


def suggest(
    sample: Mapping[str, Sequence[str]], fields: Sequence[Field], mapping: Mapping[str, str]
) -> dict[str, str]:
    """For fields without a column, the free one whose name comes closest and whose cells fit."""
    free = [column for column in sample if column not in mapping.values()]
    ranked = sorted(
        (-_similarity(field, column), position, field.name, column)
        for field in fields
        if field.name not in mapping
        for position, column in enumerate(free)
    )
    suggestions: dict[str, str] = {}
    kinds = {field.name: field.kind for field in fields}
    for score, _, name, column in ranked:
        taken = name in suggestions or column in suggestions.values()
        if -score >= _SIMILAR_ENOUGH and not taken and _fits(kinds[name], sample[column]):
            suggestions[name] = column
    return suggestions


def no_column(field: str, columns: Sequence[str], suggestion: str | None) -> BadInput:
    option = f"{field}={suggestion or 'COLUMN'}"
    quoted = f'"{option}"' if re.search(r"[^\w=.-]", option) else option
    return BadInput("table.no_column", field=field, columns=", ".join(columns), option=quoted)


def _fits(kind: Kind, cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell.casefold() not in values.MISSING]
    readable = values.is_date if kind in ("date", "moment") else values.is_number
    return kind == "text" or 2 * sum(map(readable, given)) >= len(given)


def _similarity(field: Field, column: str) -> float:
    from rapidfuzz import fuzz

    name = key(column)
    hinted = (90 - rank / 10 for rank, hint in enumerate(field.hints) if key(hint) in name)
    return max([*(fuzz.ratio(name, known) for known in field.keys), *hinted])

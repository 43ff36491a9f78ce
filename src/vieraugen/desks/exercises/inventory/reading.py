"""An asset list from CSV or Excel."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from vieraugen.core.records import field_label, parse
from vieraugen.desks.exercises.estate import Asset
from vieraugen.desks.exercises.inventory import words
from vieraugen.errors import BadInput
from vieraugen.services.tables import Row, Table, read
from vieraugen.services.tables.files import Source
from vieraugen.services.tables.values import MISSING
from vieraugen.texts import Text, join, say

MOST_ASSETS = 50_000
_SEPARATORS = re.compile(r"\s*[;,|\n]\s*")
_MOST_NAMED = 8


@dataclass(frozen=True)
class Reading:
    """`notes` says what was left out or assumed: show it."""

    assets: list[Asset]
    notes: list[Text]


def read_assets(
    source: Source,
    chosen: Mapping[str, str] | None = None,
    sheet: str | None = None,
    known: Iterable[Asset] = (),
) -> Reading:
    """Rows may link to `known` assets, and a known asset keeps what the file has no column for."""
    table = read(source, words.fields(), chosen, sheet=sheet)
    if "id" not in table.mapping:
        table.require("name")
    rows = list(islice(table.rows(), MOST_ASSETS + 1))
    if len(rows) > MOST_ASSETS:
        raise BadInput("inventory.too_many", file=source.name, limit=Decimal(MOST_ASSETS))
    reading = _Reader(table, rows, known).read()
    if not reading.assets:
        raise BadInput("inventory.no_rows", file=source.name)
    return reading


def _cell(row: Row, field: str) -> str:
    text = " ".join((row.values.get(field) or "").split())
    return "" if text.casefold() in MISSING else text


class _Reader:
    def __init__(self, table: Table, rows: Sequence[Row], known: Iterable[Asset]) -> None:
        self._table, self._rows = table, rows
        self._known = {asset.id: asset for asset in known}
        self._remarks: dict[str, dict[str, None]] = defaultdict(dict)
        self._ids = self._identify()
        self._retired = {
            id
            for row, id in zip(rows, self._ids, strict=True)
            if words.meaning("status", _cell(row, "status"))
        }
        # A link may use an id or a name. Later entries win: the file's own, and ids over names.
        self._targets = {id.casefold(): {id} for id in self._known}
        for field in ("name", "id"):
            named = defaultdict(set)
            for row, id in zip(rows, self._ids, strict=True):
                named[_cell(row, field).casefold()].add(id)
            self._targets |= named
        self._targets |= {id.casefold(): {id} for id in self._ids}

    def read(self) -> Reading:
        assets = []
        for row, id in zip(self._rows, self._ids, strict=True):
            if id in self._retired:
                self._remarks["retired"][id] = None
            else:
                assets.append(self._asset(row, id))
        notes = list(self._table.notes)
        wanted = ("kind", "criticality", "functions", "depends_on")
        if absent := [field_label(name) for name in wanted if name not in self._table.mapping]:
            notes.append(say("inventory.note.absent", fields=join(absent)))
        if self._table.unmapped:
            self._remarks["unused"] = dict.fromkeys(self._table.unmapped)
        for topic, values in self._remarks.items():
            named = [*islice(values, _MOST_NAMED), *(["…"] if len(values) > _MOST_NAMED else [])]
            notes.append(say(f"inventory.note.{topic}", count=len(values), values=join(named)))
        return Reading(assets, notes)

    def _identify(self) -> list[str]:
        """Injects need names that people know. A bare row number, as NetBox's id is, is none."""
        names = Counter(_cell(row, "name").casefold() for row in self._rows)
        first_row: dict[str, int] = {}
        ids = []
        for row in self._rows:
            id, name = _cell(row, "id"), _cell(row, "name")
            column = "id" if "id" in self._table.mapping else "name"
            if not (id or name):
                raise self._table.error(row.number, column, say("inventory.nameless"))
            if id.isdecimal() and "name" in self._table.mapping:
                unique = name and names[name.casefold()] == 1
                id = name if unique else f"{name or _cell(row, 'kind') or 'Asset'}-{id}"
                if not unique:
                    self._remarks["numbered"][id] = None
            id = id or name
            if (first := first_row.setdefault(id.casefold(), row.number)) != row.number:
                cause = say("inventory.doubled", asset=id, row=first)
                raise self._table.error(row.number, column, cause)
            ids.append(id)
        return ids

    def _asset(self, row: Row, id: str) -> Asset:
        known = self._known.get(id)
        values: dict[str, object] = known.model_dump() if known else {"id": id}
        for field in self._table.mapping.keys() - {"id", "status"}:
            value = self._value(row, field)
            if value is not None:
                values[field] = value
        try:
            return parse(Asset, values)
        except BadInput as error:
            place = {"file": self._table.sheet.file, "row": row.number}
            raise BadInput("inventory.bad_row", **place, cause=error.text) from None

    def _value(self, row: Row, field: str) -> object:
        """None leaves the field as it is."""
        cell = _cell(row, field)
        match field:
            case "kind":
                if cell and not words.kind_of(cell):
                    self._remarks["kinds"][cell] = None
                return words.kind_of(cell)
            case "criticality":
                return self._criticality(row, cell) if cell else None
            case "exposed" | "personal_data":
                if cell and not words.meaning("answers", cell):
                    raise self._table.error(row.number, field, say("inventory.yes_no", value=cell))
                return words.meaning("answers", cell) == "yes"
            case "functions":
                return _listed(row, field)
            case "depends_on" | "redundant_with":
                return self._links(row, field)
            case _:
                return cell

    def _criticality(self, row: Row, cell: str) -> str | None:
        if level := words.meaning("criticality", cell):
            return level
        if any(map(str.isdigit, cell)):
            # Some firms count up from the most critical, others down.
            self._remarks["scale"][cell] = None
            return None
        if answer := words.meaning("answers", cell):
            return "critical" if answer == "yes" else "medium"
        raise self._table.error(row.number, "criticality", say("inventory.criticality", value=cell))

    def _links(self, row: Row, field: str) -> list[str]:
        whole = _cell(row, field)
        if whole.casefold() not in self._targets and words.meaning("answers", whole):
            self._remarks["partnerless"][self._table.mapping[field]] = None
            return []
        links: list[str] = []
        for name in [whole] if whole and whole.casefold() in self._targets else _listed(row, field):
            found = self._targets.get(name.casefold(), set())
            if len(found) != 1:
                cause = say("inventory.ambiguous" if found else "inventory.unknown", asset=name)
                raise self._table.error(row.number, field, cause)
            links += found - self._retired
        return links


def _listed(row: Row, field: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _SEPARATORS.split(row.values[field] or ""))
    return [part for part in dict.fromkeys(parts) if part.casefold() not in MISSING]

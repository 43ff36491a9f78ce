"""The second half of an import: which staged row is which claim, and what changes.

A row is matched by its claim number. Where the number is missing or not unique, only an identical
row of an earlier import matches. A field that a person has changed here is never overwritten.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from vieraugen.desks.claims import records
from vieraugen.desks.claims.imports.staging import Columns, Staged
from vieraugen.desks.claims.records import claims
from vieraugen.store.columns import Cents
from vieraugen.store.database import Db


@dataclass
class Update:
    """`values` is the whole claim afterwards, and `changed` holds each field before and after."""

    values: dict[str, Any]
    changed: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)


@dataclass
class Merge:
    """One batch's effect. `confirmed` are ids of claims that stay exactly as they are."""

    new: Columns
    updates: list[Update] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)


class Matcher:
    """`taken_over` counts the matched claims by the import that covered them before."""

    def __init__(self, db: Db, staged: Staged) -> None:
        self._db, self._repeated = db, staged.repeated_numbers
        self._last_id = records.last_id(db)
        self._earlier = claims.c.id <= self._last_id
        self.taken_over: Counter[int | None] = Counter()
        self.unmatched = 0
        self._existing: dict[str, bool] = {}

    def merge(self, batch: Columns) -> Merge:
        ids = self._match(batch) if self._last_id else {}
        if not ids:
            return Merge(batch)
        fresh = [index for index in range(len(batch["extra"])) if index not in ids]
        merge = Merge({name: [cells[i] for i in fresh] for name, cells in batch.items()})
        same = self._same_already(batch, ids)
        merge.confirmed += same
        differing = {index: claim_id for index, claim_id in ids.items() if claim_id not in same}
        existing = self._load(list(differing.values()))
        for index, claim_id in differing.items():
            before = existing[claim_id]
            update = _three_way(before, {name: cells[index] for name, cells in batch.items()})
            if update.values == before:
                merge.confirmed.append(claim_id)
            else:
                merge.updates.append(update)
        return merge

    def _same_already(self, batch: Columns, ids: dict[int, int]) -> set[int]:
        """Most of tomorrow's export is today's. One comparison a row sets those claims aside."""
        names = [name for name in batch if name != "claim_number"]
        rows = list(zip(*(batch[name] for name in names), strict=True))
        theirs = {claim_id: rows[index] for index, claim_id in ids.items()}
        untouched = claims.c.overridden.is_(None)
        query = sa.select(claims.c.id, claims.c.import_id, untouched, *map(_as_stored, names))
        ours = self._db.execute(query.where(claims.c.id.in_(theirs))).all()
        self.taken_over.update(row[1] for row in ours)
        return {row[0] for row in ours if row[2] and row[3:] == theirs[row[0]]}

    def _match(self, batch: Columns) -> dict[int, int]:
        """The claim's id for each index in the batch that has one."""
        numbers = batch["claim_number"]
        by_number = self._with_numbers(set(numbers) - self._repeated - {None})
        ids = {}
        for index, number in enumerate(numbers):
            doubtful = number is None or number in self._repeated
            found = by_number.get(number, [])
            if len(found) == 1:
                ids[index] = found[0]
            elif doubtful or found:
                if twins := self._by_fingerprint.get(batch["fingerprint"][index]):
                    ids[index] = twins.pop()
                elif self._existed(number) if number else self._by_fingerprint:
                    self.unmatched += 1
        return ids

    def _existed(self, number: str) -> bool:
        if number not in self._existing:
            same = records.where(self._db, claims.c.claim_number == number, self._earlier, limit=1)
            self._existing[number] = bool(same)
        return self._existing[number]

    def _with_numbers(self, numbers: set[str]) -> dict[str, list[int]]:
        found = defaultdict(list)
        query = sa.select(claims.c.claim_number, claims.c.id)
        rows = self._db.execute(query.where(claims.c.claim_number.in_(numbers))).all()
        for number, claim_id in rows:
            if claim_id <= self._last_id:
                found[number].append(claim_id)
        return found

    @cached_property
    def _by_fingerprint(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        query = sa.select(claims.c.fingerprint, claims.c.id)
        query = query.where(self._earlier, claims.c.fingerprint.is_not(None))
        for fingerprint, claim_id in self._db.execute(query.order_by(claims.c.id.desc())):
            found[fingerprint].append(claim_id)
        return found

    def _load(self, ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        rows = self._db.execute(claims.select().where(claims.c.id.in_(ids)))
        names = list(rows.keys())
        return {row.id: dict(zip(names, map(records.stored, row), strict=True)) for row in rows}


def _as_stored(name: str) -> sa.ColumnElement[Any]:
    column = claims.c[name]
    if isinstance(column.type, Cents):
        return sa.type_coerce(column, sa.BigInteger)
    return sa.cast(column, sa.String) if isinstance(column.type, sa.Date | sa.JSON) else column


def _three_way(before: dict[str, Any], theirs: dict[str, Any]) -> Update:
    overridden = dict(before["overridden"] or {})
    extra = json.loads(theirs.pop("extra"))
    update = Update(before | {"extra": before["extra"] | extra})
    update.values["fingerprint"] = theirs.pop("fingerprint")
    del theirs["claim_number"]
    for name, value in theirs.items():
        if value == before[name]:
            if name in overridden:
                update.settled.append(name)
                del overridden[name]
        elif name not in overridden:
            update.changed[name] = (before[name], value)
            update.values[name] = value
        elif value != overridden[name]:
            update.conflicts.append(name)
            overridden[name] = value
    for name, value in extra.items():
        if value != before["extra"].get(name):
            update.changed[name] = (before["extra"].get(name), value)
    update.values["overridden"] = overridden or None
    return update

"""Writing an import's batches, all within the caller's one transaction."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.desks.claims import records
from vieraugen.desks.claims.imports.merging import Merge, Update
from vieraugen.desks.claims.imports.staging import Columns
from vieraugen.desks.claims.records import changes, claims, conflicts, imports
from vieraugen.store.bulk import insert_all
from vieraugen.store.database import Db


class Publisher:
    def __init__(self, ctx: Context, db: Db, import_id: int) -> None:
        self._ctx, self._db, self._import_id = ctx, db, import_id
        self._next_id = records.last_id(db) + 1

    def write(self, merge: Merge) -> None:
        self._add(merge.new)
        confirmed = claims.update().where(claims.c.id.in_(merge.confirmed))
        self._db.execute(confirmed.values(import_id=self._import_id))
        if merge.updates:
            self._update(merge.updates)
            self._note_changes(merge.updates)
            self._note_conflicts(merge.updates)

    def take_over(self, counts: Mapping[int | None, int]) -> None:
        for earlier, count in counts.items():
            fewer = imports.update().values(current_claims=imports.c.current_claims - count)
            self._db.execute(fewer.where(imports.c.id == earlier))

    def _add(self, new: Columns) -> None:
        ids = range(self._next_id, self._next_id + len(new["extra"]))
        if not ids:
            return
        self._next_id = ids.stop
        numbers = zip(new["claim_number"], ids, strict=True)
        columns: Columns = {**new, "id": ids, "import_id": [self._import_id] * len(ids)}
        columns["claim_number"] = [n or records.generated_number(id_) for n, id_ in numbers]
        searched = zip(*(columns[n] for n in records.SEARCHED if n in columns), strict=True)
        columns["search_text"] = list(map(records.search_text, searched))
        insert_all(self._db, claims, list(columns), list(zip(*columns.values(), strict=True)))

    def _update(self, updates: Sequence[Update]) -> None:
        rows = []
        for update in updates:
            row = {name: records.typed(name, value) for name, value in update.values.items()}
            row["search_text"] = records.search_text(map(row.get, records.SEARCHED))
            row["import_id"], row["claim"] = self._import_id, row.pop("id")
            rows.append(row)
        self._db.execute(claims.update().where(claims.c.id == sa.bindparam("claim")), rows)

    def _note_changes(self, updates: Sequence[Update]) -> None:
        how = {"at": self._ctx.now(), "user_id": self._ctx.actor.id, "import_id": self._import_id}
        rows = [{"claim_id": u.values["id"], "fields": u.changed} for u in updates if u.changed]
        self._many(changes.insert().values(how), rows)

    def _note_conflicts(self, updates: Sequence[Update]) -> None:
        same = conflicts.delete().where(
            conflicts.c.claim_id == sa.bindparam("claim"), conflicts.c.field == sa.bindparam("name")
        )
        ended = [(u.values["id"], name) for u in updates for name in (*u.conflicts, *u.settled)]
        self._many(same, [{"claim": claim, "name": name} for claim, name in ended])
        rows = [{"claim_id": u.values["id"], "field": n} for u in updates for n in u.conflicts]
        self._many(conflicts.insert().values(import_id=self._import_id), rows)

    def _many(self, statement: sa.Executable, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._db.execute(statement, rows)

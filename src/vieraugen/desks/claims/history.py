"""What happened to a claim: its changes, its documents, and conflicts with imports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from vieraugen.core.actors import users
from vieraugen.desks.claims import records
from vieraugen.desks.claims.drafts import Attached
from vieraugen.desks.claims.fields import shown, title
from vieraugen.desks.claims.records import changes, claim_documents, claims, conflicts, imports
from vieraugen.errors import NotFound
from vieraugen.services.documents import documents
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


@dataclass(frozen=True)
class Entry:
    """Made by the approval of `proposal_id`, or by an import from `source`."""

    at: datetime
    by: str
    proposal_id: int | None
    source: str | None
    lines: Sequence[Text]
    note: str | None
    opened: bool


@dataclass(frozen=True)
class Conflict:
    """A person changed the field here, and the source has since changed it to something else."""

    claim_id: int
    claim_number: str
    field: str
    ours: Any
    theirs: Any
    source: str

    def settled_by(self, value: Any) -> dict[str, Any]:
        """The draft of the `claim.update` that settles it."""
        change = {"clear": [self.field]} if value is None else {self.field: value}
        return {"claim": f"#{self.claim_id}", **change}


def entries(db: Db, claim_id: int) -> list[Entry]:
    """Newest first."""
    query = (
        sa.select(changes, users.c.name, imports.c.source)
        .join(users)
        .outerjoin(imports, imports.c.id == changes.c.import_id)
        .where(changes.c.claim_id == claim_id)
        .order_by(changes.c.id.desc())
    )
    return [
        Entry(
            row.at, row.name, row.proposal_id, row.source, _lines(row.fields), row.note, row.opened
        )
        for row in db.execute(query)
    ]


def documents_of(db: Db, claim_id: int) -> list[Attached]:
    query = sa.select(documents.c.id, documents.c.name).join(claim_documents)
    rows = db.execute(query.where(claim_documents.c.claim_id == claim_id).order_by(documents.c.id))
    return [Attached(id=row.id, name=row.name) for row in rows]


def origin(db: Db, claim_id: int) -> Text | None:
    """The import that last covered the claim, if any did."""
    latest = sa.select(claims.c.import_id).where(claims.c.id == claim_id).scalar_subquery()
    found = db.execute(imports.select().where(imports.c.id == latest)).first()
    return say("claim.origin", at=found.imported_at, source=found.source) if found else None


def open_conflicts(
    db: Db, claim_id: int | None = None, limit: int | None = None, offset: int = 0
) -> list[Conflict]:
    query = (
        sa.select(claims, conflicts.c.field, imports.c.source)
        .select_from(conflicts.join(claims).join(imports, imports.c.id == conflicts.c.import_id))
        .where(sa.true() if claim_id is None else conflicts.c.claim_id == claim_id)
        .order_by(conflicts.c.claim_id, conflicts.c.field)
    )
    return [
        Conflict(
            row.id,
            row.claim_number,
            row.field,
            ours=getattr(row, row.field),
            theirs=records.typed(row.field, row.overridden[row.field]),
            source=row.source,
        )
        for row in db.execute(query.limit(limit).offset(offset))
    ]


def conflict(db: Db, claim_id: int, field: str) -> Conflict:
    for found in open_conflicts(db, records.load(db, claim_id).id):
        if found.field == field:
            return found
    raise NotFound("claim.no_conflict", field=title(field))


def _lines(fields: Mapping[str, Sequence[Any]]) -> list[Text]:
    lines = []
    for name, change in fields.items():
        before, after = ("–" if v is None else shown(records.typed(name, v)) for v in change)
        key = "claim.set" if change[0] is None else "claim.changed"
        lines.append(say(key, what=title(name), before=before, after=after))
    return lines

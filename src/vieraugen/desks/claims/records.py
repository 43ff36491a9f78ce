"""Claims as they are stored and read. Only imports and approved proposals change them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

import sqlalchemy as sa

from vieraugen.errors import BadInput, NotFound
from vieraugen.services.documents import documents
from vieraugen.store.columns import Cents, Moment, has_id, id_column, metadata
from vieraugen.store.database import Db

STATUSES = ("Eingegangen", "In Prüfung", "Freigegeben", "Abgelehnt")
# Imported tables keep their own statuses, so their word for "open" counts too.
_OPEN = {"eingegangen", "in prüfung", "offen", "open"}
IDENTIFYING = (
    "claim_number",
    "claimant_name",
    "claimant_email",
    "policy_number",
    "license_plate",
    "vin",
)
SEARCHED = (*IDENTIFYING, "incident_location", "description", "notes")

imports = sa.Table(
    "claim_imports",
    metadata,
    id_column(),
    sa.Column("source", sa.String, nullable=False),
    sa.Column("imported_at", Moment, nullable=False),
    # How many claims no later import has covered.
    sa.Column("current_claims", sa.Integer, nullable=False),
    sa.Column("summary", sa.JSON, nullable=False),
)
claims = sa.Table(
    "claims",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    # Not unique: real exports repeat numbers, and no row may be dropped or merged.
    sa.Column("claim_number", sa.String, nullable=False, index=True),
    sa.Column("status", sa.String),
    sa.Column("received_at", sa.Date),
    # HH:MM:SS where the source gave a time of day. It orders claims within a day.
    sa.Column("received_time", sa.String, nullable=False, server_default=""),
    sa.Column("claimant_name", sa.String),
    sa.Column("claimant_email", sa.String),
    sa.Column("claimant_phone", sa.String),
    sa.Column("policy_number", sa.String, index=True),
    sa.Column("policy_start", sa.Date),
    sa.Column("license_plate", sa.String, index=True),
    sa.Column("vin", sa.String, index=True),
    sa.Column("incident_date", sa.Date),
    sa.Column("incident_location", sa.String),
    sa.Column("description", sa.Text),
    sa.Column("estimated_cost", Cents, index=True),
    sa.Column("reserve", Cents),
    sa.Column("paid", Cents),
    sa.Column("severity_score", sa.Float),
    sa.Column("fraud_score", sa.Float),
    sa.Column("assignee", sa.String),
    sa.Column("follow_up_on", sa.Date),
    sa.Column("notes", sa.Text),
    # Columns that match no field, keyed by `extra_columns.name`: numbers, ISO dates, text or null.
    sa.Column("extra", sa.JSON, nullable=False, server_default="{}"),
    sa.Column("search_text", sa.Text, nullable=False, server_default=""),
    # The import that last covered the claim, and a digest of its row there.
    sa.Column("import_id", sa.Integer),
    sa.Column("fingerprint", sa.BigInteger),
    # For each field that a person has changed here, what the source last said, in stored form.
    sa.Column("overridden", sa.JSON(none_as_null=True)),
    sa.Index(None, "received_at", "received_time", "id"),
    # With the amount in it, sums per status and month never touch the table.
    sa.Index("ix_claims_status", "status", "received_at", "received_time", "id", "estimated_cost"),
    sa.Index(None, "assignee", "follow_up_on"),
)
extra_columns = sa.Table(
    "claim_columns",
    metadata,
    id_column(),
    sa.Column("name", sa.String, nullable=False, unique=True),
    sa.Column("label", sa.String, nullable=False),
    sa.Column("kind", sa.String, nullable=False),  # text, number or date
    sa.Column("choices", sa.JSON(none_as_null=True)),  # a text column's values, if they are few
)
claim_documents = sa.Table(
    "claim_documents",
    metadata,
    sa.Column("claim_id", sa.ForeignKey("claims.id"), primary_key=True),
    sa.Column("document_id", sa.ForeignKey(documents.c.id), primary_key=True),
)
changes = sa.Table(
    "claim_changes",
    metadata,
    id_column(),
    sa.Column("claim_id", sa.ForeignKey("claims.id"), nullable=False, index=True),
    sa.Column("at", Moment, nullable=False),
    sa.Column("user_id", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("proposal_id", sa.Integer),
    sa.Column("import_id", sa.Integer),
    sa.Column("fields", sa.JSON, nullable=False),  # {field: [before, after]}, in stored form
    sa.Column("note", sa.Text),
    sa.Column("opened", sa.Boolean, nullable=False, default=False),
)
conflicts = sa.Table(
    "claim_conflicts",
    metadata,
    sa.Column("claim_id", sa.ForeignKey("claims.id"), primary_key=True),
    sa.Column("field", sa.String, primary_key=True),
    sa.Column("import_id", sa.Integer, nullable=False),
)

NEWEST_FIRST = (
    claims.c.received_at.desc().nulls_last(),
    claims.c.received_time.desc(),
    claims.c.id.desc(),
)


@dataclass(frozen=True)
class Claim:
    id: int
    claim_number: str
    status: str | None
    received_at: date | None
    received_time: str
    claimant_name: str | None
    claimant_email: str | None
    claimant_phone: str | None
    policy_number: str | None
    policy_start: date | None
    license_plate: str | None
    vin: str | None
    incident_date: date | None
    incident_location: str | None
    description: str | None
    estimated_cost: Decimal | None
    reserve: Decimal | None
    paid: Decimal | None
    severity_score: float | None
    fraud_score: float | None
    assignee: str | None
    follow_up_on: date | None
    notes: str | None
    extra: dict[str, Any]

    @property
    def link(self) -> str:
        return f"/claims/{self.id}"


@dataclass(frozen=True)
class ExtraColumn:
    name: str
    label: str
    kind: str
    choices: list[str] | None


WHOLE = sa.select(*(claims.c[field.name] for field in fields(Claim)))


def load(db: Db, claim_id: int) -> Claim:
    wanted = WHOLE.where(has_id(claims, claim_id))
    row = db.execute(wanted).first()
    if row is None:
        raise NotFound("claim.unknown", claim=f"#{claim_id}")
    return Claim(*row)


def where(db: Db, *conditions: sa.ColumnElement[bool], limit: int = 10) -> list[Claim]:
    return [Claim(*row) for row in db.execute(WHOLE.where(*conditions).limit(limit))]


def find(db: Db, reference: str) -> Claim:
    """By claim number, or as `#12` by id, which also tells claims with the same number apart."""
    if reference.startswith("#") and reference[1:].isdecimal():
        return load(db, int(reference[1:]))
    found = where(db, claims.c.claim_number == reference, limit=5)
    if not found:
        raise NotFound("claim.unknown", claim=reference)
    if len(found) > 1:
        raise BadInput("claim.ambiguous", claim=reference, ids=", ".join(f"#{c.id}" for c in found))
    return found[0]


def distinct(db: Db, column: sa.Column[str], limit: int = 60) -> list[str]:
    """An indexed column's values. Hopping along the index takes as long at any table size."""
    return list(db.scalars(_hops(column), {"most": limit}))


@cache
def _hops(column: sa.Column[str]) -> sa.Select[str]:
    first = sa.select(sa.func.min(column).label("value")).where(column > "").cte(recursive=True)
    following = sa.select(sa.func.min(column)).where(column > first.c.value).scalar_subquery()
    hops = first.union_all(sa.select(following).where(first.c.value.is_not(None)))
    return sa.select(hops.c.value).where(hops.c.value.is_not(None)).limit(sa.bindparam("most"))


def statuses(db: Db) -> list[str]:
    """Ours, then those that imports brought."""
    return list(dict.fromkeys([*STATUSES, *distinct(db, claims.c.status)]))


def open_statuses(db: Db) -> list[str]:
    return [status for status in statuses(db) if status.casefold() in _OPEN]


def extras(db: Db) -> list[ExtraColumn]:
    query = sa.select(*extra_columns.c["name", "label", "kind", "choices"])
    return [ExtraColumn(*row) for row in db.execute(query.order_by(extra_columns.c.id))]


def last_id(db: Db) -> int:
    return db.scalar(sa.select(sa.func.max(claims.c.id))) or 0


def generated_number(claim_id: int) -> str:
    return f"VA-{claim_id:06}"


def search_text(searched: Iterable[str | None]) -> str:
    return " ".join(filter(None, searched)).casefold()


def stored(value: object) -> Any:
    """A field's value as imports and JSON columns hold it: cents, an ISO date, or as it is."""
    if isinstance(value, Decimal):
        return int(value * 100)
    return value.isoformat() if isinstance(value, date) else value


def typed(field: str, value: Any) -> Any:
    """The reverse of `stored`."""
    if value is None or field not in claims.c:
        return value
    if isinstance(claims.c[field].type, Cents):
        return Decimal(value).scaleb(-2)
    return date.fromisoformat(value) if isinstance(claims.c[field].type, sa.Date) else value

"""Received invoices. A bill is filed when it arrives, and counts once it has been recorded."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import Field, TypeAdapter, field_validator

from vieraugen.core.cards import proposals
from vieraugen.core.findings import Finding, errors_in
from vieraugen.core.records import Line, Record
from vieraugen.errors import NotFound
from vieraugen.services.contacts.names import Name, fold
from vieraugen.services.documents import documents
from vieraugen.store.columns import Cents, Moment, has_id, id_column, metadata
from vieraugen.store.database import Db
from vieraugen.texts import Text, money, say, verbatim

bills = sa.Table(
    "bills",
    metadata,
    id_column(),
    sa.Column("document_id", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("sha256", sa.String, nullable=False, unique=True),
    sa.Column("mail_id", sa.Integer),
    sa.Column("proposal_id", sa.ForeignKey("proposals.id")),
    sa.Column("received_at", Moment, nullable=False),
    sa.Column("recorded_at", Moment),
    sa.Column("profile", sa.String),
    sa.Column("findings", sa.JSON, nullable=False),
    sa.Column("supplier", sa.String, nullable=False),
    sa.Column("supplier_key", sa.String, nullable=False, index=True),
    sa.Column("vat_id", sa.String, nullable=False, index=True),
    sa.Column("number", sa.String, nullable=False),
    sa.Column("number_key", sa.String, nullable=False),
    sa.Column("is_credit", sa.Boolean, nullable=False),
    sa.Column("issue_date", sa.Date),
    sa.Column("due_date", sa.Date),
    sa.Column("currency", sa.String, nullable=False),
    sa.Column("total_net", Cents),
    sa.Column("total_vat", Cents),
    sa.Column("total_gross", Cents),
    sa.Column("ibans", sa.String, nullable=False),
)

LARGEST_AMOUNT = 10**12
Amount = Annotated[Decimal, Field(gt=-LARGEST_AMOUNT, lt=LARGEST_AMOUNT, decimal_places=2)]
Status = Literal["reading", "waiting", "recorded", "rejected"]
_FINDINGS = TypeAdapter(tuple[Finding, ...])


class Figures(Record):
    supplier: Line = ""
    vat_id: Line = ""
    number: Line = ""
    issue_date: date | None = None
    due_date: date | None = None
    currency: Annotated[str, Field(pattern=r"^([A-Z]{3})?$")] = ""
    total_net: Amount | None = None
    total_vat: Amount | None = None
    total_gross: Amount | None = None
    ibans: tuple[Line, ...] = ()
    is_credit: bool = False

    @field_validator("vat_id")
    @classmethod
    def _compact_id(cls, vat_id: str) -> str:
        return _squeezed(vat_id)

    @field_validator("ibans")
    @classmethod
    def _compact_ibans(cls, ibans: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(_squeezed, ibans))))

    @property
    def supplier_key(self) -> str:
        """The same however the legal form is written, or if it is left off."""
        return "".join(Name.read(self.supplier).words)

    @property
    def number_key(self) -> str:
        return _squeezed(self.number)

    def in_currency(self, amount: Decimal | None) -> Text | None:
        return None if amount is None else money(amount, self.currency or None)


@dataclass(frozen=True)
class Bill:
    """Without `profile` it is a plain PDF or a scan. `findings` are about the file itself."""

    id: int
    status: Status
    document_id: int
    file: str
    mail_id: int | None
    proposal_id: int | None
    received_at: datetime
    profile: str | None
    findings: tuple[Finding, ...]
    figures: Figures

    @property
    def valid(self) -> bool:
        return self.profile is not None and not errors_in(self.findings)

    @property
    def format(self) -> Text:
        return say(f"profile.{self.profile or 'plain'}")

    @property
    def title(self) -> Text:
        return verbatim(f"{self.figures.supplier} {self.figures.number}".strip() or self.file)

    @property
    def link(self) -> str:
        return f"/bills/{self.id}"


status = sa.case(
    (bills.c.recorded_at.is_not(None), "recorded"),
    (bills.c.proposal_id.is_(None), "reading"),
    (proposals.c.status == "rejected", "rejected"),
    else_="waiting",
)
_BILL = (
    sa.select(bills, status.label("status"), documents.c.name.label("file"))
    .join(documents, documents.c.id == bills.c.document_id)
    .outerjoin(proposals, proposals.c.id == bills.c.proposal_id)
)


def load(db: Db, bill_id: int) -> Bill:
    found = newest(db, has_id(bills, bill_id))
    if not found:
        raise NotFound("bill.unknown", id=bill_id)
    return found[0]


def newest(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Bill]:
    query = _BILL.where(*wanted).order_by(bills.c.id.desc()).limit(limit).offset(offset)
    return [_bill(row) for row in db.execute(query).mappings()]


def update(db: Db, bill_id: int, **values: object) -> None:
    db.execute(bills.update().where(bills.c.id == bill_id).values(values))


def columns_of(figures: Figures) -> dict[str, Any]:
    return {name: getattr(figures, name) for name in Figures.model_fields} | {
        "ibans": " ".join(figures.ibans),
        "supplier_key": figures.supplier_key,
        "number_key": figures.number_key,
    }


def stored(findings: tuple[Finding, ...]) -> object:
    return _FINDINGS.dump_python(findings, mode="json")


def _bill(row: sa.RowMapping) -> Bill:
    figures = {name: row[name] for name in Figures.model_fields} | {"ibans": row["ibans"].split()}
    return Bill(
        id=row["id"],
        status=row["status"],
        document_id=row["document_id"],
        file=row["file"],
        mail_id=row["mail_id"],
        proposal_id=row["proposal_id"],
        received_at=row["received_at"],
        profile=row["profile"],
        findings=_FINDINGS.validate_python(row["findings"]),
        figures=Figures(**figures),
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text)).upper()

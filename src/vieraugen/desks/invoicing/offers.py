"""The offers that were made. One counts as invoiced once an invoice names it."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.desks.invoicing import numbering
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.invoices import invoices, is_cancelled
from vieraugen.desks.invoicing.snapshot import Invoice, Issued
from vieraugen.errors import NotFound
from vieraugen.services import contacts
from vieraugen.services.documents import documents
from vieraugen.store.columns import Cents, has_id, id_column, metadata
from vieraugen.store.database import Db, insert

offers = sa.Table(
    "offers",
    metadata,
    id_column(),
    *numbering.number_columns(),
    sa.Column("contact_id", sa.Integer, nullable=False, index=True),
    sa.Column("buyer_name", sa.String, nullable=False),
    sa.Column("issue_date", sa.Date, nullable=False),
    sa.Column("valid_until", sa.Date, nullable=False),
    sa.Column("gross", Cents, nullable=False),
    sa.Column("snapshot", sa.JSON, nullable=False),
    sa.Column("document_id", sa.ForeignKey(documents.c.id)),
)


State = Literal["invoiced", "expired", "open"]


@dataclass(frozen=True)
class Offer:
    """`invoice` is the number of the invoice that settled the whole of it."""

    id: int
    number: str
    contact_id: int
    buyer_name: str
    issue_date: date
    valid_until: date
    gross: Decimal
    document_id: int | None
    invoice: str | None

    def state_on(self, today: date) -> State:
        if self.invoice:
            return "invoiced"
        return "expired" if self.valid_until < today else "open"


_SETTLED_BY = (
    sa.select(sa.func.max(invoices.c.number))
    .where(invoices.c.offer == offers.c.number, invoices.c.kind.in_(["invoice", "final"]))
    .where(~is_cancelled)
    .scalar_subquery()
)
NOT_INVOICED = _SETTLED_BY.is_(None)
_OFFERS = sa.select(
    *offers.c["id", "number", "buyer_name", "issue_date", "valid_until", "gross", "document_id"],
    contacts.current_id(offers.c.contact_id),
    _SETTLED_BY.label("invoice"),
).order_by(offers.c.id.desc())


def book(ctx: Context, db: Db, offer: Invoice) -> int:
    ctx.require_person()
    today = ctx.today()
    numbered = numbering.next_number(db, offers, Company.load(db).offer_format, today)
    return insert(
        db,
        offers,
        **vars(numbered),
        contact_id=offer.buyer.id,
        buyer_name=offer.buyer.name,
        issue_date=today,
        valid_until=today + timedelta(offer.valid_days or 0),
        gross=offer.amount_due,
        snapshot=offer.issued(numbered.number, today).model_dump(mode="json"),
    )


def listing(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Offer]:
    """Newest first."""
    query = _OFFERS.where(*wanted).limit(limit).offset(offset)
    return [Offer(**row._mapping) for row in db.execute(query)]


def by_number(db: Db, number: str) -> Offer:
    row = db.execute(_OFFERS.where(offers.c.number.in_([number, number.upper()]))).first()
    if row is None:
        raise NotFound("offer.unknown", number=number)
    return Offer(**row._mapping)


def load(db: Db, offer_id: int) -> Issued:
    query = sa.select(offers.c.snapshot).where(has_id(offers, offer_id))
    stored = db.scalar(query)
    if stored is None:
        raise NotFound("offer.unknown", number=offer_id)
    return Issued.model_validate(stored)


def set_document(db: Db, offer_id: int, document_id: int) -> None:
    db.execute(offers.update().where(offers.c.id == offer_id).values(document_id=document_id))

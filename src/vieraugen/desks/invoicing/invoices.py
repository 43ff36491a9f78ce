"""The issued invoices. A row never changes: a cancellation or correction is another row.

A row's amounts are what it adds to the books, with their sign, so columns can simply be summed:
a cancellation or credit note is negative, a correction holds the difference to what it replaces,
and a final invoice what its instalments left. `due` is `gross` plus the rounding amount.
`original_id` is the first invoice of the chain that such a row belongs to, so what is owed on an
invoice is its own `due` plus that of the rows that name it. An invoice taken over from another
program has no snapshot.
"""

from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.desks.invoicing import numbering
from vieraugen.desks.invoicing.books import balances
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.snapshot import CREDITS, Invoice, Issued, Kind, total
from vieraugen.errors import NotFound, Refused
from vieraugen.services import contacts
from vieraugen.services.documents import documents
from vieraugen.store.columns import Cents, Moment, has_id, id_column, metadata
from vieraugen.store.database import Db, insert

invoices = sa.Table(
    "invoices",
    metadata,
    id_column(),
    sa.Column("kind", sa.String, nullable=False),
    *numbering.number_columns(),
    sa.Column("contact_id", sa.Integer, nullable=False),
    sa.Column("buyer_name", sa.String, nullable=False),
    sa.Column("issue_date", sa.Date, nullable=False),
    sa.Column("due_date", sa.Date, nullable=False),
    sa.Column("net", Cents, nullable=False),
    sa.Column("vat", Cents, nullable=False),
    sa.Column("gross", Cents, nullable=False),
    sa.Column("due", Cents, nullable=False),
    sa.Column("original_id", sa.ForeignKey("invoices.id"), index=True),
    sa.Column("offer", sa.String, index=True),
    sa.Column("proposal_id", sa.ForeignKey("proposals.id"), unique=True),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("snapshot", sa.JSON(none_as_null=True)),
    sa.Index(None, "issue_date", "id"),
    sa.Index(None, "contact_id", "issue_date", "id"),
    info={"immutable": True},
)
invoice_files = sa.Table(
    "invoice_files",
    metadata,
    sa.Column("invoice_id", sa.ForeignKey("invoices.id"), primary_key=True),
    sa.Column("document_id", sa.ForeignKey(documents.c.id), primary_key=True),
    info={"immutable": True},
)
invoice_deductions = sa.Table(
    "invoice_deductions",
    metadata,
    sa.Column("instalment_id", sa.ForeignKey("invoices.id"), primary_key=True),
    sa.Column("final_id", sa.ForeignKey("invoices.id"), primary_key=True),
    info={"immutable": True},
)


@dataclass(frozen=True)
class Entry:
    """A row without its snapshot."""

    id: int
    kind: Kind
    number: str
    contact_id: int
    buyer_name: str
    issue_date: date
    due_date: date
    net: Decimal
    vat: Decimal
    gross: Decimal
    due: Decimal
    original_id: int | None
    proposal_id: int | None

    @property
    def first_id(self) -> int:
        return self.original_id or self.id


_COLUMNS = {**dict(invoices.c.items()), "contact_id": contacts.current_id(invoices.c.contact_id)}
ENTRIES = sa.select(*(_COLUMNS[field.name] for field in fields(Entry)))
_later = invoices.alias("later")
is_cancelled = (
    sa.exists()
    .where(
        _later.c.original_id == sa.func.coalesce(invoices.c.original_id, invoices.c.id),
        _later.c.kind == "cancellation",
    )
    .correlate(invoices)
)


def next_number(db: Db, day: date) -> numbering.Numbered:
    company = Company.load(db)
    return numbering.next_number(db, invoices, company.number_format, day, company.first_number)


def book(ctx: Context, db: Db, invoice: Invoice, proposal_id: int | None) -> int:
    """Spends the next number. `db` comes from `store.write()`, which runs alone."""
    ctx.require_person()
    day = invoice.issue_date or ctx.today()
    numbered = next_number(db, day)
    issued, booked = invoice.issued(numbered.number, day), invoice.booked
    invoice_id = insert(
        db,
        invoices,
        **vars(numbered),
        kind=issued.kind,
        contact_id=issued.buyer.id,
        buyer_name=issued.buyer.name,
        issue_date=issued.issue_date,
        due_date=issued.due_date,
        net=total(share.net for share in booked),
        vat=total(share.vat for share in booked),
        gross=total(share.net + share.vat for share in booked),
        due=issued.booked_due,
        original_id=entry(db, issued.refers_to.id).first_id if issued.refers_to else None,
        offer=issued.offer or None,
        proposal_id=proposal_id,
        created_at=ctx.now(),
        snapshot=issued.model_dump(mode="json"),
    )
    for instalment in issued.deducts:
        link = {"instalment_id": instalment.id, "final_id": invoice_id}
        db.execute(invoice_deductions.insert().values(link))
    balances.bill(ctx, db, entry(db, invoice_id).first_id, issued.booked_due, issued.due_date)
    return invoice_id


def entries(db: Db, query: sa.Select[*tuple[object, ...]]) -> list[Entry]:
    return [Entry(**row._mapping) for row in db.execute(query)]


def entry(db: Db, invoice_id: int) -> Entry:
    for found in entries(db, ENTRIES.where(has_id(invoices, invoice_id))):
        return found
    raise NotFound("invoice.unknown", number=invoice_id)


def by_number(db: Db, number: str) -> Entry:
    for spelling in (number, number.upper()):
        for found in entries(db, ENTRIES.where(invoices.c.number == spelling)):
            return found
    raise NotFound("invoice.unknown", number=number)


def snapshot(db: Db, invoice_id: int) -> Issued | None:
    stored = db.scalar(sa.select(invoices.c.snapshot).where(invoices.c.id == invoice_id))
    return Issued.model_validate(stored) if stored else None


def load(db: Db, invoice_id: int) -> Issued:
    if issued := snapshot(db, invoice_id):
        return issued
    raise Refused("invoice.taken_over", number=entry(db, invoice_id).number)


def chain(db: Db, first_id: int) -> list[Entry]:
    """An invoice, then its corrections, credit notes and cancellation."""
    belongs = (invoices.c.id == first_id) | (invoices.c.original_id == first_id)
    return entries(db, ENTRIES.where(belongs).order_by(invoices.c.id))


def current(db: Db, number: str) -> Entry:
    """The invoice of that number as it stands now, which is its last correction if it has one."""
    named = by_number(db, number)
    corrections = [e for e in chain(db, named.first_id) if e.kind == "correction"]
    return corrections[-1] if corrections and named.kind not in CREDITS else named


def for_offer(db: Db, offer_number: str) -> list[Entry]:
    """What was invoiced on an offer and not cancelled since."""
    query = ENTRIES.where(invoices.c.offer == offer_number, ~is_cancelled)
    return entries(db, query.order_by(invoices.c.id))


def deducted_by(db: Db, instalment_id: int) -> Entry | None:
    """The final invoice that has taken this instalment off, unless that was cancelled since."""
    finals = ENTRIES.join(invoice_deductions, invoice_deductions.c.final_id == invoices.c.id)
    query = finals.where(invoice_deductions.c.instalment_id == instalment_id, ~is_cancelled)
    return next((e for e in entries(db, query) if current(db, e.number) == e), None)


def files(db: Db, invoice_id: int) -> list[int]:
    """The stored documents. The first is the e-invoice; an XRechnung also has a PDF to read."""
    query = sa.select(invoice_files.c.document_id).where(invoice_files.c.invoice_id == invoice_id)
    return list(db.scalars(query.order_by(invoice_files.c.document_id)))

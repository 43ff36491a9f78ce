"""Money received for an invoice. A payment never changes: a wrong one is reversed by another."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal
from typing import Literal

import sqlalchemy as sa

from vieraugen.core.blocks import Table
from vieraugen.core.context import Context
from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.amounts import CENT, percent_of
from vieraugen.desks.invoicing.books import balances
from vieraugen.desks.invoicing.books.open_items import OpenItem
from vieraugen.desks.invoicing.snapshot import ZERO
from vieraugen.errors import NotFound
from vieraugen.store.columns import Cents, has_id, id_column, metadata
from vieraugen.store.database import Db, insert
from vieraugen.texts import money, say

# `taken_over` is what had been paid before an invoice came from another program.
Method = Literal["bank", "cash", "taken_over"]
# A transfer ordered on the last day of the Skonto period arrives up to this much later.
_TRANSFER_DAYS = 3

payments = sa.Table(
    "payments",
    metadata,
    id_column(),
    sa.Column("invoice_id", sa.ForeignKey("invoices.id"), nullable=False, index=True),
    sa.Column("paid_on", sa.Date, nullable=False, index=True),
    sa.Column("amount", Cents, nullable=False),
    sa.Column("skonto", Cents, nullable=False),
    sa.Column("method", sa.String, nullable=False),
    sa.Column("note", sa.String, nullable=False),
    sa.Column("bank_line", sa.Integer, index=True),
    sa.Column("reverses", sa.ForeignKey("payments.id"), unique=True),
    sa.Column("proposal_id", sa.ForeignKey("proposals.id"), unique=True),
    info={"immutable": True},
)


@dataclass(frozen=True)
class Payment:
    """`amount` came in, and `skonto` was waived with it. A refund or reversal is negative."""

    id: int
    invoice_id: int
    paid_on: date
    amount: Decimal
    skonto: Decimal
    method: Method
    note: str
    bank_line: int | None
    reverses: int | None
    proposal_id: int | None
    number: str
    customer: str
    contact_id: int


PAYMENTS = sa.select(
    *(payments.c[field.name] for field in fields(Payment) if field.name in payments.c),
    *invoices.invoices.c["number", "buyer_name", "contact_id"],
).join_from(payments, invoices.invoices)


def book(
    ctx: Context, db: Db, invoice_id: int, amount: Decimal, skonto: Decimal, **others: object
) -> int:
    ctx.require_person()
    balances.settle(ctx, db, invoice_id, amount + skonto)
    return insert(db, payments, invoice_id=invoice_id, amount=amount, skonto=skonto, **others)


def newest(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Payment]:
    query = PAYMENTS.where(*wanted).order_by(payments.c.paid_on.desc(), payments.c.id.desc())
    return [Payment(*row) for row in db.execute(query.limit(limit).offset(offset))]


def as_table(listed: Sequence[Payment]) -> Table:
    head = ["invoice", "customer", "paid_on", "method", "payment", "skonto", "payment_id"]
    rows = [
        (
            paid.number,
            paid.customer,
            paid.paid_on,
            say("payment.reversal_of", id=paid.reverses)
            if paid.reverses
            else say(f"choice.{paid.method}"),
            money(paid.amount),
            money(paid.skonto) if paid.skonto else "",
            paid.id,
        )
        for paid in listed
    ]
    links = [f"/invoices/{paid.invoice_id}" for paid in listed]
    return Table.of([say(f"books.{name}") for name in head], rows, [4, 5, 6], links)


def load(db: Db, payment_id: int) -> Payment:
    found = newest(db, has_id(payments, payment_id))
    if not found:
        raise NotFound("payment.unknown", id=payment_id)
    return found[0]


def skonto_taken(db: Db, item: OpenItem, amount: Decimal, paid_on: date) -> Decimal:
    """The rest, if `amount` is what the invoice's Skonto terms ask for on that day. Else zero."""
    rest = item.open - amount
    if not 0 < rest < item.open:
        return ZERO
    current = [e for e in invoices.chain(db, item.invoice_id) if e.kind != "credit_note"]
    terms = invoices.snapshot(db, current[-1].id) if current else None
    if not (terms and terms.skonto_percent and terms.skonto_days):
        return ZERO
    granted = percent_of(item.billed, terms.skonto_percent)
    in_time = (paid_on - terms.issue_date).days <= terms.skonto_days + _TRANSFER_DAYS
    # Payers round either the deduction or what is left, which can differ by a cent.
    return rest if in_time and abs(rest - granted) <= CENT else ZERO

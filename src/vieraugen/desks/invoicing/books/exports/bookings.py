"""Invoices and payments as double entries on the customers' accounts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.amounts import CENT, cents
from vieraugen.desks.invoicing.books.exports.accounts import NAMES_THE_BUYER, Chart, turnover_of
from vieraugen.desks.invoicing.books.payments import PAYMENTS, Payment, payments
from vieraugen.desks.invoicing.snapshot import Issued, total
from vieraugen.desks.invoicing.vat import GERMAN_RATES
from vieraugen.services.contacts import contacts
from vieraugen.store.database import Db

_invoices = invoices.invoices
_DEBTOR = (
    sa.select(contacts.c.debtor_account).where(contacts.c.id == _invoices.c.contact_id)
).scalar_subquery()


@dataclass(frozen=True)
class Booking:
    """`amount` includes VAT, and is positive where the debtor is debited.

    `number` is that of the chain's first invoice, by which DATEV settles open items.
    """

    day: date
    amount: Decimal
    debtor: int
    account: int
    number: str
    text: str
    turnover: str = ""
    vat_id: str = ""
    due_date: date | None = None


def of_invoices(db: Db, chart: Chart, first: date, last: date) -> Iterator[Booking]:
    """Those taken over from another program were booked there."""
    original = _invoices.alias()
    query = (
        sa.select(_invoices.c.snapshot, _DEBTOR, original.c.number)
        .outerjoin_from(_invoices, original, original.c.id == _invoices.c.original_id)
        .where(_invoices.c.issue_date.between(first, last), _invoices.c.snapshot.is_not(None))
        .order_by(_invoices.c.issue_date, _invoices.c.id)
    )
    for snapshot, debtor, first_number in db.execute(query.execution_options(yield_per=500)):
        invoice = Issued.model_validate(snapshot)
        name = invoice.buyer.name
        for turnover, amount in _spread(invoice.booked_due, _turnovers(invoice)).items():
            yield Booking(
                day=invoice.issue_date,
                amount=amount,
                debtor=chart.debtor(debtor),
                account=chart.revenue(turnover),
                number=first_number or invoice.number,
                text=f"{invoice.number} {name}" if first_number else name,
                turnover=turnover,
                vat_id=invoice.buyer.vat_id if turnover in NAMES_THE_BUYER else "",
                due_date=invoice.due_date if amount > 0 else None,
            )


def of_payments(db: Db, chart: Chart, first: date, last: date) -> Iterator[Booking]:
    query = (
        PAYMENTS.add_columns(_DEBTOR)
        .where(payments.c.paid_on.between(first, last), payments.c.method != "taken_over")
        .order_by(payments.c.paid_on, payments.c.id)
    )
    for *columns, account in db.execute(query).all():
        paid, debtor = Payment(*columns), chart.debtor(account)
        bank = chart.money(paid.method)
        yield Booking(paid.paid_on, -paid.amount, debtor, bank, paid.number, paid.customer)
        if paid.skonto:
            yield from _skonto(db, chart, paid, debtor)


def _skonto(db: Db, chart: Chart, paid: Payment, debtor: int) -> Iterator[Booking]:
    """§ 17 (1) UStG: Skonto lowers the tax, at each rate in proportion."""
    weights: dict[str, Decimal] = {}
    vat_id = ""
    for entry in invoices.chain(db, paid.invoice_id):
        invoice = invoices.snapshot(db, entry.id)
        vat_id = invoice.buyer.vat_id if invoice else vat_id
        for turnover, gross in (_turnovers(invoice) if invoice else _inferred(entry)).items():
            # A later cancellation must not undo the split of what was deducted before it.
            weights[turnover] = weights.get(turnover, 0) + (entry.kind != "cancellation") * gross
    for turnover, amount in _spread(-paid.skonto, weights).items():
        yield Booking(
            day=paid.paid_on,
            amount=amount,
            debtor=debtor,
            account=chart.skonto(turnover),
            number=paid.number,
            text=f"Skonto {paid.customer}",
            turnover=turnover,
            vat_id=vat_id if turnover in NAMES_THE_BUYER else "",
        )


def _turnovers(invoice: Issued) -> dict[str, Decimal]:
    gross: dict[str, Decimal] = {}
    for share in invoice.booked:
        turnover = turnover_of(invoice, share)
        gross[turnover] = gross.get(turnover, 0) + share.net + share.vat
    return gross


def _inferred(entry: invoices.Entry) -> dict[str, Decimal]:
    """An invoice that was taken over has only its totals."""
    fitting = (r for r in GERMAN_RATES if abs(entry.net * r / 100 - entry.vat) <= 2 * CENT)
    return {str(next(fitting, "other_rate")): entry.gross}


def _spread(amount: Decimal, weights: dict[str, Decimal]) -> dict[str, Decimal]:
    """In proportion and to the cent; what rounding leaves goes to the largest part."""
    whole = total(weights.values())
    parts = {
        name: cents(amount * weight / whole if whole else weight)
        for name, weight in weights.items()
    }
    parts[max(weights, key=lambda name: abs(weights[name]))] += amount - total(parts.values())
    return {name: part for name, part in parts.items() if part}

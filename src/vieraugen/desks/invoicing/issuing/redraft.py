"""New drafts from what was issued: an accepted offer's invoice, a correction, a repeat."""

from decimal import Decimal
from typing import Any

from vieraugen.core.records import parse
from vieraugen.desks.invoicing import amounts, invoices, offers
from vieraugen.desks.invoicing.drafts import InvoiceDraft, LineDraft
from vieraugen.desks.invoicing.issuing.history import open_instalments
from vieraugen.desks.invoicing.snapshot import Issued
from vieraugen.errors import BadInput
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import say

_UNDISCOUNTED = {"discount_percent": None, "discount_amount": None}


def from_offer(db: Db, number: str) -> InvoiceDraft:
    """A final invoice, if instalments were invoiced on the offer."""
    offer = offers.load(db, offers.by_number(db, number).id)
    deducts = open_instalments(db, offer.number)
    kind = "final" if deducts else "invoice"
    return _draft(db, offer, offer=offer.number, kind=kind, deducts=deducts, note="")


def instalment(db: Db, offer_number: str, percent: Decimal) -> InvoiceDraft:
    """That part of the offer, with one line for each of its VAT rates."""
    if not (percent.is_finite() and 0 < percent < 100):
        raise BadInput("offer.bad_instalment")
    offer = offers.load(db, offers.by_number(db, offer_number).id)
    description = say("offer.instalment", percent=percent, number=offer.number)(offer.language)
    lines = [
        LineDraft(
            description=description,
            unit_price=amounts.percent_of(share.net, percent),
            vat_rate=share.rate,
        )
        for share in offer.vat
    ]
    changes = {"lines": lines, "prices_are_gross": False, **_UNDISCOUNTED}
    return _draft(db, offer, offer=offer.number, kind="instalment", note="", **changes)


def correction(db: Db, number: str) -> InvoiceDraft:
    invoice = _current(db, number)
    deducts = [earlier.number for earlier in invoice.deducts]
    return _draft(db, invoice, kind="correction", deducts=deducts, **_same_supply(invoice))


def credit_note(db: Db, number: str) -> InvoiceDraft:
    invoice = _current(db, number)
    return _draft(db, invoice, kind="credit_note", note="", **_same_supply(invoice))


def partial_credit(
    db: Db, number: str, percent: Decimal | None, amount: Decimal | None, *, net: bool = False
) -> InvoiceDraft:
    """That percentage or amount, spread over the invoice's VAT rates in proportion."""
    invoice, gross = _current(db, number), not (amount and net)
    credit = amounts.cents(amount) if amount else amounts.percent_of(invoice.amount_due, percent)
    parts = amounts.split(credit, [share.net + share.vat * gross for share in invoice.vat])
    description = say("invoice.credit_line", number=invoice.number)(invoice.language)
    lines = [
        {"description": description, "unit_price": part, "vat_rate": share.rate}
        for share, part in zip(invoice.vat, parts, strict=True)
    ]
    changes = {"lines": lines, "prices_are_gross": gross, **_UNDISCOUNTED, **_same_supply(invoice)}
    return _draft(db, invoice, kind="credit_note", note="", **changes)


def repeat(db: Db, number: str) -> InvoiceDraft:
    return _draft(db, _current(db, number))


def _current(db: Db, number: str) -> Issued:
    return invoices.load(db, invoices.current(db, number).id)


def _same_supply(invoice: Issued) -> dict[str, Any]:
    kept = invoice.model_dump(include={"supply_date", "supply_end", "order_number", "format"})
    return kept | {"refers_to": invoice.number}


def _draft(db: Db, sale: Issued, **changes: object) -> InvoiceDraft:
    lines = [
        LineDraft(
            description=line.description,
            quantity=line.quantity,
            unit=line.unit,
            unit_price=line.quoted_price,
            vat_rate=line.vat_rate,
            discount_percent=line.discount_percent,
        )
        for line in sale.lines
        if not line.deducts
    ]
    terms = {"due_in_days", "skonto_percent", "skonto_days", "discount_percent", "prices_are_gross"}
    texts = {"note", "vat_case", "exemption_reason", "buyer_reference", "language"}
    values = sale.model_dump(include=terms | texts) | {
        "buyer": contacts.load(db, sale.buyer.id).label[-300:],
        "lines": lines,
        "discount_amount": None if sale.discount_percent else sale.discount_amount,
    }
    return parse(InvoiceDraft, values | changes)

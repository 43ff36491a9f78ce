"""Checks against what was issued before: nothing is cancelled, credited or deducted twice."""

from collections.abc import Iterator

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing import invoices, offers
from vieraugen.desks.invoicing.books import payments
from vieraugen.desks.invoicing.invoices import Entry
from vieraugen.desks.invoicing.snapshot import CREDITS, Earlier, Invoice, Issued, total
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import money


def earlier_documents(db: Db, invoice: Invoice) -> Iterator[Finding]:
    if invoice.refers_to:
        yield from _reference(db, invoice, invoice.refers_to)
    for instalment in invoice.deducts:
        yield from _deduction(db, invoice, instalment)
    if invoice.offer and not invoice.refers_to:
        yield from _offer(db, invoice)


def _reference(db: Db, invoice: Invoice, earlier: Earlier) -> Iterator[Finding]:
    entry, number = invoices.entry(db, earlier.id), earlier.number
    chain = invoices.chain(db, entry.first_id)
    left = total(link.due for link in chain)
    if entry.kind in CREDITS:
        yield Finding.error("not-an-invoice", field="refers_to", number=number)
    elif cancelled := _first_of(chain, "cancellation"):
        yield Finding.error("already-cancelled", number=number, by=cancelled.number)
    elif final := invoices.deducted_by(db, earlier.id):
        yield Finding.error("already-deducted", number=number, by=final.number)
    elif invoice.kind == "cancellation" and (credit := _first_of(chain, "credit_note")):
        yield Finding.error("partly-credited", number=number, by=credit.number, left=money(left))
    elif invoice.kind == "correction" and not earlier.vat:
        yield Finding.error("no-lines-to-correct", field="refers_to", number=number)
    elif left + invoice.booked_due < 0:
        yield Finding.error("credit-too-large", field="lines", number=number, left=money(left))
    # A cancellation copies its buyer from the invoice, who may have been merged since.
    if invoice.buyer.id not in contacts.ids_of(db, entry.contact_id):
        yield Finding.error("another-buyer", field="buyer", number=number, name=entry.buyer_name)
    if invoice.credits and not left + invoice.booked_due:
        yield from _skonto_taken(db, entry)
    if invoice.kind == "correction" and (original := invoices.snapshot(db, earlier.id)):
        yield from _correction(invoice, original)
    if invoice.kind == "credit_note" and earlier.vat:
        charged = {(share.category, share.rate) for share in earlier.vat}
        for share in invoice.vat:
            if (share.category, share.rate) not in charged:
                yield Finding.error("rate-not-charged", "lines", number=number, rate=share.rate)


def _skonto_taken(db: Db, entry: Entry) -> Iterator[Finding]:
    """Crediting the whole price would refund the Skonto too, and lower the VAT on it twice."""
    paid = payments.newest(db, payments.payments.c.invoice_id == entry.first_id)
    if skonto := total(payment.skonto for payment in paid):
        yield Finding.warning("credit-after-skonto", number=entry.number, skonto=money(skonto))


def _correction(correction: Invoice, original: Issued) -> Iterator[Finding]:
    compared = set(Invoice.model_fields) - {"kind", "refers_to", "issue_date", "offer"}
    if all(getattr(correction, name) == getattr(original, name) for name in compared):
        yield Finding.warning("correction-unchanged", number=original.number)
    for instalment in original.deducts:
        if instalment not in correction.deducts:
            yield Finding.warning("instalment-forgotten", field="deducts", number=instalment.number)


def _deduction(db: Db, invoice: Invoice, instalment: Earlier) -> Iterator[Finding]:
    entry, number = invoices.entry(db, instalment.id), instalment.number
    chain = invoices.chain(db, entry.first_id)
    final = invoices.deducted_by(db, instalment.id)
    replaced = invoice.refers_to.id if invoice.refers_to else None
    if chain[0].kind != "instalment" or not instalment.vat:
        yield Finding.error("not-an-instalment", field="deducts", number=number)
    elif credit := _first_of(chain, *CREDITS):
        yield Finding.error("instalment-credited", "deducts", number=number, by=credit.number)
    elif final and final.id != replaced:
        yield Finding.error("already-deducted", field="deducts", number=number, by=final.number)
    if entry.contact_id != invoice.buyer.id:
        yield Finding.error("another-buyer", field="buyer", number=number, name=entry.buyer_name)


def _offer(db: Db, invoice: Invoice) -> Iterator[Finding]:
    offer = offers.by_number(db, invoice.offer)
    if offer.invoice:
        yield Finding.warning("offer-invoiced", "offer", number=offer.number, by=offer.invoice)
    if offer.contact_id != invoice.buyer.id:
        yield Finding.warning("another-buyer", "buyer", number=offer.number, name=offer.buyer_name)
    deducted = {instalment.number for instalment in invoice.deducts}
    if invoice.kind != "instalment":
        for number in open_instalments(db, offer.number):
            if number not in deducted:
                yield Finding.warning("instalment-forgotten", field="deducts", number=number)


def open_instalments(db: Db, offer_number: str) -> list[str]:
    """The numbers of the instalments on this offer that no final invoice has taken off."""
    instalments = [e for e in invoices.for_offer(db, offer_number) if e.kind == "instalment"]
    standing = [invoices.current(db, entry.number) for entry in instalments]
    return [entry.number for entry in standing if not invoices.deducted_by(db, entry.id)]


def _first_of(chain: list[Entry], *kinds: str) -> Entry | None:
    return next((link for link in chain if link.kind in kinds), None)

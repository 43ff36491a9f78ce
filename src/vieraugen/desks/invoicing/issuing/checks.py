"""What the law and arithmetic ask of an invoice, including what the official rules let through."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from vieraugen.core.findings import Finding
from vieraugen.core.records import field_label
from vieraugen.desks.invoicing import amounts, vat
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.contacts.checks import is_leitweg_id
from vieraugen.desks.invoicing.snapshot import Invoice, Party, total
from vieraugen.texts import Text, join, money

# § 33 UStDV: up to this amount an invoice need not give the buyer's address.
_SMALL_AMOUNT = Decimal(250)
_LARGEST_AMOUNT = Decimal(10**12)
_ADDRESS = ("name", "street", "postcode", "city")


def arithmetic(invoice: Invoice) -> Iterator[Finding]:
    for number, line in enumerate(invoice.lines, 1):
        if line.net != amounts.cents(line.quantity * line.unit_price) - line.discount:
            yield Finding.error("line-amount", field="lines", line=number)
        if not line.quantity:
            yield Finding.warning("line-without-quantity", field="lines", line=number)
    net = total(line.net for line in invoice.lines) - invoice.discount
    tax = total(amounts.percent_of(share.net, share.rate) for share in invoice.vat)
    sums = (invoice.total_net, invoice.total_vat, invoice.total_gross, invoice.amount_due)
    if sums != (net, tax, net + tax, net + tax + invoice.rounding):
        yield Finding.error("totals", field="lines")
    if invoice.amount_due < 0:
        yield Finding.error("total-negative", field="lines", amount=money(invoice.amount_due))
    elif not invoice.amount_due:
        yield Finding.warning("total-zero", field="lines")
    if any(abs(share.net) >= _LARGEST_AMOUNT for share in invoice.vat):
        yield Finding.error("total-too-large", field="lines", limit=money(_LARGEST_AMOUNT))
    if invoice.discount_amount and not invoice.discount:
        yield Finding.error("nothing-to-discount", field="discount_amount")
    if invoice.rounding:
        yield Finding.info("rounding", amount=money(invoice.rounding))


def mandatory_details(invoice: Invoice, today: date) -> Iterator[Finding]:
    """§ 14 (4) and § 14a UStG."""
    seller, buyer = invoice.seller, invoice.buyer
    if missing := _missing(seller, *_ADDRESS):
        yield Finding.error("seller-details", missing=missing)
    if not (seller.vat_id or seller.tax_number):
        yield Finding.error("seller-tax-id")
    if missing := _missing(buyer, *_address_parts(buyer)):
        small = invoice.amount_due <= _SMALL_AMOUNT and invoice.vat_case == "standard"
        report = Finding.warning if small or invoice.kind == "offer" else Finding.error
        yield report("buyer-details", field="buyer", name=buyer.name, missing=missing)
    yield from _vat_ids(invoice)
    yield from _vat_case(invoice)
    if invoice.kind != "offer":
        yield from _dates(invoice, today)
    if invoice.format != "zugferd":
        yield from _xrechnung_details(invoice)


def payee_is_us(invoice: Invoice, company: Company) -> Iterator[Finding]:
    from stdnum import bic, iban

    found = invoice.seller.iban
    if found != company.iban:
        yield Finding.error("payee-iban", field="iban", found=found, expected=company.iban or "–")
    elif not found:
        yield Finding.error("no-iban")
    elif not iban.is_valid(found):
        yield Finding.error("bad-iban", found=found)
    if company.bic and not bic.is_valid(company.bic):
        yield Finding.error("bad-bic", found=company.bic)


def _address_parts(party: Party) -> tuple[str, ...]:
    """Not every country has postcodes."""
    return _ADDRESS if party.country == "DE" else ("name", "street", "city")


def _missing(party: Party, *names: str) -> Text | None:
    empty = [field_label(name) for name in names if not getattr(party, name)]
    return join(empty) if empty else None


def _vat_ids(invoice: Invoice) -> Iterator[Finding]:
    from stdnum import vatin

    seller, buyer, case = invoice.seller, invoice.buyer, invoice.vat_case
    if seller.vat_id and not vatin.is_valid(seller.vat_id):
        yield Finding.error("bad-vat-id", name=seller.name, found=seller.vat_id)
    if case in ("intra_eu", "export") and not seller.vat_id:
        yield Finding.error("needs-vat-id", field="vat_case", name=seller.name)
    essential = case in ("intra_eu", "reverse_charge")
    if essential and not buyer.vat_id:
        yield Finding.error("needs-vat-id", field="buyer", name=buyer.name)
    if buyer.vat_id and not vatin.is_valid(buyer.vat_id):
        report = Finding.error if essential else Finding.warning
        yield report("bad-vat-id", field="buyer", name=buyer.name, found=buyer.vat_id)


def _vat_case(invoice: Invoice) -> Iterator[Finding]:
    case, country = invoice.vat_case, invoice.buyer.country
    for share in invoice.vat:
        if share.category != "S" and share.rate:
            # § 14c UStG: whoever shows VAT owes it.
            yield Finding.error("vat-not-allowed", field="lines", rate=share.rate)
        elif share.rate and invoice.seller.country == "DE" and share.rate not in vat.GERMAN_RATES:
            yield Finding.warning("unusual-rate", field="lines", rate=share.rate)
    if any(share.category == "E" for share in invoice.vat) and not invoice.exemption_reason:
        yield Finding.error("no-exemption-reason", field="exemption_reason")
    abroad, in_eu = country != invoice.seller.country, vat.in_eu(country)
    if case == "intra_eu" and not (abroad and (in_eu or invoice.buyer.vat_id.startswith("XI"))):
        yield Finding.error("not-another-member-state", field="vat_case", country=country)
    if case == "export" and in_eu:
        yield Finding.warning("export-within-eu", field="vat_case", country=country)
    if case == "standard" and abroad and (invoice.buyer.vat_id or not in_eu):
        yield Finding.warning("vat-abroad", field="vat_case", country=country)


def _dates(invoice: Invoice, today: date) -> Iterator[Finding]:
    if invoice.supply_date is None:
        yield Finding.info("supply-date-assumed", field="supply_date")
    if invoice.issue_date and invoice.issue_date != today:
        yield Finding.warning("not-dated-today", field="issue_date", date=invoice.issue_date)
    if invoice.skonto_days and invoice.skonto_days > invoice.due_in_days:
        yield Finding.error("skonto-after-due", field="skonto_days", days=invoice.due_in_days)


def _xrechnung_details(invoice: Invoice) -> Iterator[Finding]:
    """Said in the words of our own forms, before the official rules say it in theirs."""
    buyer, leitweg_id = invoice.buyer, invoice.buyer.leitweg_id
    if missing := _missing(invoice.seller, "phone", "email"):
        yield Finding.error("seller-details", missing=missing)
    if not invoice.buyer_reference:
        yield Finding.error("no-buyer-reference", field="buyer_reference")
    if not leitweg_id:
        if missing := _missing(buyer, "email"):
            yield Finding.error("buyer-details", field="buyer", name=buyer.name, missing=missing)
    elif not is_leitweg_id(leitweg_id):
        yield Finding.error("bad-leitweg-id", field="buyer", found=buyer.leitweg_id)

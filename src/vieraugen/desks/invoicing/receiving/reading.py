"""What an e-invoice says, whichever syntax it is written in. Nothing here judges it."""

from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lxml import etree

from vieraugen.desks.invoicing.rules.formats import NAMESPACES, InvoiceXml
from vieraugen.desks.invoicing.rules.peppol import signed_amount
from vieraugen.desks.invoicing.rules.terms import Term

# What ZUGFeRD 2 calls the elements of ZUGFeRD 1.
_RENAMED = {
    "SpecifiedExchangedDocumentContext": "rsm:ExchangedDocumentContext",
    "HeaderExchangedDocument": "rsm:ExchangedDocument",
    "SpecifiedSupplyChainTradeTransaction": "rsm:SupplyChainTradeTransaction",
    "ApplicableSupplyChainTradeAgreement": "ram:ApplicableHeaderTradeAgreement",
    "ApplicableSupplyChainTradeDelivery": "ram:ApplicableHeaderTradeDelivery",
    "ApplicableSupplyChainTradeSettlement": "ram:ApplicableHeaderTradeSettlement",
    "SpecifiedSupplyChainTradeAgreement": "ram:SpecifiedLineTradeAgreement",
    "SpecifiedSupplyChainTradeDelivery": "ram:SpecifiedLineTradeDelivery",
    "SpecifiedSupplyChainTradeSettlement": "ram:SpecifiedLineTradeSettlement",
    "ApplicablePercent": "ram:RateApplicablePercent",
}


@dataclass(frozen=True)
class Party:
    name: str | None = None
    street: str | None = None
    postcode: str | None = None
    city: str | None = None
    country: str | None = None
    vat_id: str | None = None
    tax_number: str | None = None
    contact: str | None = None


@dataclass(frozen=True)
class Adjustment:
    """A charge, or with a negative amount an allowance."""

    reason: str | None
    amount: Decimal


@dataclass(frozen=True)
class Line:
    id: str | None
    name: str | None
    details: tuple[str, ...]
    quantity: Decimal | None
    unit: str | None
    unit_price: Decimal | None
    price_per: Decimal | None
    vat_category: str | None
    vat_rate: Decimal | None
    adjustments: tuple[Adjustment, ...]
    net: Decimal | None


@dataclass(frozen=True)
class Tax:
    category: str | None
    rate: Decimal | None
    taxable: Decimal | None
    vat: Decimal | None
    exemption: str | None


@dataclass(frozen=True)
class Heading:
    """The few facts that name an invoice. Cheap to read, however many lines it has."""

    number: str | None = None
    issue_date: date | None = None
    currency: str | None = None
    total_gross: Decimal | None = None
    amount_due: Decimal | None = None


@dataclass(frozen=True)
class EInvoice(Heading):
    type_code: str | None = None
    seller: Party = Party()
    buyer: Party = Party()
    payee: str | None = None
    buyer_reference: str | None = None
    order: str | None = None
    preceding: tuple[str, ...] = ()
    supplied_from: date | None = None
    supplied_until: date | None = None
    due_date: date | None = None
    notes: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    ibans: tuple[str, ...] = ()
    is_direct_debit: bool = False
    remittance: str | None = None
    lines: tuple[Line, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    taxes: tuple[Tax, ...] = ()
    total_net: Decimal | None = None
    total_vat: Decimal | None = None
    prepaid: Decimal | None = None
    rounding: Decimal | None = None
    attachments: tuple[str, ...] = ()


def terms_of(xml: InvoiceXml) -> Term:
    root = _as_version_2(xml.root) if xml.syntax == "zugferd1" else xml.root
    return Term(root, xml.syntax == "ubl")


def heading(invoice: Term) -> Heading:
    return Heading(
        invoice.text("number"),
        invoice.day("issue_date"),
        invoice.text("currency"),
        invoice.number("total_gross"),
        invoice.number("amount_due"),
    )


def read(xml: InvoiceXml) -> EInvoice:
    invoice = terms_of(xml)
    period, means = invoice.one("period"), invoice.all("means")
    accounts = ("".join(text.split()).upper() for each in means for text in each.texts("account"))
    return EInvoice(
        **vars(heading(invoice)),
        type_code=invoice.text("type"),
        seller=_party(invoice.one("seller")),
        buyer=_party(invoice.one("buyer")),
        payee=invoice.text("payee_name"),
        buyer_reference=invoice.text("buyer_reference"),
        order=invoice.text("order"),
        preceding=tuple(invoice.texts("preceding")),
        supplied_from=(period and period.day("start")) or invoice.day("delivery_date"),
        supplied_until=period.day("end") if period else None,
        due_date=invoice.day("due_date"),
        notes=tuple(invoice.texts("note")),
        terms=tuple(invoice.texts("terms")),
        ibans=tuple(dict.fromkeys(accounts)),
        is_direct_debit=any(each.text("means_code") in ("49", "59") for each in means),
        remittance=invoice.text("remittance"),
        lines=tuple(map(_line, invoice.all("line"))),
        adjustments=tuple(map(_adjustment, invoice.all("adjustment"))),
        taxes=tuple(map(_tax, invoice.all("tax"))),
        total_net=invoice.number("total_net"),
        total_vat=_total_vat(invoice),
        prepaid=invoice.number("prepaid"),
        rounding=invoice.number("rounding"),
        attachments=tuple(each.element.get("filename", "") for each in invoice.all("attachment")),
    )


def _total_vat(invoice: Term) -> Decimal | None:
    """A second total may give the VAT in the seller's own currency."""
    own = (None, invoice.text("currency"))
    totals = (each for each in invoice.all("tax_total") if each.element.get("currencyID") in own)
    return next((total.as_number for total in totals), None)


def _party(party: Term | None) -> Party:
    if party is None:
        return Party()
    address, contact = party.one("address") or party, party.one("contact") or party
    ways = [*contact.texts("contact_name"), *contact.texts("phone"), *contact.texts("email")]
    return Party(
        name=party.text("name"),
        street=", ".join(address.texts("street")) or None,
        postcode=address.text("postcode"),
        city=address.text("city"),
        country=address.text("country"),
        vat_id=party.text("vat_id"),
        tax_number=party.text("tax_number"),
        contact=", ".join(ways) or None,
    )


def _line(line: Term) -> Line:
    quantity = line.one("quantity")
    return Line(
        id=line.text("line_id"),
        name=line.text("item_name"),
        details=tuple(line.texts("item_detail")),
        quantity=quantity.as_number if quantity else None,
        unit=quantity.element.get("unitCode") if quantity else None,
        unit_price=line.number("net_price"),
        price_per=line.number("price_per"),
        vat_category=line.text("line_category"),
        vat_rate=line.number("line_rate"),
        adjustments=tuple(map(_adjustment, line.all("line_adjustment"))),
        net=line.number("line_net"),
    )


def _adjustment(adjustment: Term) -> Adjustment:
    return Adjustment(adjustment.text("reason"), signed_amount(adjustment))


def _tax(tax: Term) -> Tax:
    rate, taxable, vat = (tax.number(term) for term in ("rate", "taxable", "vat"))
    return Tax(tax.text("category"), rate, taxable, vat, tax.text("exemption"))


def _as_version_2(root: etree._Element) -> etree._Element:
    root = deepcopy(root)
    for element in root.iterdescendants(etree.Element):
        name = etree.QName(element).localname
        if name == "SpecifiedTradeSettlementMonetarySummation":
            level = "Header" if "Header" in str(next(element.iterancestors()).tag) else "Line"
            name = f"SpecifiedTradeSettlement{level}MonetarySummation"
        prefix, _, name = _RENAMED.get(name, f"ram:{name}").partition(":")
        element.tag = f"{{{NAMESPACES[prefix]}}}{name}"
    return root

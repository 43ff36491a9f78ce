"""EN 16931 in CII and UBL. The templates name each business term (BT) where it is not obvious."""

from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vieraugen.desks.invoicing import wording
from vieraugen.desks.invoicing.output.units import unit_code
from vieraugen.desks.invoicing.snapshot import Issued, Kind
from vieraugen.desks.invoicing.vat import EXEMPTION_CODES
from vieraugen.texts import say

if TYPE_CHECKING:
    from jinja2 import Environment

_EN_16931 = "urn:cen.eu:en16931:2017"
_XRECHNUNG = f"{_EN_16931}#compliant#urn:xeinkauf.de:kosit:xrechnung_3.0"
_PEPPOL_BILLING = "urn:fdc:peppol.eu:2017:poacc:billing:01:1.0"
_TYPE_CODES: dict[Kind, str] = {
    "invoice": "380",
    "final": "380",
    "instalment": "326",
    "correction": "384",
    "credit_note": "381",
    "cancellation": "381",
}
_SEPA_TRANSFER, _NOT_DEFINED = "58", "1"


def write(invoice: Issued) -> bytes:
    """UTF-8, with no byte order mark."""
    template = "ubl.xml" if invoice.format == "xrechnung_ubl" else "cii.xml"
    xrechnung = invoice.format != "zugferd"
    seller, buyer = invoice.seller, invoice.buyer
    # BR-O-02: an invoice that is not subject to VAT names no VAT id.
    with_vat_ids = invoice.vat_case != "not_taxable"
    seller_vat_id = seller.vat_id if with_vat_ids else ""
    iban = "" if invoice.credits else seller.iban
    values = {
        "invoice": invoice,
        "seller": seller,
        "buyer": buyer,
        "xrechnung": xrechnung,
        "specification": _XRECHNUNG if xrechnung else _EN_16931,
        "process": _PEPPOL_BILLING if xrechnung else "",
        "type_code": _TYPE_CODES[invoice.kind],
        "notes": _notes(invoice),
        "preceding": (invoice.refers_to,) if invoice.refers_to else invoice.deducts,
        "seller_vat_id": seller_vat_id,
        # BR-CO-26: without a VAT id, the seller needs another identifier (BT-29).
        "seller_id": "" if seller_vat_id else seller.tax_number or seller.vat_id,
        "legal_details": ", ".join(filter(None, [seller.register_entry, seller.directors])),
        "buyer_vat_id": buyer.vat_id if with_vat_ids else "",
        "buyer_endpoint": ("0204", buyer.leitweg_id) if buyer.leitweg_id else ("EM", buyer.email),
        "iban": iban,
        "payment_means": _SEPA_TRANSFER if iban else _NOT_DEFINED,
        "terms": _terms(invoice),
        "discount_reason": say("letter.discount")(invoice.language),
        "exemption_codes": EXEMPTION_CODES,
    }
    return _templates().get_template(template).render(values).encode()


def _notes(invoice: Issued) -> list[str]:
    introduction = wording.introduction(invoice)
    # BR-Z-10: a rate of zero is no exemption, so its reason is only a note.
    reason = invoice.exemption_reason if invoice.vat_case == "zero_rated" else ""
    notes = [introduction(invoice.language) if introduction else "", reason, invoice.note]
    return [note for note in notes if note]


def _terms(invoice: Issued) -> str:
    terms = wording.terms(invoice)(invoice.language)
    if not invoice.skonto_percent:
        return terms
    # BR-DE-18: this exact form, on a line of its own that is ended.
    return f"{terms}\n#SKONTO#TAGE={invoice.skonto_days}#PROZENT={invoice.skonto_percent:.2f}#\n"


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{value:f}" if isinstance(value, Decimal) else value,
    )
    environment.filters["unit_code"] = unit_code
    return environment

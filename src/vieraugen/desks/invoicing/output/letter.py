"""The page that people read. Typst gets every text as data, so none of it is ever markup."""

import json
import re
import threading
from datetime import UTC, datetime, time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from stdnum import iban

from vieraugen.desks.invoicing import wording
from vieraugen.desks.invoicing.output import pictures
from vieraugen.desks.invoicing.snapshot import Issued, Seller
from vieraugen.errors import BadInput
from vieraugen.texts import Text, join, money, say, show

if TYPE_CHECKING:
    import typst

_HERE = Path(__file__).parent
_MISSING_GLYPH = re.compile(r'the text `?"(.+)"`? could not be displayed')
_one_at_a_time = threading.Lock()


def render(invoice: Issued, logo: bytes | None = None, *, sample: bool = False) -> bytes:
    """A PDF/A-3b. Raises `BadInput` if no font has one of the characters."""
    import typst

    letter = _letter(invoice, sample) | {
        "logo": pictures.as_svg(logo) if logo else "",
        "giro": "" if sample else pictures.giro_code(invoice),
    }
    source = _call(json.dumps(letter, default=lambda value: show(value, invoice.language)))
    made = datetime.combine(invoice.issue_date, time(), UTC)
    try:
        with _one_at_a_time:
            pdf = _compiler().compile(source, pdf_standards="a-3b", timestamp=made, pdf_tags=False)
    except typst.TypstError as error:
        if missing := _MISSING_GLYPH.search(error.message):
            raise BadInput("letter.missing_glyph", text=missing[1]) from None
        raise BadInput("letter.failed", cause=error.message) from None
    assert isinstance(pdf, bytes)
    return pdf


def _call(letter: str) -> bytes:
    """The JSON as one string literal, in which only these two characters have a meaning.

    Typst's `sys_inputs` would be plainer, but a change to them voids all that it has cached.
    """
    literal = letter.replace("\\", "\\\\").replace('"', '\\"')
    return f'#import "letter.typ": typeset\n#typeset(json(bytes("{literal}")))'.encode()


@cache
def _compiler() -> "typst.Compiler":
    import typst

    fonts = typst.Fonts(include_system_fonts=False, font_paths=[_HERE / "fonts"])
    return typst.Compiler(root=_HERE, font_paths=fonts)


def _letter(invoice: Issued, sample: bool) -> dict[str, object]:
    """What `letter.typ` reads."""
    seller, buyer = invoice.seller, invoice.buyer
    closing = [invoice.exemption_reason, invoice.note, wording.terms(invoice)]
    return {
        "language": invoice.language,
        "title": join([wording.kind_name(invoice.kind), invoice.number], " "),
        "watermark": say("letter.draft") if sample else "",
        "seller": seller.name,
        "return_address": f"{seller.name} · {seller.street} · {seller.postcode} {seller.city}",
        "address": wording.address(buyer, abroad=buyer.country != seller.country),
        "facts": _facts(invoice),
        "introduction": wording.introduction(invoice) or _opening(invoice),
        "head": wording.line_head(invoice),
        "lines": [wording.line_cells(n, line) for n, line in enumerate(invoice.lines, 1)],
        "totals": [(name, money(amount)) for name, amount in wording.totals(invoice)],
        "closing": [paragraph for paragraph in closing if paragraph],
        "giro_caption": say("letter.giro"),
        "footer": _footer(seller),
        "page_of": say("letter.page_of"),
    }


def _opening(invoice: Issued) -> Text | str:
    return "" if invoice.credits else say(f"letter.opening.{invoice.kind}")


def _facts(invoice: Issued) -> list[tuple[Text, object]]:
    billed = invoice.kind != "offer"
    supply_name, supplied = wording.supply(invoice)
    facts = [
        (say("letter.invoice_number" if billed else "letter.number"), invoice.number),
        (say("letter.invoice_date" if billed else "letter.date"), invoice.issue_date),
        (supply_name, billed and supplied),
        (say("letter.customer_number"), invoice.buyer.customer_number),
        (say("letter.your_reference"), invoice.buyer_reference),
        (say("letter.your_order"), invoice.order_number),
        (say("letter.your_vat_id"), invoice.buyer.vat_id),
        (say("letter.our_offer"), invoice.offer),
        (say("letter.contact"), invoice.seller.contact_person),
    ]
    return [(name, value) for name, value in facts if value]


def _footer(seller: Seller) -> list[list[object]]:
    def named(key: str, value: str) -> Text | None:
        return join([say(key), value], " ") if value else None

    columns: list[list[object]] = [
        [
            seller.name,
            f"{seller.street}, {seller.postcode} {seller.city}",
            seller.phone,
            seller.email,
            seller.website,
        ],
        [
            named("letter.vat_id", seller.vat_id),
            named("letter.tax_number", seller.tax_number),
            seller.register_entry,
            named("letter.directors", seller.directors),
        ],
        [
            seller.bank,
            named("letter.iban", iban.format(seller.iban)),
            named("letter.bic", seller.bic),
        ],
    ]
    return [[line for line in column if line] for column in columns if any(column)]

"""An invoice or offer as the person sees it before approving, and afterwards on its page."""

from stdnum import iban

from vieraugen.core.blocks import Block, Facts, Paragraph, Table
from vieraugen.core.records import field_label
from vieraugen.desks.invoicing import wording
from vieraugen.desks.invoicing.snapshot import Invoice, Issued
from vieraugen.texts import Text, join, money, say, verbatim

_FIGURE_COLUMNS = (1, 2, 3, 4)


def summary(invoice: Invoice) -> Text:
    kind, amount = wording.kind_name(invoice.kind), money(invoice.amount_due)
    return say("invoice.summary", kind=kind, buyer=invoice.buyer.name, amount=amount)


def summary_with_period(invoice: Invoice) -> Text:
    """Tells apart the proposals of a recurring invoice, which differ in nothing else."""
    period = [wording.supply(invoice)[1]] if invoice.supply_end else []
    return join([summary(invoice), *period])


def preview(invoice: Invoice) -> list[Block]:
    """The lines go without their numbers, which a narrow panel has no room for."""
    cells = (wording.line_cells(0, line)[1:] for line in invoice.lines)
    totals = ((name, money(amount)) for name, amount in wording.totals(invoice))
    introduction = wording.introduction(invoice)
    closing = (invoice.exemption_reason, invoice.note)
    return [
        *([Paragraph(introduction)] if introduction else []),
        Facts.of((field_label("buyer"), _address(invoice))),
        Table.of(wording.line_head(invoice)[1:], cells, _FIGURE_COLUMNS),
        Table.of([say("invoice.column.sums"), say("invoice.column.amount")], totals, [1]),
        *(Paragraph(verbatim(paragraph)) for paragraph in closing if paragraph),
        _offer_facts(invoice) if invoice.kind == "offer" else _invoice_facts(invoice),
    ]


def _address(invoice: Invoice) -> Text:
    abroad = invoice.buyer.country != invoice.seller.country
    return join(wording.address(invoice.buyer, abroad))


def _invoice_facts(invoice: Invoice) -> Facts:
    supply_name, supplied = wording.supply(invoice)
    asks = not invoice.credits
    terms = wording.terms(invoice) if isinstance(invoice, Issued) else wording.agreed_terms(invoice)
    return Facts.of(
        (field_label("issue_date"), invoice.issue_date or say("invoice.on_approval")),
        (supply_name, supplied or say("invoice.as_invoice_date")),
        (say("invoice.terms"), terms if asks else None),
        (say("letter.iban"), iban.format(invoice.seller.iban) if asks else None),
        (field_label("buyer_reference"), invoice.buyer_reference),
        (field_label("order_number"), invoice.order_number),
        (field_label("offer"), invoice.offer),
        (field_label("format"), say(f"choice.{invoice.format}")),
        (field_label("language"), None if invoice.language == "de" else say("invoice.in_english")),
    )


def _offer_facts(offer: Invoice) -> Facts:
    return Facts.of(
        (field_label("valid_days"), offer.valid_days),
        (say("invoice.terms"), wording.agreed_terms(offer)),
        (field_label("buyer_reference"), offer.buyer_reference),
        (field_label("language"), None if offer.language == "de" else say("invoice.in_english")),
    )

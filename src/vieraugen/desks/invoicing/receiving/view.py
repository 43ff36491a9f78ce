"""An e-invoice laid out for reading, as blocks that pages and the terminal both draw."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from stdnum import iban

from vieraugen.core.blocks import Block, Facts, Paragraph, Table, plain_text
from vieraugen.desks.invoicing.receiving.reading import Adjustment, EInvoice, Line, Party
from vieraugen.texts import Text, join, label, money, say, verbatim

_SKONTO = re.compile(r"#SKONTO#TAGE=(\d{1,9})#PROZENT=(\d{1,9}\.\d\d)#(?:BASISBETRAG=([-\d.]+)#)?")


@dataclass(frozen=True)
class View:
    seller: Facts
    buyer: Facts
    details: Facts
    lines: Table
    taxes: Table
    totals: Facts
    payment: Facts
    notes: tuple[Paragraph, ...]

    @property
    def blocks(self) -> list[Block]:
        tables = [table for table in (self.lines, self.taxes) if table.rows]
        parties = [self.details, self.seller, self.buyer]
        return [*parties, *tables, self.totals, self.payment, *self.notes]


def view_of(invoice: EInvoice) -> View:
    return View(
        _party("seller", invoice.seller),
        _party("buyer", invoice.buyer),
        _details(invoice),
        _lines(invoice),
        _taxes(invoice),
        _totals(invoice),
        _payment(invoice),
        tuple(Paragraph(verbatim(_dedented(note))) for note in invoice.notes),
    )


def as_text(invoice: EInvoice) -> str:
    """For the search index."""
    return re.sub(r"[ |-]{3,}|\|", " ", plain_text(view_of(invoice).blocks, "de"))


def _facts(**values: object) -> Facts:
    return Facts.of(*((say(f"view.{name}"), value) for name, value in values.items()))


def _amount(invoice: EInvoice, amount: Decimal | None) -> Text | None:
    return None if amount is None else money(amount, invoice.currency)


def _party(role: str, party: Party) -> Facts:
    town = " ".join(filter(None, (party.postcode, party.city)))
    address = "\n".join(filter(None, (party.name, party.street, town, party.country)))
    ids = {"vat_id": party.vat_id, "tax_number": party.tax_number, "contact": party.contact}
    return _facts(**{role: address}, **ids)


def _details(invoice: EInvoice) -> Facts:
    supplied = [day for day in (invoice.supplied_from, invoice.supplied_until) if day]
    return _facts(
        type=label(f"view.type_{invoice.type_code}", invoice.type_code or "?"),
        number=invoice.number,
        issue_date=invoice.issue_date,
        supplied=join(supplied, " – ") if supplied else None,
        buyer_reference=invoice.buyer_reference,
        order=invoice.order,
        preceding=", ".join(invoice.preceding),
    )


def _lines(invoice: EInvoice) -> Table:
    def row(line: Line) -> tuple[object, ...]:
        unit = label(f"view.unit_{line.unit}", line.unit or "")
        price = [_amount(invoice, line.unit_price)]
        if line.price_per not in (None, 1):
            price.append(verbatim(_trimmed(line.price_per)))
        changes = (join(_adjustment(invoice, each), ": ") for each in line.adjustments)
        description = join([line.name, *map(_dedented, line.details), *changes], "\n")
        quantity = join([_trimmed(line.quantity), unit], " ")
        rate = _rate(line.vat_category, line.vat_rate)
        return line.id, description, quantity, join(price, " / "), rate, _amount(invoice, line.net)

    head = ("position", "item", "quantity", "unit_price", "rate", "net")
    return Table.of((say(f"view.{name}") for name in head), map(row, invoice.lines), (2, 3, 4, 5))


def _taxes(invoice: EInvoice) -> Table:
    rows = (
        (
            join(filter(None, [_rate(tax.category, tax.rate), tax.exemption]), ": "),
            _amount(invoice, tax.taxable),
            _amount(invoice, tax.vat),
        )
        for tax in invoice.taxes
    )
    return Table.of((say(f"view.{name}") for name in ("rate", "net", "vat")), rows, (1, 2))


def _totals(invoice: EInvoice) -> Facts:
    sums = _facts(
        net=_amount(invoice, invoice.total_net),
        vat=_amount(invoice, invoice.total_vat),
        gross=_amount(invoice, invoice.total_gross),
        prepaid=_amount(invoice, invoice.prepaid or None),
        rounding=_amount(invoice, invoice.rounding or None),
        due=_amount(invoice, invoice.amount_due),
    )
    return Facts((*(_adjustment(invoice, each) for each in invoice.adjustments), *sums.items))


def _payment(invoice: EInvoice) -> Facts:
    terms = list(_terms(invoice))
    return _facts(
        due_date=invoice.due_date,
        terms=join(terms, "\n") if terms else None,
        direct_debit=invoice.is_direct_debit or None,
        payee=invoice.payee,
        iban="\n".join(map(iban.format, invoice.ibans)),
        remittance=invoice.remittance,
    )


def _terms(invoice: EInvoice) -> Iterator[Text]:
    for line in (line for terms in invoice.terms for line in _dedented(terms).splitlines()):
        if skonto := _SKONTO.fullmatch(line):
            days, percent, base = skonto.groups()
            key = "view.skonto_on" if base else "view.skonto"
            yield say(key, days=days, percent=_trimmed(Decimal(percent)), base=base)
        else:
            yield verbatim(line)


def _adjustment(invoice: EInvoice, adjustment: Adjustment) -> tuple[Text, Text]:
    kind = say("view.allowance" if adjustment.amount < 0 else "view.charge")
    return verbatim(adjustment.reason or kind), money(adjustment.amount, invoice.currency)


def _rate(category: str | None, rate: Decimal | None) -> Text:
    if category in ("S", None) or rate:
        return join([_trimmed(rate), "%"], "\u00a0") if rate is not None else verbatim("")
    return label(f"category.{category}", category or "")


def _trimmed(number: Decimal | None) -> Decimal | None:
    return number if number is None else number.normalize()


def _dedented(text: str) -> str:
    """XML that was indented for looks has spaces inside its texts."""
    return "\n".join(filter(None, map(str.strip, text.splitlines())))

"""The sentences of an invoice. The card, the PDF and the XML all take them from here."""

from datetime import timedelta
from decimal import Decimal

from vieraugen.desks.invoicing.amounts import percent_of
from vieraugen.desks.invoicing.snapshot import Invoice, Issued, Party, Position, VatShare, total
from vieraugen.texts import Text, join, money, say, verbatim


def kind_name(kind: str) -> Text:
    return say(f"letter.title.{kind}")


def address(party: Party, abroad: bool) -> list[Text]:
    """DIN 5008: the country comes last, in capitals, and only on letters that go abroad."""
    lines = [party.name, party.contact_person, party.street, f"{party.postcode} {party.city}"]
    written = [verbatim(line.strip()) for line in lines if line.strip()]
    return [*written, _country(party.country)] if abroad else written


def introduction(invoice: Invoice) -> Text | None:
    """How the document stands to earlier ones."""
    if earlier := invoice.refers_to:
        key = f"letter.about.{invoice.kind}"
        return say(key, number=earlier.number, date=earlier.issue_date)
    if invoice.kind == "final":
        shares = [*invoice.vat, *(share for earlier in invoice.deducts for share in earlier.vat)]
        net, vat = total(share.net for share in shares), total(share.vat for share in shares)
        return say("letter.about.final", net=money(net), vat=money(vat))
    return say("letter.about.instalment") if invoice.kind == "instalment" else None


def supply(invoice: Invoice) -> tuple[Text, Text | None]:
    if invoice.supply_end:
        return say("letter.supply_period"), join([invoice.supply_date, invoice.supply_end], " – ")
    return say("letter.supply_date"), verbatim(invoice.supply_date) if invoice.supply_date else None


def line_head(invoice: Invoice) -> list[Text]:
    prices = "gross" if invoice.prices_are_gross else "net"
    names = ["position", "description", "quantity", "unit_price", "vat", f"amount_{prices}"]
    return [say(f"letter.{name}") for name in names]


def line_cells(number: int, line: Position) -> list[object]:
    """Prices stand as they were quoted, so a buyer who was told gross prices finds them again."""
    description: object = line.description
    if line.discount_percent:
        description = join([description, say("letter.less", percent=line.discount_percent)], "\n")
    return [
        str(number),
        description,
        join([line.quantity, line.unit], " ") if line.unit else verbatim(line.quantity),
        money(line.quoted_price),
        join([line.vat_rate, "%"], "\xa0") if line.category in ("S", "Z") else "–",
        money(line.quoted),
    ]


def vat_name(share: VatShare) -> Text:
    if share.category in ("S", "Z"):
        return say("letter.vat_on", rate=share.rate, net=money(share.net))
    return say("letter.no_vat_on", net=money(share.net))


def totals(invoice: Invoice) -> list[tuple[Text, Decimal]]:
    """From the sum of the lines down to the amount due, which comes last."""
    rows = []
    if invoice.discount_amount:
        subtotal = "letter.subtotal_gross" if invoice.prices_are_gross else "letter.subtotal"
        rows.append((say(subtotal), total(line.quoted for line in invoice.lines)))
        rows.append((_discount_name(invoice), -invoice.discount_amount))
    rows.append((say("letter.total_net"), invoice.total_net))
    rows += [(vat_name(share), share.vat) for share in invoice.vat]
    if invoice.rounding:
        rows.append((say("letter.rounding"), invoice.rounding))
    last = "letter.total_credit" if invoice.credits else "letter.total_due"
    return [*rows, (say(last), invoice.amount_due)]


def terms(invoice: Issued) -> Text:
    if invoice.kind == "offer":
        until = invoice.issue_date + timedelta(invoice.valid_days or 0)
        parts = [say("letter.valid_until", date=until), agreed_terms(invoice)]
    elif invoice.credits:
        parts = [say("letter.credited")]
    elif not invoice.amount_due:
        parts = [say("letter.nothing_due")]
    else:
        parts = [say("letter.pay_by", amount=money(invoice.amount_due), date=invoice.due_date)]
        if invoice.kind == "correction":
            parts.append(say("letter.less_what_was_paid"))
        if invoice.skonto_percent and invoice.skonto_days:
            less = invoice.amount_due - percent_of(invoice.amount_due, invoice.skonto_percent)
            until = invoice.issue_date + timedelta(invoice.skonto_days)
            percent = invoice.skonto_percent
            parts.append(say("letter.skonto_by", date=until, percent=percent, amount=money(less)))
    return join(parts, " ")


def agreed_terms(invoice: Invoice) -> Text:
    """The terms in days, for a document that has no date yet or asks for no payment yet."""
    days = invoice.due_in_days
    parts = [say("letter.due_in", days=days) if days else say("letter.due_at_once")]
    if invoice.skonto_percent:
        percent, days = invoice.skonto_percent, invoice.skonto_days or 0
        parts.append(say("letter.skonto_in", percent=percent, days=days))
    return join(parts, " ")


def _discount_name(invoice: Invoice) -> Text:
    if invoice.discount_percent:
        base = total(line.quoted for line in invoice.lines if not line.deducts)
        return say("letter.discount_percent", percent=invoice.discount_percent, base=money(base))
    return say("letter.discount")


def _country(code: str) -> Text:
    from babel import Locale

    return Text(*(Locale(tongue).territories.get(code, code).upper() for tongue in ("de", "en")))

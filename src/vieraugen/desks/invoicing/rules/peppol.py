"""The rules that XRechnung 3 takes from Peppol BIS Billing 3.0."""

from collections.abc import Iterator
from decimal import Decimal

from vieraugen.core.findings import Severity
from vieraugen.desks.invoicing.rules.breach import Breach
from vieraugen.desks.invoicing.rules.terms import Term


def peppol_rules(invoice: Term) -> Iterator[Breach]:
    slack = slack_of(invoice)
    yield from _heading(invoice)
    yield from _currencies(invoice)
    for adjustment in invoice.all("adjustment"):
        yield from _adjustment(adjustment, slack)
    period = invoice.one("period")
    for line in invoice.all("line"):
        for adjustment in line.all("line_adjustment"):
            yield from _adjustment(adjustment, slack)
        yield from _price(line)
        yield from (_breach("R101", each) for each in line.all("other_line_document"))
        if period:
            yield from _within(period, line)
        if invoice.is_ubl and abs(line_difference(line)) > slack:
            yield _breach("R120", line, "warning")


def slack_of(invoice: Term) -> Decimal:
    """How far a product may be off through rounding. Forints are billed in whole units."""
    return Decimal("0.5" if invoice.text("currency") == "HUF" else "0.02")


def line_difference(line: Term) -> Decimal:
    """The line's amount, less what its quantity, price, charges and allowances come to."""
    quantity, price = line.number("quantity"), line.number("net_price") or Decimal(0)
    expected = (1 if quantity is None else quantity) * price / (line.number("price_per") or 1)
    expected += sum(map(signed_amount, line.all("line_adjustment")))
    return (line.number("line_net") or 0) - expected


def signed_amount(adjustment: Term) -> Decimal:
    amount = adjustment.number("amount") or Decimal(0)
    return amount if adjustment.text("is_charge") in ("true", "1") else -amount


def _breach(rule: str, at: Term, severity: Severity = "error") -> Breach:
    return Breach(f"PEPPOL-EN16931-{rule}", at, severity)


def _heading(invoice: Term) -> Iterator[Breach]:
    if not invoice.one("process"):
        yield _breach("R001", invoice)
    yield from (_breach("R008", empty) for empty in invoice.all("empty_element"))
    for role, rule in (("buyer", "R010"), ("seller", "R020")):
        for party in invoice.all(role):
            if not party.one("electronic_address"):
                yield _breach(rule, party)
    for means in invoice.all("means"):
        if means.text("means_code") in ("49", "59") and not invoice.one("mandate"):
            yield _breach("R061", means)


def _currencies(invoice: Term) -> Iterator[Breach]:
    currency, tax_currency = invoice.text("currency"), invoice.text("tax_currency")
    if tax_currency and tax_currency == currency:
        yield _breach("R005", invoice)
    totals = invoice.all("tax_total")
    own = [total for total in totals if total.element.get("currencyID") == currency]
    foreign = [total for total in totals if total.element.get("currencyID") != currency]
    if invoice.is_ubl:
        main = len(invoice.all("tax_total_with_breakdown"))
        main_is_right, others = main == 1, len(totals) - main
    else:
        # BT-110 is optional in CII.
        main_is_right, others = len(own) <= 1, len(foreign)
    if not main_is_right:
        yield _breach("R053", invoice)
    if others != (1 if tax_currency else 0):
        yield _breach("R054", invoice)
    if tax_currency and own and foreign:
        first, second = own[0].as_number or 0, foreign[0].as_number or 0
        # Peppol's UBL rule lets zero have either sign; its CII rule counts zero as positive.
        if first * second < 0 if invoice.is_ubl else (first < 0) != (second < 0):
            yield _breach("R055", foreign[0])


def _adjustment(adjustment: Term, slack: Decimal) -> Iterator[Breach]:
    base, percent = adjustment.number("base"), adjustment.number("percent")
    if base is not None and percent is not None:
        if abs((adjustment.number("amount") or 0) - base * percent / 100) > slack:
            yield _breach("R040", adjustment)
    elif percent is not None:
        yield _breach("R041", adjustment)
    elif base is not None:
        yield _breach("R042", adjustment)
    if adjustment.text("is_charge") not in ("true", "false"):
        yield _breach("R043", adjustment)


def _price(line: Term) -> Iterator[Breach]:
    discounts = line.all("price_discount")
    for discount in discounts:
        if not line.is_ubl and discount.text("is_charge") not in ("true", "false"):
            yield _breach("R043", discount)
        if discount.text("is_charge") != "false":
            yield _breach("R044", discount)
    if (gross := line.number("gross_price")) is not None:
        reduced = gross - sum(discount.number("amount") or 0 for discount in discounts)
        if line.number("net_price") != reduced:
            yield _breach("R046", line)
    for per in [*line.all("price_per"), *line.all("gross_price_per")]:
        if (per.as_number or 0) <= 0:
            yield _breach("R121", per)
        unit, quantity = per.element.get("unitCode"), line.one("quantity")
        if unit is not None and quantity and unit != quantity.element.get("unitCode"):
            yield _breach("R130", per)


def _within(period: Term, line: Term) -> Iterator[Breach]:
    start, end = period.day("start"), period.day("end")
    for own in line.all("line_period"):
        if start and (own.day("start") or start) < start:
            yield _breach("R110", own)
        if end and (own.day("end") or end) > end:
            yield _breach("R111", own)

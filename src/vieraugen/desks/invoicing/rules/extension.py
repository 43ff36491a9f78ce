"""The XRechnung extension's rules (BR-DEX), and what XRechnung changes in the standard's own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

from vieraugen.desks.invoicing.rules.breach import Breach
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.desks.invoicing.rules.xrechnung import CLEAN_VEHICLES

# The schemes for digital health applications (DiGA).
_HEALTH = {"XR01", "XR02", "XR03"}
# A code list of the standard: the rule that takes its place, the attribute, and the added codes.
_WIDER_LISTS = {
    "BR-CL-24": ("BR-DEX-01", "mimeCode", {"application/xml"}),
    "BR-CL-10": ("BR-DEX-04", "schemeID", _HEALTH),
    "BR-CL-11": ("BR-DEX-05", "schemeID", _HEALTH),
    "BR-CL-21": ("BR-DEX-06", "schemeID", _HEALTH),
    "BR-CL-25": ("BR-DEX-07", "schemeID", _HEALTH),
    "BR-CL-26": ("BR-DEX-08", "schemeID", _HEALTH),
}
# BR-DEX-09 takes the place of the first; the others forbid third-party payments and sub-lines.
_LIFTED_IN_UBL = {"BR-CO-16", "UBL-CR-470", "UBL-CR-646"}
# As KoSIT's validator configuration grades them: units and item schemes.
_ONLY_WARNINGS = {"BR-CL-21", "BR-CL-23"}


def regrade(standard: Iterable[Breach], specification: str, is_extension: bool) -> Iterator[Breach]:
    for breach in standard:
        element = breach.at.element
        if is_extension and breach.rule in _WIDER_LISTS:
            rule, attribute, added = _WIDER_LISTS[breach.rule]
            if element.get(attribute, "").strip() not in added:
                yield replace(breach, rule=rule)
        elif specification == CLEAN_VEHICLES and breach.rule == "BR-CL-13":
            if element.get("listID") != "CVD":
                yield replace(breach, rule="BR-TMP-CVD-01")
        elif breach.rule in _ONLY_WARNINGS:
            yield replace(breach, severity="warning")
        elif not (is_extension and breach.at.is_ubl and breach.rule in _LIFTED_IN_UBL):
            yield breach


def extension_rules(invoice: Term) -> Iterator[Breach]:
    if invoice.is_ubl:
        yield from _sub_lines(invoice)
        yield from _third_party_payments(invoice)
    else:
        nested = (line for line in invoice.all("line") if line.one("parent_line"))
        yield from (Breach("BR-DEX-15", line, "warning") for line in nested)


def _sub_lines(invoice: Term) -> Iterator[Breach]:
    sub_lines = invoice.all("any_sub_line")
    for line in [*invoice.all("line"), *sub_lines]:
        parts = [part.number("line_net") or 0 for part in line.all("sub_line")]
        if parts and line.number("line_net") != sum(parts):
            yield Breach("BR-DEX-02", line, "warning")
    yield from (Breach("BR-DEX-03", line) for line in sub_lines if len(line.all("line_tax")) != 1)


def _third_party_payments(invoice: Term) -> Iterator[Breach]:
    required = {
        "payment_type": "BR-DEX-10",
        "payment_amount": "BR-DEX-11",
        "payment_description": "BR-DEX-12",
    }
    paid = Decimal(0)
    for payment in invoice.all("third_party_payment"):
        yield from (
            Breach(rule, payment) for term, rule in required.items() if not payment.text(term)
        )
        amount = payment.one("payment_amount") or payment
        if len((payment.text("payment_amount") or "").partition(".")[2]) > 2:
            yield Breach("BR-DEX-13", amount)
        if amount.element.get("currencyID") != invoice.text("currency"):
            yield Breach("BR-DEX-14", amount)
        paid += payment.number("payment_amount") or 0
    gross, prepaid, rounding, due = (
        invoice.number(term) or 0 for term in ("total_gross", "prepaid", "rounding", "amount_due")
    )
    if abs(gross - prepaid + rounding + paid - due) >= Decimal("0.005"):
        yield Breach("BR-DEX-09", invoice.one("amount_due") or invoice)

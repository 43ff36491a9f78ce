"""XRechnung's national rules (BR-DE), for CII and UBL alike, after specification 3.0.2."""

import re
from collections.abc import Iterator

from stdnum.iso7064 import mod_97_10

from vieraugen.desks.invoicing.rules.breach import Breach
from vieraugen.desks.invoicing.rules.terms import Term

CIUS = "urn:cen.eu:en16931:2017#compliant#urn:xeinkauf.de:kosit:xrechnung_3.0"
EXTENSION = f"{CIUS}#conformant#urn:xeinkauf.de:kosit:extension:xrechnung_3.0"
CLEAN_VEHICLES = f"{CIUS}#compliant#urn:xeinkauf.de:kosit:xrechnung:cvd_0.9"

_TYPE_CODES = {"326", "380", "381", "384", "389", "875", "876", "877"}
_CATEGORIES_NEEDING_A_TAX_ID = {"S", "Z", "E", "AE", "K", "G", "L", "M"}
_AMOUNT = r"[0-9]+\.[0-9]{2}"
_SKONTO = re.compile(rf"#SKONTO#TAGE=[0-9]+#PROZENT={_AMOUNT}#(BASISBETRAG=-?{_AMOUNT}#)?")
_EMAIL = re.compile(r"[^@\s]+@[^@.\s]+(\.[^@.\s]+)+")
_ABSOLUTE_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:")
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[a-zA-Z0-9]{0,30}")
# For each way to pay: its rule, its codes, and the group that it alone may have.
_WAYS_TO_PAY = (
    ("BR-DE-23", {"30", "58"}, "transfer"),
    ("BR-DE-24", {"48", "54", "55"}, "card"),
    ("BR-DE-25", {"59"}, "direct_debit"),
)


def national_rules(invoice: Term, specification: str) -> Iterator[Breach]:
    if specification not in (CIUS, EXTENSION, CLEAN_VEHICLES):
        yield Breach("BR-DE-21", invoice, "warning")
    for rules in (_heading, _parties, _tax, _skonto, _payment, _direct_debit, _attachments):
        yield from rules(invoice)
    if specification == CLEAN_VEHICLES:
        yield from _clean_vehicles(invoice)


def _required(group: Term, **rules: str) -> Iterator[Breach]:
    return (Breach(rule, group) for term, rule in rules.items() if not group.text(term))


def _heading(invoice: Term) -> Iterator[Breach]:
    yield from _required(invoice, buyer_reference="BR-DE-15")
    if invoice.text("type") not in _TYPE_CODES:
        yield Breach("BR-DE-17", invoice, "warning")
    if invoice.text("type") == "384" and not invoice.one("preceding"):
        yield Breach("BR-DE-26", invoice, "warning")
    is_dated = invoice.one("delivery_date") or invoice.one("period")
    if not (is_dated or all(line.one("line_period") for line in invoice.all("line"))):
        yield Breach("BR-DE-TMP-32", invoice, "info")


def _parties(invoice: Term) -> Iterator[Breach]:
    for seller in invoice.all("seller"):
        for address in seller.all("address"):
            yield from _required(address, city="BR-DE-3", postcode="BR-DE-4")
        if not seller.one("contact"):
            yield Breach("BR-DE-2", seller)
        for contact in seller.all("contact"):
            yield from _required(contact, contact_name="BR-DE-5", phone="BR-DE-6", email="BR-DE-7")
            if len(re.findall("[0-9]", contact.text("phone") or "")) < 3:
                yield Breach("BR-DE-27", contact, "warning")
            if not _EMAIL.fullmatch(contact.text("email") or ""):
                yield Breach("BR-DE-28", contact, "warning")
    for buyer in invoice.all("buyer"):
        for address in buyer.all("address"):
            yield from _required(address, city="BR-DE-8", postcode="BR-DE-9")
    for address in invoice.all("delivery_address"):
        yield from _required(address, city="BR-DE-10", postcode="BR-DE-11")


def _tax(invoice: Term) -> Iterator[Breach]:
    for tax in invoice.all("tax"):
        yield from _required(tax, rate="BR-DE-14")
    seller = invoice.one("seller") or invoice
    if seller.text("vat_id") or seller.text("tax_number") or invoice.one("tax_representative"):
        return
    categories = {line.text("line_category") for line in invoice.all("line")}
    categories |= {each.text("adjustment_category") for each in invoice.all("adjustment")}
    if categories & _CATEGORIES_NEEDING_A_TAX_ID:
        yield Breach("BR-DE-16", seller)


def _skonto(invoice: Term) -> Iterator[Breach]:
    for terms in invoice.all("terms"):
        lines = [line.strip(" \t\r") for line in terms.raw.split("\n")]
        entries = [line for line in lines if line.startswith("#")]
        lacks_line_end = lines[-1].startswith("#")
        if lacks_line_end or not all(map(_SKONTO.fullmatch, entries)):
            yield Breach("BR-DE-18", terms)


def _payment(invoice: Term) -> Iterator[Breach]:
    if not invoice.one("means"):
        yield Breach("BR-DE-1", invoice)
    for means in invoice.all("means"):
        code = means.text("means_code")
        groups = {group for _, _, group in _WAYS_TO_PAY if means.one(group)}
        if code == "59" and means.one("bank"):
            groups.add("transfer")  # BT-86 is part of the credit transfer.
        for rule, codes, group in _WAYS_TO_PAY:
            if code in codes and group not in groups:
                yield Breach(f"{rule}-a", means)
            if code in codes and groups - {group}:
                yield Breach(f"{rule}-b", means)
        if code == "58" and not _is_iban(means.text("account")):
            yield Breach("BR-DE-19", means, "warning")
        if code == "59" and not _is_iban(means.text("debited_account")):
            yield Breach("BR-DE-20", means, "warning")


def _direct_debit(invoice: Term) -> Iterator[Breach]:
    debits = [means for means in invoice.all("means") if means.one("direct_debit")]
    has_creditor = bool(invoice.one("creditor_id"))
    has_account = any(means.one("debited_account") for means in debits)
    # CII has no element for the group, so there one of its terms alone breaks both rules.
    is_alone = not invoice.is_ubl and has_creditor + has_account + bool(invoice.one("mandate")) < 2
    if debits and (is_alone or not has_creditor):
        yield Breach("BR-DE-30", debits[0])
    if debits and (is_alone or not has_account):
        yield Breach("BR-DE-31", debits[0])


def _attachments(invoice: Term) -> Iterator[Breach]:
    names: set[str] = set()
    for attachment in invoice.all("attachment"):
        name = attachment.element.get("filename")
        if name in names:
            yield Breach("BR-DE-22", attachment)
        elif name is not None:
            names.add(name)
    for address in invoice.all("attachment_address"):
        if not _ABSOLUTE_URL.match(address.value):
            yield Breach("BR-TMP-2", address, "warning")


def _clean_vehicles(invoice: Term) -> Iterator[Breach]:
    yield from _required(invoice, contract="BR-DE-CVD-01", tender="BR-DE-CVD-02")
    has_vehicle = False
    for line in invoice.all("line"):
        categories, attributes = line.texts("vehicle_category"), line.texts("vehicle_attribute")
        has_vehicle |= bool(categories and attributes)
        if set(categories) - {"M1", "M2", "M3", "N1", "N2", "N3"}:
            yield Breach("BR-DE-CVD-04", line)
        if set(attributes) - {"clean", "zero-emission", "other"}:
            yield Breach("BR-DE-CVD-05", line)
        if categories and len(attributes) != 1:
            yield Breach("BR-DE-CVD-06-a", line)
        if attributes and len(categories) != 1:
            yield Breach("BR-DE-CVD-06-b", line)
    if not has_vehicle:
        yield Breach("BR-DE-CVD-03", invoice)


def _is_iban(account: str | None) -> bool:
    """The rule asks for the form and the check digits only, not for a country's own format."""
    iban = "".join((account or "").split())
    return bool(_IBAN.fullmatch(iban)) and mod_97_10.is_valid(iban[4:] + iban[:4])

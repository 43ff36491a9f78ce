"""Faults that the official rules let through. In a received invoice they are warnings."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from stdnum import iban
from stdnum.eu import vat
from stdnum.iso7064 import mod_97_10

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.amounts import CENT
from vieraugen.desks.invoicing.rules.check import MOST_PER_RULE
from vieraugen.desks.invoicing.rules.peppol import line_difference, slack_of
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.texts import money

_LEITWEG_ID = re.compile(r"[0-9]{2,12}(-[0-9A-Za-z]{1,30})?-[0-9]{2}")


def doubts(invoice: Term, is_xrechnung: bool) -> Iterator[Finding]:
    yield from _vat_amounts(invoice)
    yield from islice(_line_amounts(invoice), MOST_PER_RULE)
    for party in [*invoice.all("seller"), *invoice.all("buyer")]:
        yield from vat_id_doubts(party.text("vat_id"))
    for means in invoice.all("means"):
        yield from iban_doubts(means.text("account"))
    reference = invoice.text("buyer_reference") or ""
    is_leitweg_id = is_xrechnung and _LEITWEG_ID.fullmatch(reference)
    if is_leitweg_id and not mod_97_10.is_valid(reference.replace("-", "")):
        yield Finding.warning("received-leitweg-id", value=reference)


def vat_id_doubts(vat_id: str | None) -> Iterator[Finding]:
    country = (vat_id or "")[:2].lower().replace("el", "gr")
    if vat_id and country in vat.MEMBER_STATES and not vat.is_valid(vat_id):
        yield Finding.warning("received-vat-id", value=vat_id)


def iban_doubts(account: str | None) -> Iterator[Finding]:
    # An account outside the IBAN countries is a bare number.
    if account and account[:2].isalpha() and not iban.is_valid(account):
        yield Finding.warning("received-iban", value=account)


def _vat_amounts(invoice: Term) -> Iterator[Finding]:
    for tax in invoice.all("tax"):
        rate, taxable, stated = (tax.number(term) for term in ("rate", "taxable", "vat"))
        if rate is None or taxable is None or stated is None:
            continue
        exact = taxable * rate / 100
        allowed = slack_of(invoice) if invoice.text("currency") == "HUF" else CENT / 2
        if abs(stated - exact) > allowed:
            said, due = money(stated, None), money(exact.normalize(), None)
            yield Finding.warning("received-vat-amount", rate=rate, stated=said, exact=due)


def _line_amounts(invoice: Term) -> Iterator[Finding]:
    slack = slack_of(invoice)
    for line in invoice.all("line"):
        difference = abs(line_difference(line))
        if difference > slack and line.one("net_price") and line.one("line_net"):
            off = money(Decimal(f"{difference:.2f}"), None)
            yield Finding.warning("received-line-amount", line=line.text("line_id"), off=off)

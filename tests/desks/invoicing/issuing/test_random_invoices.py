"""Random invoices over every VAT case pass the official rules and read back to the same values."""

import random
from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import floor
from typing import get_args

import pytest

from tests.desks.invoicing.issuing.firm import read_back
from vieraugen.core import proposals
from vieraugen.desks.invoicing.drafts import Format
from vieraugen.desks.invoicing.vat import VatCase

_BUYERS = {"intra_eu": "Alpen AG", "reverse_charge": "Alpen AG", "export": "Oakley Inc"}
_WORDS = ["Beratung", "<b>&amp;", "Işık Łódź", "Ωμέγα Москва", "#abc# $x$ *", '"]]>', "a\nb"]


def number(chance, largest, places):
    return Decimal(chance.randint(1, largest * 10**places)).scaleb(-places)


def random_draft(chance, case, format):
    rates = ["19", "19", "7", "0"] if case == "standard" else [None]
    lines = [
        {
            "description": chance.choice(_WORDS),
            "quantity": number(chance, chance.choice([3, 5000]), chance.choice([0, 2, 4])),
            "unit": chance.choice(["", "Std.", "Tage", "m²", "Paletten", "Lizenz"]),
            "unit_price": 1 + number(chance, 2000, chance.choice([0, 2, 4])),
            "vat_rate": chance.choice(rates),
            "discount_percent": chance.choice([None, None, number(chance, 60, 2)]),
        }
        for _ in range(chance.randint(1, 6))
    ]
    lines[0]["quantity"] += 50
    if chance.random() < 0.3:
        refund = {"quantity": Decimal(1), "unit_price": -number(chance, 3, 2)}
        lines.append(lines[0] | refund)
    sometimes = [
        chance.choice([{"discount_percent": number(chance, 50, 1)}, {"discount_amount": "9.99"}]),
        {"skonto_percent": number(chance, 5, 1), "skonto_days": 7},
        {"supply_date": "2027-02-01", "supply_end": "2027-02-28"},
        {"prices_are_gross": True},
        {"note": chance.choice(_WORDS), "order_number": "B-1", "language": "en"},
    ]
    draft = {
        "buyer": _BUYERS.get(case, "Müller GmbH"),
        "lines": lines,
        "vat_case": case,
        "format": format,
        "kind": chance.choice(["invoice", "invoice", "instalment", "credit_note"]),
        "buyer_reference": "Einkauf 7",
        "exemption_reason": "§ 4 Nr. 11 UStG" if case in ("standard", "exempt") else "",
    }
    for extra in sometimes:
        draft |= extra if chance.random() < 0.4 else {}
    return draft


def half_up(exact):
    """Worked out in fractions, apart from the code under test."""
    size = Decimal(floor(abs(exact) * 100 + Fraction(1, 2))).scaleb(-2)
    return size if exact >= 0 else -size


def less(amount, percent):
    return amount - half_up(Fraction(amount) * Fraction(percent or 0) / 100)


def quoted_sum(draft):
    amounts = [
        less(half_up(Fraction(x["quantity"]) * Fraction(x["unit_price"])), x["discount_percent"])
        for x in draft["lines"]
    ]
    discounted = less(sum(amounts), draft.get("discount_percent"))
    return discounted - Decimal(draft.get("discount_amount", 0))


@pytest.mark.parametrize("count", [4, pytest.param(30, marks=pytest.mark.soak)])
@pytest.mark.parametrize("case", get_args(VatCase))
def test_random_invoices_pass_the_official_rules_and_read_back(ctx, case, count):
    chance = random.Random(case)
    for format in get_args(Format) * count:
        draft = random_draft(chance, case, format)
        with ctx.store.read() as db:
            prepared = proposals.prepare(ctx, db, "invoice.issue", draft)
        checks = {check.name: check.findings for check in prepared.checks}
        assert [f for f in prepared.findings if f.severity == "error"] == [], draft
        assert [f for f in checks["official-rules"] if f.severity != "info"] == [], draft

        invoice = prepared.payload.issued("RE-1", date(2027, 3, 10))
        read = read_back(invoice)
        assert (read.number, read.issue_date, read.currency) == ("RE-1", date(2027, 3, 10), "EUR")
        assert (read.buyer.name, read.seller.name) == (draft["buyer"], invoice.seller.name)
        assert (read.total_net, read.total_vat, read.total_gross, read.amount_due) == (
            invoice.total_net,
            invoice.total_vat,
            invoice.total_gross,
            invoice.amount_due,
        )
        assert [(x.name, x.quantity, x.unit_price, x.net) for x in read.lines] == [
            (x.description.partition("\n")[0], x.quantity, x.unit_price, x.net)
            for x in invoice.lines
        ]
        assert [(tax.category, tax.taxable, tax.vat) for tax in read.taxes] == [
            (share.category, share.net, half_up(Fraction(share.net * share.rate) / 100))
            for share in invoice.vat
        ]
        agreed = read.amount_due if invoice.prices_are_gross else read.total_net
        assert agreed == quoted_sum(draft)

"""Cancellations, corrections, credit notes, offers and their instalments."""

from decimal import Decimal

import pytest

from tests.desks.invoicing.issuing.firm import (
    approve,
    cancel,
    draft,
    issue,
    latest,
    line,
    propose,
    read_back,
    rules,
)
from vieraugen.errors import StaleRevision

every_format = pytest.mark.parametrize("format", ["zugferd", "xrechnung_cii", "xrechnung_ubl"])


def books(office):
    entries = office.invoices.list()
    return [sum(getattr(entry, name) for entry in entries) for name in ("net", "vat", "due")]


@every_format
def test_a_cancellation_is_a_new_document_that_takes_everything_back(office, format):
    lines = [line("9.99", "3"), line("20", vat_rate="7")]
    terms = {"prices_are_gross": True, "discount_percent": "5", "buyer_reference": "7"}
    original = issue(office, *lines, format=format, **terms)
    approve(office, cancel(office, original.number))
    read = read_back(latest(office))
    assert (read.type_code, read.preceding) == ("381", (original.number,))
    assert read.amount_due == original.amount_due
    assert books(office) == [0, 0, 0]
    assert [entry.state for entry in office.invoices.list()] == ["offset", "cancelled"]


def test_two_cards_cannot_cancel_one_invoice_twice(office):
    number = issue(office).number
    first, second = cancel(office, number), cancel(office, number)
    approve(office, first)
    with pytest.raises(StaleRevision):
        approve(office, second)
    assert rules(office.proposals.get(second.id)) == ["already-cancelled"]
    assert rules(cancel(office, latest(office).number)) == ["not-an-invoice"]


@every_format
def test_a_correction_replaces_the_invoice_and_books_only_the_difference(office, format):
    same = {"format": format, "buyer_reference": "7"}
    number = issue(office, line("100"), **same).number
    corrected = issue(office, line("80", vat_rate="7"), kind="correction", refers_to=number, **same)
    read = read_back(corrected)
    assert (read.type_code, read.preceding) == ("384", (number,))
    assert books(office) == [80, Decimal("5.60"), Decimal("85.60")]
    approve(office, cancel(office, number))
    assert latest(office).refers_to.number == corrected.number
    assert books(office) == [0, 0, 0]


def test_no_more_is_credited_than_was_charged(office):
    credit = {"kind": "credit_note", "refers_to": issue(office, line("100")).number}
    issue(office, line("60"), **credit)
    assert books(office) == [40, Decimal("7.60"), Decimal("47.60")]
    assert rules(propose(office, line("41"), **credit)) == ["credit-too-large"]
    assert rules(propose(office, line("1", vat_rate="7"), **credit)) == ["rate-not-charged"]
    assert rules(propose(office, line("1"), buyer="Ohne Post KG", **credit)) == ["another-buyer"]
    assert rules(cancel(office, credit["refers_to"])) == ["partly-credited"]


@every_format
def test_a_final_invoice_deducts_its_instalments_and_their_vat(office, format):
    same = {"format": format, "buyer_reference": "7"}
    parts = [issue(office, line("333.33"), kind="instalment", **same) for _ in range(2)]
    deducts = [part.number for part in parts]
    final = issue(office, line("1000"), kind="final", deducts=deducts, **same)
    assert read_back(parts[0]).type_code == "326"
    assert read_back(final).total_net == Decimal("333.34")
    assert "netto 333,33\xa0€, Umsatzsteuer 63,33\xa0€" in final.lines[1].description
    assert sum(invoice.amount_due for invoice in [*parts, final]) == 1190


def test_an_instalment_is_deducted_once_unless_that_final_invoice_is_cancelled(office):
    number = issue(office, line("300"), kind="instalment").number
    final = {"kind": "final", "deducts": [number]}
    settled = issue(office, line("1000"), **final)
    assert rules(propose(office, line("1000"), **final)) == ["already-deducted"]
    assert rules(cancel(office, number)) == ["already-deducted"]
    assert rules(propose(office, kind="final", deducts=[settled.number])) == ["not-an-instalment"]
    approve(office, cancel(office, settled.number))
    assert issue(office, line("1000"), **final).amount_due == 833


def test_a_corrected_final_invoice_still_deducts_its_instalment(office, cli, tmp_path):
    number = issue(office, line("300"), kind="instalment").number
    final = issue(office, line("1000"), kind="final", deducts=[number])
    changes = tmp_path / "changes.json"
    changes.write_text('{"discount_percent": 10}')
    [card] = cli("invoice", "correct", final.number, changes, "--json").lines
    office.proposals.approve(card["id"], revision=1)
    assert books(office) == [900, 171, 1071]


def test_an_offer_is_invoiced_in_parts_that_add_up_to_it(office, cli):
    lines = [line("119.99", "3"), line("42.80", vat_rate="7")]
    offered = draft(*lines, prices_are_gross=True, discount_percent="3")
    offer = approve(office, office.proposals.create("offer.issue", offered))
    assert offer.files[0].name == "AN-2027-0001.pdf"
    assert office.invoices.list() == []

    for part in (["--instalment", "30"], []):
        [card] = cli("offer", "invoice", "AN-2027-0001", *part, "--json").lines
        office.proposals.approve(card["id"], revision=1)
    assert [entry.kind for entry in office.invoices.list()] == ["final", "instalment"]
    assert books(office)[2] == Decimal(offer.payload["amount_due"])
    assert [row["state"] for row in cli("offer", "list", "--json").lines] == ["invoiced"]
    assert "offer-invoiced" in rules(propose(office, offer="AN-2027-0001"), "warning")

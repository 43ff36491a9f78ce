import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest
import sqlalchemy as sa

from tests.desks.invoicing.issuing.firm import approve, draft, issue, latest, line, propose, rules
from tests.support.postgres import on_both_databases
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.desks.invoicing.receiving.examine import examine
from vieraugen.errors import BadInput, Refused


def test_the_smallest_draft_becomes_a_valid_e_invoice_and_a_proposed_mail(office, cli, tmp_path):
    file = tmp_path / "draft.json"
    file.write_text(json.dumps(draft(line("800.00", "2", vat_rate="19"))))
    [card] = cli("invoice", "draft", file, "--json").lines
    totals = [card["payload"][f"total_{name}"] for name in ("net", "vat", "gross")]
    assert (card["payload"]["buyer"]["name"], totals) == (
        "Müller GmbH",
        ["1600.00", "304.00", "1904.00"],
    )
    assert [finding["rule"] for finding in card["findings"]] == ["supply-date-assumed"]
    assert cli("invoice", "list", "--json").lines == []

    done = office.proposals.approve(card["id"], revision=1)
    verdict = examine("invoice.pdf", done.files[0].read_bytes())
    assert verdict.valid and not verdict.findings
    [mail] = office.proposals.list("open")
    assert mail.payload["to"] == ["rechnung@mueller.example.com"]
    assert [file["name"] for file in mail.payload["attachments"]] == ["RE-2027-0001.pdf"]
    assert [row["gross"] for row in cli("invoice", "list", "--json").lines] == ["1904.00"]


def test_a_contact_without_an_address_gets_no_mail(office):
    issue(office, buyer="Ohne Post KG")
    assert office.proposals.list("open") == []


def test_a_contact_with_a_leitweg_id_gets_an_xrechnung_and_a_copy_to_read(office):
    xml, pdf = approve(office, propose(office, buyer="Stadt Musterstadt")).files
    assert b"xrechnung_3.0" in xml.read_bytes() and examine(xml.name, xml.read_bytes()).valid
    assert pdf.read_bytes().startswith(b"%PDF")


def test_an_invoice_approved_days_later_is_dated_on_approval(office, clock):
    card = propose(office, due_in_days=30)
    clock.set(2027, 3, 15)
    approve(office, card)
    invoice = latest(office)
    assert (invoice.issue_date, invoice.supply_date) == (date(2027, 3, 15),) * 2
    assert invoice.due_date == date(2027, 4, 14)


@on_both_databases
def test_simultaneous_approvals_leave_no_gap_and_no_double(office):
    cards = [propose(office, line(str(price))) for price in range(1, 7)]
    office.proposals.reject(cards.pop(2).id)
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda card: approve(office, card), cards * 2))
    numbers = sorted(entry.number for entry in office.invoices.list())
    assert numbers == [f"RE-2027-000{counter}" for counter in range(1, 6)]


@on_both_databases
@pytest.mark.parametrize("change", [invoices.delete(), invoices.update().values(buyer_name="x")])
def test_the_database_refuses_to_change_an_issued_invoice(office, change):
    issue(office)
    with pytest.raises(sa.exc.DBAPIError), office.ctx.store.write() as db:
        db.execute(change)
    assert office.invoices.list()[0].buyer_name == "Müller GmbH"


def test_an_issued_invoice_keeps_the_details_that_it_was_issued_with(office):
    before = issue(office)
    office.configure("company", {"name": "Neuer Name AG"})
    assert office.invoices.get(before.number) == before


def test_numbers_go_on_from_the_old_program_and_start_again_each_year(office, clock):
    office.configure("company", {"number_format": "{YY}/{NNN}", "first_number": 118})
    assert issue(office).number == "27/118"
    office.configure("company", {"first_number": 500})
    assert issue(office).number == "27/119"
    clock.set(2028, 1, 2)
    assert issue(office).number == "28/001"
    assert office.invoices.files("28/001")[0].name == "28-001.pdf"


@pytest.mark.parametrize("format", ["RE-{YYYY}", "{N}{N}", "{NN}{JJJJ}", "R {N}", "{0.x}{N}"])
def test_a_number_format_needs_one_counter_and_plain_characters(office, format):
    with pytest.raises(BadInput, match="number format"):
        office.configure("company", {"number_format": format})


def test_invoices_are_found_by_number_counter_and_customer(office):
    issue(office)
    issue(office, buyer="Ohne Post KG")
    for search, counters in [
        ("re-2027-0001", "1"),
        ("2", "2"),
        ("müll", "1"),
        ("", "21"),
        ("%", ""),
    ]:
        assert "".join(entry.number[-1] for entry in office.invoices.list(search)) == counters


@pytest.mark.parametrize(
    ("company", "changes", "rule"),
    [
        ({"street": ""}, {}, "seller-details"),
        ({"vat_id": ""}, {}, "seller-tax-id"),
        ({"vat_id": "DE999000333"}, {}, "bad-vat-id"),
        ({"iban": ""}, {}, "no-iban"),
        ({"iban": "DE88370400440532013000"}, {}, "bad-iban"),
        ({}, {"iban": "DE02 1203 0000 0000 2020 51"}, "payee-iban"),
        ({"vat_case": "small_business"}, {"lines": [line(vat_rate="19")]}, "vat-not-allowed"),
        ({}, {"lines": [line(vat_rate="0")]}, "no-exemption-reason"),
        ({}, {"vat_case": "reverse_charge", "buyer": "Ohne Post KG"}, "needs-vat-id"),
        ({}, {"vat_case": "intra_eu"}, "not-another-member-state"),
        ({}, {"format": "xrechnung_ubl"}, "no-buyer-reference"),
        ({}, {"discount_amount": "5000"}, "total-negative"),
        ({}, {"skonto_percent": "2", "skonto_days": 20}, "skonto-after-due"),
        ({}, {"lines": [line(description="Beratung 株式会社")]}, "pdf"),
    ],
)
def test_a_faulty_invoice_is_blocked_before_a_number_is_spent(office, company, changes, rule):
    with office.ctx.store.write() as db:  # past the settings' own check, as in an older home
        Company.load(db).model_copy(update=company).store(office.ctx, db)
    card = propose(office, **changes)
    assert rules(card) == [rule]
    with pytest.raises(Refused):
        approve(office, card)
    assert office.invoices.list() == []


def test_the_missing_character_is_named(office):
    [finding] = [f for f in propose(office, note="Danke 🙏").findings if f.rule == "pdf"]
    assert 'no character for "🙏"' in finding.message


@pytest.mark.parametrize(
    "changes",
    [
        {"lines": []},
        {"lines": [line("NaN")]},
        {"lines": [line("1e30")]},
        {"lines": [line("0.00001")]},
        {"lines": [{"description": "Unbekanntes"}]},
        {"lines": [line()] * 2001},
        {"skonto_percent": "2"},
        {"supply_end": "2027-01-01"},
        {"kind": "final"},
    ],
)
def test_a_draft_that_makes_no_sense_makes_no_proposal(office, changes):
    with pytest.raises(BadInput):
        propose(office, **changes)
    assert office.proposals.list() == []


@pytest.mark.parametrize("format", ["zugferd", "xrechnung_cii", "xrechnung_ubl"])
def test_a_small_business_needs_only_its_tax_number(office, format):
    small = {"vat_case": "small_business", "vat_id": "", "tax_number": "045/123/45678"}
    office.configure("company", small)
    assert issue(office, format=format, buyer_reference="7").amount_due == Decimal(1600)


def test_a_line_without_a_price_takes_the_articles(office):
    article = {"name": "Handbuch", "article_number": "A-1", "unit_price": "39", "vat_rate": "7"}
    approve(office, office.proposals.create("article.save", article))
    assert issue(office, {"description": "a-1", "quantity": 2}).amount_due == Decimal("83.46")
    approve(office, office.proposals.create("article.save", article | {"unit_price": "50"}))
    assert issue(office, {"description": "Handbuch"}).amount_due == Decimal("53.50")
    other = office.proposals.create("article.save", article | {"name": "Anderes"})
    assert rules(other) == ["article-number-taken"]

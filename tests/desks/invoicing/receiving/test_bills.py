from dataclasses import replace
from datetime import date
from decimal import Decimal
from email.message import EmailMessage

import pytest
from PIL import Image

from tests.support.bills import IBAN, OTHER_IBAN, changed, e_invoice
from tests.support.pdfs import pdf_of
from tests.support.postgres import on_both_databases
from vieraugen.desks.invoicing.receiving import filing, flags
from vieraugen.errors import ModelError, Refused

PLAIN = f"""Glaserei Brandt GmbH · Hof 2 · 50667 Köln
Wir AG
Kundennummer 7781
Rechnung Nr. 2026/041 vom 04.03.2026
Scheibe ersetzt 1.000,00 €
USt. 19 % 190,00 €
Gesamt 1.190,00 €
Zahlbar bis 18.03.2026 auf {IBAN}"""
CHOICE = {
    "kind": "invoice",
    "supplier": "Glaserei Brandt GmbH",
    "number": "2026/041",
    "date": "04.03.2026",
    "total": "1.190,00",
    "due": "18.03.2026",
}


@pytest.fixture
def add(office, tmp_path):
    def run(content, name="bill.xml"):
        (tmp_path / name).write_bytes(content)
        return office.bills.add(tmp_path / name)

    return run


@pytest.fixture
def mail_in(office, tmp_path):
    def run(**files):
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "a@example.org", "Anbei"
        mail.set_content("Siehe Anlage")
        for name, content in files.items():
            mail.add_attachment(
                content, "application", "octet-stream", filename=name.replace("_", ".")
            )
        (tmp_path / "a.eml").write_bytes(bytes(mail))
        office.mail.import_files(tmp_path / "a.eml")

    return run


def card_rules(office, bill):
    return {finding.rule for finding in office.proposals.get(bill.proposal_id).findings}


@on_both_databases
def test_a_sound_e_invoice_is_recorded_once(office, add):
    first, again = add(e_invoice()), add(e_invoice(), "copy.xml")
    assert (first.status, first.figures.total_gross) == ("recorded", Decimal("119.00"))
    assert office.bills.list() == [first] == [again]
    assert office.bills.read(first.id).lines[0].name == "Toner"
    assert office.verify_audit_log().ok


def test_the_same_invoice_in_another_form_is_flagged(office, add):
    add(e_invoice())
    second = add(
        e_invoice("zugferd", number="r 1", name="Koehler Buerobedarf", vat_id="DE999000332"),
        "b.pdf",
    )
    assert second.status == "waiting"
    assert "bill-duplicate" in card_rules(office, second)


def test_another_suppliers_number_and_account_are_no_flag(add):
    add(e_invoice())
    assert (
        add(e_invoice(name="Andere KG", vat_id="DE999000332", iban=OTHER_IBAN)).status == "recorded"
    )


@on_both_databases
def test_a_changed_iban_is_flagged_until_a_person_has_accepted_it(office, add):
    def next_bill(month):
        return add(e_invoice(number=f"R-{month}", day=date(2026, month, 1), iban=OTHER_IBAN))

    first = add(e_invoice())
    second, third = next_bill(4), next_bill(5)
    assert card_rules(office, second) == card_rules(office, third) == {"bill-new-iban"}
    office.proposals.approve(second.proposal_id, revision=1)
    assert next_bill(6).status == "recorded"
    with office.ctx.store.read() as db:
        assert flags.flags(db, first.id, first.figures) == []


def test_an_invalid_e_invoice_is_filed_and_waits_with_its_findings(office, add):
    bill = add(changed(e_invoice(), "buyer_reference"))
    assert (bill.valid, card_rules(office, bill)) == (False, {"BR-DE-15"})
    office.proposals.reject(bill.proposal_id)
    assert office.bills.get(bill.id).status == "rejected"


def test_nobody_can_record_other_figures_than_the_xmls(office, mail_in):
    mail_in(a_xml=e_invoice())
    assert office.proposals.edit(office.bills.list()[0].proposal_id, {"total_gross": "1"}).blocked


@on_both_databases
def test_a_plain_pdfs_figures_are_proposed_and_count_only_when_approved(office, add, model):
    model.will_say(CHOICE)
    bill = add(pdf_of(PLAIN), "glas.pdf")
    assert bill.status == "waiting"
    office.proposals.approve(bill.proposal_id, revision=1)
    recorded = office.bills.get(bill.id)
    assert recorded.status == "recorded"
    assert recorded.figures.model_dump(mode="json", exclude_defaults=True) == {
        "supplier": "Glaserei Brandt GmbH",
        "number": "2026/041",
        "issue_date": "2026-03-04",
        "due_date": "2026-03-18",
        "currency": "EUR",
        "total_net": "1000.00",
        "total_vat": "190.00",
        "total_gross": "1190.00",
        "ibans": [IBAN],
    }


@pytest.mark.parametrize("answer", [CHOICE | {"total": "9.999,00"}, ModelError("model.none")])
def test_a_model_that_invents_or_fails_leaves_the_figures_to_the_person(office, add, model, answer):
    model.will_say(answer)
    card = office.proposals.get(add(pdf_of(PLAIN), "glas.pdf").proposal_id)
    assert card.blocked
    assert (card.payload["total_gross"], card.payload["ibans"]) == (None, [IBAN])


def test_a_model_cannot_hand_in_a_bill(ctx):
    with pytest.raises(Refused):
        filing.receive(ctx.acting(replace(ctx.actor, model="any")), "a.xml", e_invoice())


def test_a_mailed_e_invoice_waits_for_a_person_and_its_printed_view_is_no_second_bill(
    office, mail_in
):
    mail_in(a_xml=e_invoice(), a_pdf=pdf_of(PLAIN), other_xml=b"<x/>")
    (bill,) = office.bills.list()
    assert (bill.status, bill.mail_id) == ("waiting", 1)


@pytest.mark.parametrize(("kind", "count"), [("invoice", 1), ("other", 0)])
def test_a_mailed_pdf_becomes_a_card_only_if_it_is_a_bill(office, mail_in, model, kind, count):
    model.will_say(CHOICE | {"kind": kind})
    mail_in(a_pdf=pdf_of(PLAIN), b_pdf=pdf_of("Einladung zum Sommerfest"))
    for _ in range(2):
        office.ctx.jobs.run(filing.READ_TEXT, "1")
    assert len(office.bills.list()) == len(office.proposals.list()) == count


def test_bills_from_mail_can_be_switched_off(office, mail_in):
    office.configure("receiving", {"bills_from_mail": "no_bills"})
    mail_in(a_xml=e_invoice())
    assert office.bills.list() == []


def test_the_commands_file_list_and_show(cli, tmp_path):
    (tmp_path / "a.xml").write_bytes(e_invoice())
    (tmp_path / "b.xml").write_bytes(e_invoice()[:500])
    ran = cli("bills", "add", tmp_path / "b.xml", tmp_path / "a.xml")
    assert ran.status == 1
    assert "b.xml was not filed" in ran.err
    assert [line["total_gross"] for line in cli("bills", "list", "--json").lines] == ["119.00"]
    assert "Köhler" in cli("bills", "list").out
    assert "Toner" in cli("bills", "show", 1).out


def test_a_folder_is_filed_with_its_scans(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.xml").write_bytes(e_invoice())
    Image.new("L", (200, 200), "white").save(tmp_path / "in" / "b.JPG")
    assert len(cli("bills", "add", tmp_path / "in", "--json").lines) == 2


@on_both_databases
def test_an_upload_is_shown_readably_with_its_text_as_text(web):
    xml = changed(e_invoice(item="<b>Toner</b>"), "terms", "#SKONTO#TAGE=7#PROZENT=2.50#\n")
    shown = web.post("/bills", files={"files": ("a.xml", xml)}).text
    assert "Valid e-invoice (XRechnung)" in shown
    assert "&lt;b&gt;Toner" in shown
    assert "2.5 % discount for payment within 7 days" in shown
    assert "/bills/1" in web.get("/bills", params={"q": "köhler toner"}).text
    assert "/bills/1" not in web.get("/bills", params={"q": "köhler papier"}).text


def test_in_the_browser_a_changed_account_is_pointed_out(page, add, tmp_path):
    add(e_invoice())
    (tmp_path / "new.pdf").write_bytes(
        e_invoice("zugferd", "R-2", date(2026, 4, 1), iban=OTHER_IBAN)
    )
    page.goto("/bills")
    page.set_input_files("input[type=file]", tmp_path / "new.pdf")
    page.click("form.drop button")
    assert "DE02 1005 0000 0054 5404 02" in page.locator(".notice.warning").inner_text()

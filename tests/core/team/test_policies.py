"""A second person approves, and there is no way round."""

from datetime import date
from decimal import Decimal

import pytest
from fastapi.testclient import TestClient

from tests.support import firm
from tests.support.bills import OTHER_IBAN, e_invoice
from tests.support.browser import app_for
from tests.support.pdfs import pdf_of
from tests.support.people import api_token, person
from tests.support.postgres import on_both_databases
from vieraugen import Office
from vieraugen.core import approval, audit, inbox, proposals
from vieraugen.core.actions import Stakes
from vieraugen.core.team import policies, policy_removal
from vieraugen.core.team.policies import Policy
from vieraugen.desks.invoicing import recurring
from vieraugen.desks.invoicing.contacts.importing import import_contacts
from vieraugen.desks.invoicing.receiving import filing
from vieraugen.errors import Forbidden, Refused, StaleRevision
from vieraugen.services import contacts

USUAL = Policy(above=5000, changed_iban=True)


@pytest.fixture
def ida(ctx):
    policies.add(ctx, USUAL)
    return person(ctx, "Ida", all="approve")


def claim(ctx, cost):
    return proposals.propose(ctx, "claim.create", {"claimant_name": "Eva", "estimated_cost": cost})


def refused(ctx, card):
    with pytest.raises(Refused, match="second person must approve"):
        approval.approve(ctx, card.id, card.revision)


def approve(ctx, card):
    assert approval.approve(ctx, card.id, card.revision).status == "done"


@pytest.mark.parametrize(
    ("stakes", "wanted"),
    [
        (Stakes(Decimal("5000.00")), False),
        (Stakes(Decimal("5000.01")), True),
        (Stakes(Decimal("-5000.01")), True),
        (Stakes(Decimal("1"), "CHF"), True),
        (Stakes(changed_iban=True), True),
        (Stakes(), False),
    ],
)
def test_what_the_usual_policy_stops(stakes, wanted):
    assert any(USUAL.reasons(stakes)) == wanted


@on_both_databases
def test_the_asker_cannot_approve_by_hand_by_token_or_among_several(ctx, ida):
    approve(ida, claim(ida, "5000"))
    card = claim(ida, "5000.01")
    assert "second-person" in [finding.rule for finding in card.findings]
    refused(ida, card)
    [outcome] = inbox.approve_several(ida, {card.id: 1})
    assert outcome.card.status == "open"
    with Office.open(token=api_token(ida)) as hers:
        refused(hers.ctx, card)
    approve(ctx, card)
    with ctx.store.read() as db:
        [entry] = [e for e in audit.history(db, card.subject) if e.event == "proposal.approved"]
    assert entry.content["second_person"]["en"] == "above €5,000.00"


def test_no_edit_gets_round_it_and_every_editor_counts_as_having_asked(ctx, ida):
    card = proposals.revise(ctx, claim(ida, "9000").id, {"estimated_cost": "10"})
    refused(ida, card)
    refused(ctx, card)
    approve(person(ctx, "Max", claims="approve"), card)
    refused(ida, proposals.revise(ida, claim(ida, "10").id, {"reserve": "9000"}))


def test_a_policy_holds_for_cards_that_were_waiting_already(ctx):
    card, policy = claim(ctx, "1"), Policy(applies_to="claims")
    policies.add(ctx, Policy(applies_to="invoicing"))
    approve(ctx, claim(ctx, "2"))
    policies.add(ctx, policy)
    refused(ctx, card)
    with pytest.raises(Forbidden):
        policy_removal.remove(person(ctx, claims="administer", office="approve"), policy)
    approve(person(ctx, "Max", office="approve"), policy_removal.remove(ctx, policy))
    approve(ctx, card)


@on_both_databases
def test_removing_a_policy_needs_a_second_person_where_there_is_one(ctx):
    policies.add(ctx, USUAL)
    ida = person(ctx, "Ida", invoicing="administer", office="propose")
    card = policy_removal.remove(ctx, USUAL)
    refused(ctx, card)
    assert policies.listing(ctx) == (USUAL,)
    with pytest.raises(Forbidden):
        proposals.propose(ida, "policy.remove", USUAL)
    with pytest.raises(Forbidden):
        proposals.revise(ida, card.id, {"above": "1"})
    approve(ida, card)
    assert policies.listing(ctx) == ()


def test_an_administrator_with_nobody_to_ask_removes_a_policy_at_once(ctx):
    policy = Policy(applies_to="mail.send")
    policies.add(ctx, policy)
    person(ctx, "Ida", invoicing="propose", exercises="approve")
    assert policy_removal.remove(ctx, policy) is None
    assert policies.listing(ctx) == ()


def test_releasing_a_large_claim_needs_a_second_person_and_a_note_does_not(ctx, ida):
    approve(ctx, claim(ida, "9000"))
    approve(ida, proposals.propose(ida, "claim.update", {"claim": "#1", "notes": "Called."}))
    refused(ida, proposals.propose(ida, "claim.update", {"claim": "#1", "status": "Freigegeben"}))


def test_a_revision_for_newer_records_does_not_make_the_second_person_an_editor(office, ctx):
    firm.set_up(office)
    policies.add(ctx, USUAL)
    ida = person(ctx, "Ida", invoicing="approve")
    large = firm.DRAFT | {"lines": [firm.LINE | {"quantity": "6"}]}
    card = proposals.propose(ida, "invoice.issue", large)
    with ctx.store.write() as db:
        contacts.update(db, 1, contacts.load(db, 1).details.model_copy(update={"street": "Weg 9"}))
    with pytest.raises(StaleRevision):
        approve(ctx, card)
    card = office.proposals.get(card.id)
    refused(ida, card)
    approve(ctx, card)


def test_a_changed_iban_on_a_bill_stays_changed_under_another_suppliers_name(ctx, ida):
    assert filing.receive(ida, "1.xml", e_invoice()).bill.status == "recorded"
    content = e_invoice(number="R-2", day=date(2026, 4, 1), iban=OTHER_IBAN)
    bill = filing.receive(ida, "2.xml", content).bill
    renamed = dict(bill.figures) | {"bill": bill.id, "supplier": "Andere KG", "vat_id": ""}
    approval.reject(ida, bill.proposal_id)
    refused(ida, proposals.propose(ida, "bill.record", renamed))


def test_a_sound_bill_gets_a_card_if_its_bearer_could_not_approve_it_alone(ctx):
    clerk = person(ctx, invoicing="propose")
    assert filing.receive(clerk, "1.xml", e_invoice()).bill.status == "waiting"
    policies.add(ctx, Policy(above=100))
    later = e_invoice(number="R-2", day=date(2026, 4, 1))
    assert filing.receive(ctx, "2.xml", later).bill.status == "waiting"


def test_the_firms_own_iban_changes_only_through_a_card(office, ctx):
    firm.set_up(office)
    policies.add(ctx, USUAL)
    ida = person(ctx, "Ida", invoicing="approve")
    office.configure("company", {"phone": "030 23125000"})
    for iban in (OTHER_IBAN, ""):
        with pytest.raises(Refused, match=r"company\.iban"):
            office.configure("company", {"iban": iban})
    with pytest.raises(Forbidden):
        proposals.propose(ida, "company.iban", {"iban": OTHER_IBAN})
    card = proposals.propose(ctx, "company.iban", {"iban": OTHER_IBAN})
    refused(ctx, card)
    approve(ida, card)
    assert (
        office.proposals.create("invoice.issue", firm.DRAFT).payload["seller"]["iban"] == OTHER_IBAN
    )


def test_a_mail_with_a_foreign_iban_needs_a_second_person(ida):
    mail = {"to": ["a@example.org"], "subject": "Konto", "body": f"Bitte an {OTHER_IBAN}"}
    refused(ida, proposals.propose(ida, "mail.send", mail))


def test_an_import_needs_an_approver_and_under_a_policy_an_administrator(ctx, tmp_path):
    (file := tmp_path / "contacts.csv").write_text("name\nKranich KG\n")
    ida = person(ctx, "Ida", invoicing="approve")
    with pytest.raises(Forbidden, match="Approve"):
        import_contacts(person(ctx, invoicing="propose"), file)
    assert import_contacts(ida, file).added == 1
    policies.add(ctx, Policy(applies_to="contact.update"))
    with pytest.raises(Forbidden, match="Administer"):
        import_contacts(ida, file)


def test_a_workers_recurring_invoices_are_asked_for_by_whoever_started_them(office, ctx):
    firm.set_up(office)
    schedule = firm.DRAFT | {"first_day": ctx.today()}
    approve(ctx, proposals.propose(person(ctx, "Ida", all="propose"), "recurring.start", schedule))
    recurring.propose_due(ctx)
    assert [card.requested_by for card in office.proposals.list("open")] == ["Ida"]


def test_a_plain_bill_that_a_worker_reads_is_asked_for_by_whoever_handed_it_in(database):
    with Office.open() as office:
        ctx = office.ctx
        ida = person(ctx, "Ida", invoicing="propose")
        bill = filing.receive(ida, "bill.pdf", pdf_of("Rechnung Nr. 7"), wait=False).bill
        ctx.jobs.run(filing.READ_TEXT, str(bill.id))
        assert [card.requested_by for card in office.proposals.list("open")] == ["Ida"]


def test_the_http_api_names_the_policy_and_holds_it(ctx, ida):
    path = f"/api/v1/proposals/{claim(ida, '9000').id}"
    api = TestClient(app_for(ctx), base_url="http://127.0.0.1")
    hers, theirs = ({"Authorization": f"Bearer {api_token(each)}"} for each in (ida, ctx))
    assert "second-person" in api.get(path, headers=hers).text
    assert api.post(f"{path}/approve", json={"revision": 1}, headers=hers).status_code == 409
    assert (
        api.post(f"{path}/approve", json={"revision": 1}, headers=theirs).json()["status"] == "done"
    )

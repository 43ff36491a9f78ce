from datetime import date
from decimal import Decimal

import pytest

from tests.desks.claims.triage.cases import DETAILS, NOTICE, approve, open_claim, reading, waiting
from tests.services.mail.letters import letter, receive, warnings_of
from tests.support.pdfs import pdf_of
from tests.support.postgres import on_both_databases
from vieraugen import Office
from vieraugen.desks.claims.triage import background
from vieraugen.errors import ModelError


def triage(office, model, content, answer):
    model.will_say(answer)
    [result] = office.mail.triage(receive(office, content).id)
    return result


@on_both_databases
def test_a_notice_of_loss_becomes_a_proposal_whose_fields_show_their_passages(office, model):
    content = letter(NOTICE, files={"kva.pdf": pdf_of("Gesamtbetrag 2.856,00 €")})
    answer = reading("new_damage", **DETAILS | {"estimated_cost": "2.856,00 €"})
    result = triage(office, model, content, answer)

    passages = {found.field: found.passage for found in result.fields}
    assert passages["estimated_cost"].attachment == "kva.pdf"
    assert passages["license_plate"].text == "Mein Wagen ist KS-EL 31."
    sources = [source.text.en for source in waiting(office)["claim.create"].origin.sources]
    assert any('"Gesamtbetrag 2.856,00 €" (kva.pdf)' in source for source in sources)
    assert office.claims.list() == []

    approve(office, "claim.create")
    [claim] = office.claims.list()
    assert (claim.incident_date, claim.estimated_cost) == (date(2026, 3, 3), Decimal("2856.00"))
    assert (claim.policy_number, claim.claimant_phone) == ("4711-0815", "0561 123456")
    assert (claim.claimant_email, claim.received_at) == ("eva@example.org", date(2026, 3, 10))


def test_a_field_with_no_passage_stays_empty_and_the_reply_asks_for_it(office, model):
    invented = {"incident_location": "Hamburg", "claimant_name": "Max Muster"}
    triage(office, model, letter(NOTICE), reading("new_damage", **DETAILS | invented))
    draft = waiting(office)["claim.create"].draft
    assert [draft[name] for name in (*invented, "claimant_email")] == [None, None, None]
    assert "noch mit: Schadenort." in waiting(office)["mail.send"].draft["body"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Zu s-1, danke.", "S-1"),
        ("Schaden Nr. 50667", "50667"),
        ("Wohnhaft in 50667 Köln", None),
        ("Meine Police: 889900", "S-1"),
        ("Vertragsnummer 88 99 00, danke", "S-1"),
        ("Fahrzeug K AB 12", "50667"),
        ("Police P-77", None),
        ("Police P-77, Fahrzeug K-AB 12", "50667"),
        ("Es geht um S-1.\n> Ihr Schaden S-3", "S-1"),
    ],
)
def test_a_mail_finds_its_claim_by_number_policy_or_plate(office, model, text, number):
    open_claim(office, "S-1", policy_number="889900")
    open_claim(office, "50667", policy_number="P-77", license_plate="K-AB-12")
    open_claim(office, "S-3", policy_number="P-77")
    assert triage(office, model, letter(text), reading()).claim_number == number
    assert ("claim.update" in waiting(office)) == bool(number)


def test_a_thread_follows_the_claim_that_a_person_opened_from_it(office, model):
    new = reading("new_damage", **DETAILS)
    triage(office, model, letter(NOTICE, Message_ID="<1@example.org>"), new)
    second = letter("Hier die Fotos.", In_Reply_To="<1@example.org>")
    assert triage(office, model, second, reading("new_damage")).proposals == ()

    approve(office, "claim.create")
    assert triage(office, model, second, reading()).claim_number == "VA-000001"


@pytest.mark.parametrize(("day", "action"), [("2026-03-03", "update"), ("2025-01-01", "create")])
def test_a_new_damage_under_a_known_policy_is_the_same_claim_only_on_the_same_day(
    office, model, day, action
):
    open_claim(office, "S-1", policy_number="4711-0815", incident_date=day)
    triage(office, model, letter(NOTICE), reading("new_damage", **DETAILS))
    assert ("triage-related" in warnings_of(waiting(office)[f"claim.{action}"])) == (
        action == "create"
    )


@pytest.mark.parametrize("sender", ["eva@example.org", "nosy@example.net"])
def test_only_the_claimant_is_told_the_status(office, model, sender):
    open_claim(office, "S-1", claimant_email="Eva@example.org", status="In Prüfung")
    triage(office, model, letter("Wie steht S-1?", sender=sender), reading(category="to_respond"))
    reply = waiting(office)["mail.send"]
    assert ("In Prüfung" in reply.draft["body"]) == (sender == "eva@example.org")
    assert bool(warnings_of(reply)) == (sender != "eva@example.org")


def test_triaging_again_makes_no_second_card(office, model):
    for _ in range(2):
        triage(office, model, letter(NOTICE), reading("new_damage", **DETAILS))
    assert len(office.proposals.list()) == 2


def test_a_figure_that_the_summary_made_up_is_pointed_out(office, model):
    result = triage(office, model, letter(), reading("other", summary="Sie will 900 Euro."))
    assert "900" in result.remarks[0].en


def test_without_a_model_mail_is_still_filed_by_its_numbers(database):
    with Office.open() as office:
        open_claim(office, "S-1")
        receive(office, letter("Unterlagen zu S-1"))
        [result] = office.mail.triage()
        assert (result.claim_number, result.category, len(result.proposals)) == ("S-1", None, 1)


def progress(ctx):
    with ctx.store.read() as db:
        return background.progress(db)


@on_both_databases
def test_the_background_job_shows_progress_and_leaves_the_rest_if_the_model_fails(office, model):
    ctx, seen = office.ctx, []
    background.start(ctx, [receive(office, letter(str(number))).id for number in range(4)])

    def answer(prompt):
        seen.append((progress(ctx).done, progress(ctx).total, prompt.background))
        return reading("other")

    model.will_say(answer, answer, ModelError("triage.no_model"))
    ctx.jobs.run(background.JOB, "")
    assert seen == [(0, 4, True), (1, 4, True)]
    assert progress(ctx).problem
    assert not progress(ctx).running
    with ctx.store.read() as db:
        assert background.untriaged(db) == [3, 4]


def test_new_mail_is_queued_on_arrival_only_if_that_is_set(office):
    receive(office, letter("one"))
    assert progress(office.ctx).total == 0
    office.configure("triage", {"triage_on_arrival": True})
    receive(office, letter("two"))
    assert progress(office.ctx).total == 1

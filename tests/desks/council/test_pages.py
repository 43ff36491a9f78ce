import asyncio
import csv
import io
import threading

import pytest
from playwright.sync_api import expect

from tests.support.waiting import until
from vieraugen import Office
from vieraugen.desks.council import members, opinions, polls
from vieraugen.desks.council.sitting import Motion, Sitting
from vieraugen.errors import StaleRevision
from vieraugen.store.database import StoreError

MOTION = Motion(council_question="Lease or buy?", council_options=("Lease", "Buy"))


@pytest.fixture
def gate(model, monkeypatch):
    """Holds back the member for costs until it is set."""
    opened, call = threading.Event(), model._call

    async def held_back(prompt, on_text):
        while "costs" in prompt.text and not opened.is_set():
            await asyncio.sleep(0.01)
        return await call(prompt, on_text)

    monkeypatch.setattr(model, "_call", held_back)
    return opened


@pytest.fixture
def card(office):
    return office.proposals.create("claim.create", {"description": "Hail dented the roof"})


def put_question(page, method="majority"):
    page.goto("/council")
    page.fill("[name=council_question]", "Lease or buy?")
    page.fill("[name=council_options]", "Lease\n<b>Buy</b>")
    page.select_option("[name=council_method]", method)
    page.click("text=Start the vote")


def test_votes_arrive_one_by_one_and_survive_a_reload(page, model, backs, gate):
    model.will_say(backs("<b>Buy</b>", "<i>Cheaper</i>"), backs("<b>Buy</b>"), backs("Lease"))
    put_question(page, "borda")
    expect(page.locator(".council-ballots")).to_contain_text("<i>Cheaper</i>")
    page.reload()
    expect(page.locator(".council-ballots")).to_contain_text("still to come")
    gate.set()
    expect(page.get_by_role("heading", name="Result: <b>Buy</b>")).to_be_visible()
    expect(page.get_by_text("agreement is not the probability")).to_be_visible()
    page.select_option("[name=method]", "copeland")
    page.click("button:text('Recount')")
    expect(page.get_by_text("On record (Borda)")).to_be_visible()


def test_stop_ends_a_vote_without_a_result(page, ctx, model, backs, gate):
    model.will_say(backs("Lease"), backs("Lease"))
    put_question(page)
    expect(page.get_by_text("Because.")).to_have_count(2)
    page.click("button:text('Stop')")
    expect(page.get_by_role("heading", name="Stopped")).to_be_visible()
    assert polls.load(ctx, 1).decision is None


def test_a_refused_question_keeps_what_was_typed(web, ctx):
    response = web.post("/council", data={"council_question": "Really?", "council_options": "Yes"})
    assert response.status_code == 422
    assert "at least two options" in response.text and "Really?" in response.text
    assert polls.newest(ctx) == []


def test_members_come_from_the_settings_and_votes_can_be_exported(web, office, model, backs):
    seats = [{"name": "Chair", "member_weight": "2.5"}, {"name": "Clerk"}, {"name": "Guest"}]
    office.configure("council", {"council_members": seats})
    model.will_say(backs("Buy"), backs("Lease"), backs("Lease"))
    Sitting(office.ctx, members.seated(office.ctx), MOTION).start().result()
    rows = csv.DictReader(io.StringIO(web.get("/council/1/export.csv").text))
    assert [(row["agent"], row["decision"]) for row in rows] == [(s["name"], "Buy") for s in seats]
    assert "Chair" in web.get("/settings/council").text
    assert office.verify_audit_log().ok


def test_a_vote_without_a_quorum_says_why(web, ctx, model, backs):
    model.will_say(backs("Buy"), OSError("offline"), OSError("offline"))
    Sitting(ctx, members.seated(ctx), MOTION).start().result()
    assert "No quorum: 1 of 3" in web.get("/council/1").text
    assert web.get("/council/1/export.jsonl").status_code == 404


def test_a_vote_whose_process_ended_counts_as_stopped(ctx, model):
    with Office.open(model=model) as other:
        poll_id = Sitting(other.ctx, members.seated(other.ctx), MOTION).id
        assert polls.load(ctx, poll_id).status == "running"
    assert polls.load(ctx, poll_id).status == "stopped"


def test_a_vote_that_ends_in_an_outage_is_stored_afterwards(ctx, model, backs, monkeypatch):
    def away(**_):
        raise StoreError("store.overloaded")

    model.will_say(*[backs("Buy")] * 3)
    sitting = Sitting(ctx, members.seated(ctx), MOTION)
    with monkeypatch.context() as outage:
        outage.setattr(ctx.store, "write", away)
        with pytest.raises(StoreError):
            sitting.start().result()
    until(lambda: polls.load(ctx, sitting.id).status == "done")
    assert len(polls.load(ctx, sitting.id).minutes.votes) == 3


def test_a_second_opinion_advises_and_never_approves(page, office, model, backs, card):
    model.will_say(*[backs("Plausible")] * 3)
    page.goto(f"/proposals/{card.id}")
    page.click("text=Get a second opinion")
    expect(page.get_by_text("Second opinion: Plausible")).to_be_visible()
    assert "Hail dented the roof" in model.prompts[0].text
    assert office.proposals.get(card.id) == card


def test_a_second_opinion_is_tied_to_the_revision_that_it_saw(web, office, model, backs, card):
    model.will_say(*[backs("Look more closely")] * 3)
    opinions.open_sitting(office.ctx, card.id).start().result()
    office.proposals.edit(card.id, {"description": "Hail broke the skylight"})
    assert "It is about revision 1" in web.get(f"/council/opinions/{card.id}").text
    with pytest.raises(StaleRevision):
        opinions.open_sitting(office.ctx, card.id, card.revision)

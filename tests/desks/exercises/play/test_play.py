from dataclasses import replace
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from tests.desks.exercises.stories import MONDAY, inject, ransomware, released, stored, text_of
from tests.support.browser import app_for
from tests.support.postgres import on_both_databases
from vieraugen.core import audit
from vieraugen.desks.exercises import records as exercises
from vieraugen.desks.exercises.desk import desk
from vieraugen.desks.exercises.play import conduct, records, report, review
from vieraugen.desks.exercises.play.records import Improvement, Note, Person, Rating
from vieraugen.errors import BadInput, Refused, StaleRevision
from vieraugen.services import documents


class Room:
    """A play whose wall clock the test moves."""

    def __init__(self, office):
        self.now = MONDAY
        self.ctx = replace(office.ctx, now=lambda: self.now)
        self.id = conduct.prepare(self.ctx, released(office))

    @property
    def play(self):
        with self.ctx.store.read() as db:
            return records.load(db, self.id, self.now)

    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)

    def steer(self, kind, **details):
        conduct.steer(self.ctx, self.id, kind, **details)

    def decide(self, kind):
        conduct.decide(self.ctx, self.id, "everyone", Note(kind=kind, text="Done"))

    def sent(self):
        return [(inject.inject_id[-1], inject.minute) for inject in self.play.sent()]

    def outcomes(self):
        with self.ctx.store.read() as db:
            estate = exercises.load_estate(db, self.play.exercise.id)
        return {k.deadline.report: k.outcome for k in review.review(self.play, estate).deadlines}

    def player(self, team):
        client = TestClient(app_for(self.ctx), base_url="http://127.0.0.1")
        return client, f"/join/{self.play.tokens[team]}"


@pytest.fixture
def room(office):
    return Room(office)


@pytest.mark.parametrize(
    ("made", "rule"),
    [
        ({"mode": "legacy"}, "exercise-legacy"),
        ({"injects": [*ransomware(), inject(5, 400, status="rejected")]}, "exercise-unverified"),
    ],
)
def test_an_unchecked_exercise_is_neither_released_nor_played(office, ctx, made, rule):
    exercise = stored(ctx, **made)
    card = office.proposals.create("exercise.release", {"exercise_id": exercise.id})
    assert [finding.rule for finding in card.findings if finding.severity == "error"] == [rule]
    with pytest.raises(Refused):
        office.proposals.approve(card.id, revision=card.revision)
    with pytest.raises(Refused, match="Release the exercise"):
        conduct.prepare(ctx, exercise.id)


def test_an_exercise_changed_since_its_card_was_read_is_not_released(office, ctx):
    exercise = stored(ctx)
    card = office.proposals.create("exercise.release", {"exercise_id": exercise.id})
    with ctx.store.write() as db:
        exercises.save(db, exercise.model_copy(update={"injects": exercise.injects[:2]}))
    with pytest.raises(StaleRevision):
        office.proposals.approve(card.id, revision=card.revision)


def test_injects_go_out_on_the_clock_which_stands_still_in_a_pause(room):
    room.wait(500)
    assert room.sent() == []
    room.steer("resume")
    room.wait(59)
    room.steer("pause")
    room.wait(500)
    assert room.sent() == [("1", 0)]
    room.steer("resume")
    room.wait(100)
    assert room.sent() == [("1", 0), ("2", 60)]
    assert room.play.clock.sent["INJ-002"].at == MONDAY + timedelta(minutes=1060)


def test_the_facilitator_skips_jumps_and_sends_a_reserve(room):
    room.steer("resume")
    room.steer("skip", inject_id="INJ-002")
    room.wait(5)
    room.steer("send", inject_id="INJ-003")
    room.steer("jump", inject_id="INJ-004")
    assert room.sent() == [("1", 0), ("3", 5), ("4", 360)]
    assert room.outcomes() == {}, "what was skipped did not happen"
    with pytest.raises(BadInput):
        room.steer("jump", minutes=-5)
    with pytest.raises(Refused):
        room.steer("skip", inject_id="INJ-001")


@pytest.mark.parametrize(
    ("classified", "reported", "outcome"),
    [(None, 300, "in_time"), (None, 301, "late"), (100, 340, "in_time"), (100, 341, "late")],
)
def test_a_report_is_judged_against_its_deadline(room, classified, reported, outcome):
    room.steer("resume")
    if classified:
        room.wait(classified)
        room.decide("classified")
    room.wait(reported - (classified or 0))
    room.decide("initial")
    room.steer("jump", minutes=71 * 60)
    assert room.outcomes() == {
        "initial": outcome,
        "intermediate": "not_yet_due",
        "final": "not_yet_due",
        "data_breach": "missed",
    }


def test_players_see_only_what_their_team_has_been_sent(room):
    client, link = room.player("it_operations")
    room.steer("resume")
    assert "Body of" not in client.get(f"{link}?inject=INJ-002").text
    room.wait(400)
    for page in (client.get(link).text, client.get(f"{link}/live").text):
        assert (page.count("Body of message"), "Body of message 2" in page) == (1, True)
        assert "EXERCISE" in page
        assert "Answer to" not in page
        assert "Spring exercise" not in page
    assert client.get(f"/exercises/plays/{room.id}").status_code == 401


def test_a_player_decides_under_their_name_and_only_on_their_own_messages(room):
    client, link = room.player("soc")
    client.get(link)
    room.steer("resume")
    room.wait(70)
    assert "Enter your name first" in client.post(link, data={"text": "x"}).text
    client.post(link, data={"name": "Erika"})
    assert client.post(link, data={"text": "x", "inject_id": "INJ-002"}).status_code == 404
    page = client.post(link, data={"text": "<i>Isolate</i>", "inject_id": "INJ-001"}).text
    assert "&lt;i&gt;Isolate" in page
    assert [(d.author, d.team, d.minute) for d in room.play.decisions] == [("Erika", "soc", 70)]
    other, other_link = room.player("communications")
    assert "Isolate" not in other.get(other_link).text
    room.steer("end")
    assert "too late" in client.post(link, data={"text": "too late"}).text
    assert len(room.play.decisions) == 1


def test_a_replaced_link_opens_nothing(room):
    client, link = room.player("soc")
    assert client.get(link).status_code == 200
    conduct.renew_link(room.ctx, room.id, "soc")
    assert client.get(link).status_code == 404
    assert client.post(link, data={"name": "Erika"}).status_code == 404


@on_both_databases
def test_the_filed_report_holds_the_whole_record(room):
    ctx = room.ctx
    conduct.attend(ctx, room.id, "soc", Person(name="Erika Beispiel"))
    room.steer("resume")
    room.wait(12)
    conduct.decide(ctx, room.id, "soc", Note(text='#panic("x") *now*', inject_id="INJ-001"))
    room.wait(400)
    with pytest.raises(Refused):
        report.file_report(ctx, room.id)
    room.steer("end")
    review.rate(ctx, room.id, [Rating(inject_id="INJ-001", verdict="partly_met")])
    review.add_improvement(ctx, room.id, Improvement(text="Print the contact list", owner="CISO"))
    document = report.file_report(ctx, room.id)
    with ctx.store.read() as db:
        text = text_of(documents.load(db, document).content)
        assert audit.history(db, f"play {room.id}")[-1].event == "play.report_filed"
        assert audit.verify(db).ok
    wanted = ["EXERCISE", "Erika Beispiel", "After 12 min", '#panic("x") *now*', "In part: 1"]
    wanted += ["Answer to message 1", "Missed", "2025/301 Art. 5(1)(a)", "Print the contact list"]
    assert [words for words in wanted if words not in text] == []


def test_an_exercise_is_played_from_release_to_report_in_browsers(ctx, page):
    expect.set_options(timeout=30_000)
    page.goto(f"/exercises/{stored(ctx).id}")
    page.get_by_role("button", name="Release an exercise").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("is released, and can be played").first).to_be_visible()
    page.goto("/exercises/1")
    page.get_by_role("button", name="Prepare a play").click()

    player = page.context.browser.new_page()
    player.goto(page.locator("a[href*='/join/']").nth(1).get_attribute("href"))
    player.get_by_label("Your name").fill("Erika")
    player.get_by_role("button", name="Join").click()
    page.get_by_role("link", name="Console").click()
    page.get_by_role("button", name="Begin the exercise").click()
    page.get_by_role("button", name="To the next inject").click()
    player.get_by_role("link", name="Respond to this").click()
    player.get_by_label("Kind").select_option("initial")
    player.get_by_label("What was decided").fill("Sent through the portal")
    player.get_by_role("button", name="Record a decision").click()
    expect(page.get_by_text("Sent through the portal")).to_be_visible()
    player.close()

    page.get_by_label("All decisions are recorded").check()
    page.get_by_role("button", name="End the exercise").click()
    page.get_by_label("Rating").last.select_option("met")
    page.get_by_role("button", name="Save the ratings").click()
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.locator("article")).to_contain_text("In time: 1")
    expect(page.locator("article")).to_contain_text("As expected: 1")


def test_the_demo_has_a_finished_play_with_a_late_report(ctx, web):
    desk.demo(ctx)
    assert "Late: 1" in web.get("/exercises/plays/1/report").text

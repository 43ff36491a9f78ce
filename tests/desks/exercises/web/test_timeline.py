import pytest
from playwright.sync_api import expect

from tests.desks.exercises.stories import released
from vieraugen.errors import ModelError
from vieraugen.texts import verbatim

expect.set_options(timeout=30_000)


@pytest.fixture
def exercise(office):
    return office.exercises.new(injects=8, seed=1, plain=True)


def test_an_exercise_is_ordered_stopped_resumed_and_watched_to_its_end(office, page):
    page.goto("/exercises/new")
    page.locator("[name=injects]").fill("0")
    page.get_by_role("button", name="Generate the exercise").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.locator("[name=injects]").fill("6")
    page.locator("[name=plain]").check()
    page.get_by_role("button", name="Generate the exercise").click()
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    office.exercises.resume(1)
    expect(page.locator("article")).to_have_count(6)
    expect(page.get_by_role("button", name="Release an exercise")).to_be_visible()


def test_saving_a_form_as_it_is_changes_no_inject(office, exercise, page):
    inject = max(exercise.injects, key=lambda inject: len(inject.facts) + len(inject.effects))
    page.goto(f"/exercises/{exercise.id}/injects/{inject.inject_id}")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("article")).to_have_count(8)
    saved = office.exercises.get(exercise.id)
    assert (saved.revision, saved.injects) == (exercise.revision + 1, exercise.injects)


def test_a_change_that_names_an_unknown_asset_is_shown_and_blocks_the_release(exercise, page):
    page.goto(f"/exercises/{exercise.id}")
    page.get_by_role("link", name="Change").last.click()
    page.locator("[name=affected_assets]").fill("SRV-APP-99")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("article .notice.error").first).to_contain_text("SRV-APP-99")
    expect(page.get_by_role("button", name="Release an exercise")).to_have_count(0)


def test_later_injects_follow_one_that_is_moved_and_a_stale_page_moves_nothing(
    office, exercise, web
):
    minutes, third = [inject.minute for inject in exercise.injects], exercise.injects[2]
    sent = {"time": "{}:{:02}".format(*divmod(third.minute + 30, 60)), "follow": "on"}
    address = f"/exercises/{exercise.id}/injects/{third.inject_id}/move"
    assert web.post(address, data=sent | {"revision": exercise.revision}).status_code == 200
    assert (
        web.post(address, data={"time": "0:00", "revision": exercise.revision}).status_code == 422
    )
    moved = [inject.minute for inject in office.exercises.get(exercise.id).injects]
    assert moved == [*minutes[:2], *(minute + 30 for minute in minutes[2:])]


def test_regenerating_rewords_one_inject_and_a_failing_model_is_shown(office, exercise, web, model):
    first, *others = exercise.injects
    address = f"/exercises/{exercise.id}/injects/{first.inject_id}/regenerate"
    model.will_say(ModelError(verbatim("The model is gone")))
    assert "The model is gone" in web.post(address, data={"revision": exercise.revision}).text
    model.will_say({"1": f"{first.narration} Please look into it today."}, {"message": "agrees"})
    assert "look into it today" in web.post(address, data={"revision": exercise.revision}).text
    assert list(office.exercises.get(exercise.id).injects[1:]) == others


def test_a_refused_inject_stays_in_its_form(exercise, web):
    sent = {"time_offset": "T+01:00", "phase": "RECOVERY", "content": "Too short"}
    page = web.post(f"/exercises/{exercise.id}/injects/new", data=sent | {"revision": 0})
    assert (page.status_code, "Too short</textarea>" in page.text) == (422, True)


def test_an_exported_msel_can_be_imported_again(office, exercise, web):
    book = web.get(f"/exercises/{exercise.id}/export/msel").content
    assert web.post("/exercises/import", files={"file": ("msel.xlsx", book)}).status_code == 200

    def rows(exercise):
        return [(i.time_offset, i.content, i.team, i.phase, i.assets) for i in exercise.injects]

    assert rows(office.exercises.list()[0]) == rows(exercise)


def test_a_released_exercise_cannot_be_changed(office, web):
    id = released(office)
    sent = {"revision": office.exercises.get(id).revision}
    assert "Regenerate" not in web.get(f"/exercises/{id}").text
    assert web.post(f"/exercises/{id}/injects/INJ-001/remove", data=sent).status_code == 409
    assert len(office.exercises.get(id).injects) == 4


def test_every_page_and_export_of_a_generated_exercise_opens(exercise, web):
    here = f"/exercises/{exercise.id}"
    formats = ("msel", "handbook", "guide", "json", "navigator", "attack-flow", "critic-log")
    for path in ("/exercises", f"{here}/dora", *(f"{here}/export/{name}" for name in formats)):
        assert web.get(path).status_code == 200, path

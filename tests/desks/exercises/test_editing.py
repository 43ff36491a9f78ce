import pytest

from tests.desks.exercises.authors import faithful
from vieraugen.desks.exercises import editing, records
from vieraugen.desks.exercises.exports.msel import msel
from vieraugen.desks.exercises.importing import import_injects
from vieraugen.errors import BadInput, ModelError, Refused, StaleRevision
from vieraugen.services.tables.files import Upload

MESSAGE = "The night shift reports odd logins and asks what to do about them."


@pytest.fixture
def exercise(office):
    return office.exercises.new(seed=1, plain=True)


def of(exercise, move):
    return next(inject for inject in exercise.injects if inject.move == move)


def rejected(exercise):
    return [inject.inject_id for inject in exercise.injects if inject.status == "rejected"]


def test_an_edit_that_invents_a_system_blocks_release_until_it_is_mended(ctx, exercise):
    key = of(exercise, "classify").inject_id
    broken = editing.change(ctx, exercise.id, key, {"content": f"{MESSAGE} See SRV-APP-99."})
    assert (rejected(broken), broken.releasable) == ([key], False)
    assert editing.change(ctx, exercise.id, key, {"content": MESSAGE}).releasable


def test_removing_a_cause_rejects_what_rested_on_it(ctx, exercise):
    left = editing.remove(ctx, exercise.id, of(exercise, "encrypt").inject_id)
    assert of(exercise, "ransom").inject_id in rejected(left)


def test_later_injects_and_their_deadlines_follow_a_move(ctx, exercise):
    moved = editing.move(ctx, exercise.id, "INJ-001", "T+01:00")
    assert [i.minute for i in moved.injects] == [i.minute + 60 for i in exercise.injects]
    before, after = (of(each, "classify").expected_response for each in (exercise, moved))
    assert (after != before, after.count("DORA:"), moved.releasable) == (True, 1, True)


def test_an_inject_moved_alone_before_its_cause_is_rejected(ctx, exercise):
    key = of(exercise, "ransom").inject_id
    assert rejected(editing.move(ctx, exercise.id, key, "T+00:01", later_follow=False)) == [key]


def test_stale_and_released_exercises_are_not_changed(ctx, exercise):
    with pytest.raises(StaleRevision):
        editing.remove(ctx, exercise.id, "INJ-001", exercise.revision - 1)
    with ctx.store.write() as db:
        records.save(db, exercise.model_copy(update={"state": "released"}))
    with pytest.raises(Refused):
        editing.remove(ctx, exercise.id, "INJ-001")


def test_regenerating_rewords_one_inject_and_nothing_else(ctx, exercise, model):
    model.will_say({"1": MESSAGE}, faithful)
    again = editing.regenerate(ctx, exercise.id, "INJ-001")
    assert again.injects[0].content.endswith(f"\n\n{MESSAGE}")
    assert (again.injects[1:], again.model_calls) == (exercise.injects[1:], 2)


def test_a_failed_regeneration_keeps_the_old_text(office, exercise, model):
    model.will_say(*[{"1": f"{MESSAGE} See SRV-APP-99."}] * 3)
    with pytest.raises(ModelError, match="SRV-APP-99"):
        editing.regenerate(office.ctx, exercise.id, "INJ-001")
    assert office.exercises.get(exercise.id) == exercise


@pytest.mark.parametrize("language", ["de", "en"])
def test_our_own_msel_comes_back_as_it_went_out(office, language):
    made = office.exercises.new(seed=1, plain=True, language=language, reserves=1)
    with office.ctx.store.read() as db:
        workbook = msel(made, records.load_estate(db, made.id))
    read = import_injects(office.ctx, None, Upload("msel.xlsx", workbook))
    same = {
        "time_offset",
        "content",
        "phase",
        "modality",
        "team",
        "objective",
        "mitre_id",
        "source",
    }
    same |= {"technical_metadata", "expected_response", "reserve", "title", "target", "status"}
    assert [i.model_dump(include=same) for i in read.injects] == [
        i.model_dump(include=same) for i in made.injects
    ]


def test_imported_rows_take_their_place_and_are_checked(ctx, exercise):
    rows = f"Zeit;Von;Kanal;Nachricht\n0:01;Nachtschicht;Telefon;{MESSAGE}\nT+0:02;;;{MESSAGE} DC99"
    injects = import_injects(ctx, exercise.id, Upload("mine.csv", rows.encode())).injects
    assert (injects[1].inject_id, injects[1].modality) == ("INJ-013", "Phone Call")
    assert [inject.status for inject in injects[1:3]] == ["verified", "rejected"]


def test_a_message_that_is_too_short_is_not_called_empty(office):
    with pytest.raises(BadInput, match="at least 50 characters"):
        import_injects(office.ctx, None, Upload("mine.csv", b"Time,Message\n00:10,Call me\n"))


def test_a_bad_row_is_named_and_nothing_is_imported(office):
    rows = f"Time,Message\nT+00:10,{MESSAGE}\nsoon,{MESSAGE}\n"
    with pytest.raises(BadInput, match=r"row 3.*soon"):
        import_injects(office.ctx, None, Upload("mine.csv", rows.encode()))
    assert office.exercises.list() == []

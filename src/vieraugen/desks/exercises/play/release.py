"""Releasing an exercise: after a person's approval it can be played, and no longer changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Paragraph
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Record
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.dora.assessment import assess
from vieraugen.desks.exercises.exports import Format, files, handbooks, sections
from vieraugen.services import documents
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

_PAPERS: tuple[Format, ...] = ("handbook", "guide", "msel")


class ReleaseDraft(Record):
    exercise_id: int


class Release(Record):
    """The whole exercise, so that any change to it makes the card a new revision."""

    exercise: records.Exercise


class ReleaseExercise(Action[ReleaseDraft, Release]):
    name = "exercise.release"
    in_menu = False
    draft = ReleaseDraft
    payload = Release

    def complete(self, ctx: Context, db: Db, draft: ReleaseDraft) -> Release:
        return Release(exercise=records.load(db, draft.exercise_id))

    def check(self, ctx: Context, db: Db, payload: Release) -> Iterable[Checked]:
        exercise = payload.exercise
        yield ran("exercise_ready", _obstacles(exercise))
        estate = records.load_estate(db, exercise.id)
        found = assess(exercise.profile, estate, exercise.injects, exercise.starts_at)
        remarks = [Finding.info("exercise-assumption", text=text) for text in found.assumptions]
        if not found.classification.major:
            remarks.insert(0, Finding.warning("exercise-not-major"))
        yield ran("exercise_dora", remarks)

    def summary(self, payload: Release) -> Text:
        exercise = payload.exercise
        return say("play.release_summary", title=exercise.title, count=len(exercise.injects))

    def preview(self, payload: Release) -> Sequence[Block]:
        exercise = payload.exercise
        blocks: list[Block] = [
            Paragraph(say("play.release_effect"), link=f"/exercises/{exercise.id}"),
            sections.overview(exercise),
        ]
        for section in handbooks.inject_sections(exercise):
            blocks += [Paragraph(section.title), *section.blocks]
        return blocks

    def book(self, ctx: Context, db: Db, payload: Release, proposal_id: int) -> int:
        return records.save(db, payload.exercise.model_copy(update={"state": "released"})).id

    def deliver(self, ctx: Context, payload: Release, record_id: int) -> Delivery:
        made = [files.export(ctx, record_id, format) for format in _PAPERS]
        with ctx.store.write() as db:
            ids = tuple(documents.add(ctx, db, f.name, f.media_type, f.content) for f in made)
        return Delivery(say("play.released"), "released", ids, f"/exercises/{record_id}")

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return {"exercise_id": [str(e.id) for _, e in records.listing(db) if e.releasable]}


def _obstacles(exercise: records.Exercise) -> Iterator[Finding]:
    if exercise.releasable:
        return
    unverified = [inject.inject_id for inject in exercise.injects if inject.status != "verified"]
    if exercise.order.mode == "legacy":
        yield Finding.error("exercise-legacy")
    elif exercise.state != "draft":
        yield Finding.error("exercise-state", state=say(f"exercise_state.{exercise.state}"))
    elif unverified:
        yield Finding.error("exercise-unverified", injects=", ".join(unverified))
    else:
        yield Finding.error("exercise-empty")

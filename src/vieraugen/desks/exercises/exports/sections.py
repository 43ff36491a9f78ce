"""The parts that the timeline page, the release card and the documents have in common."""

from collections.abc import Iterable

from vieraugen.core.blocks import Facts, Paragraph, Table
from vieraugen.desks.exercises.dora.assessment import Assessment, story_time
from vieraugen.desks.exercises.dora.coverage import coverage
from vieraugen.desks.exercises.exports.documents import Part, Section
from vieraugen.desks.exercises.injects import Inject, offset_of
from vieraugen.desks.exercises.records import Exercise
from vieraugen.texts import Text, join, money, say


def word(name: str) -> Text:
    return say(f"exercise_word.{name}")


def table(head: str, rows: Iterable[Iterable[object]]) -> Table:
    return Table.of(map(word, head.split()), rows)


def when(exercise: Exercise, minute: int) -> Text:
    """Relative time and clock time, side by side."""
    return join((offset_of(minute), story_time(exercise.starts_at, minute)), " · ")


def route(inject: Inject) -> Text:
    return join((inject.modality.text, f"{inject.source} → {inject.target}"), ": ")


def overview(exercise: Exercise) -> Facts:
    return Facts.of(
        (word("firm"), exercise.profile.firm),
        (word("scenario"), say(f"choice.{exercise.order.scenario}")),
        (word("starts"), exercise.starts_at),
        (word("injects"), len(exercise.injects)),
        (word("state"), say(f"exercise_state.{exercise.state}")),
        (word("checks"), say(f"choice.{exercise.order.mode}")),
    )


def classification(exercise: Exercise, assessment: Assessment) -> list[Part]:
    parts: list[Part] = []
    if assessment.major_minute is None:
        parts.append(Paragraph(say("exercise_export.not_major")))
    else:
        at, point = when(exercise, assessment.major_minute), assessment.classification.point
        parts.append(Paragraph(say("exercise_export.major", at=at, point=point)))
    aware = assessment.aware_minute
    parts.append(
        Facts.of(
            (word("aware"), None if aware is None else when(exercise, aware)),
            (word("cost"), money(assessment.impact.cost) if assessment.impact.cost else None),
        )
    )
    if assessment.thresholds:
        # Of several services that meet one point, the first is enough.
        rows: dict[str, tuple[object, ...]] = {}
        for minute, met in assessment.thresholds:
            rows.setdefault(met.point, (met.text, offset_of(minute), met.article))
        parts.append(table("threshold met_from article", rows.values()))
    return parts


def assumptions(assessment: Assessment) -> list[Part]:
    return [
        Paragraph(say("exercise_export.assumption", text=text), "quiet")
        for text in assessment.assumptions
    ]


def dora(exercise: Exercise, assessment: Assessment) -> Section:
    parts = classification(exercise, assessment)
    if deadlines := assessment.deadlines():
        rows = ((d.title, when(exercise, assessment.minute(d.due)), d.article) for d in deadlines)
        parts += [
            table("report due article", rows),
            Paragraph(say("exercise_export.chain"), "quiet"),
        ]
    return Section(word("dora"), (*parts, *assumptions(assessment)))


def duties(injects: Iterable[Inject]) -> Section:
    rows = (
        (duty.text, duty.article, join(duty.injects) if duty.injects else word("untested"))
        for duty in coverage(injects)
    )
    caveat = Paragraph(say("exercise_export.caveat"), "quiet")
    return Section(word("coverage"), (table("duty article injects", rows), caveat))

"""The master scenario events list, as a workbook."""

from vieraugen.core.blocks import Table
from vieraugen.desks.exercises.dora.assessment import assess, story_time
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.exports import sections
from vieraugen.desks.exercises.exports.documents import Section
from vieraugen.desks.exercises.exports.sections import word
from vieraugen.desks.exercises.injects import Inject
from vieraugen.desks.exercises.records import Exercise
from vieraugen.services.tables.writing import Worksheet, workbook
from vieraugen.texts import Text, join, say


def msel(exercise: Exercise, estate: Estate) -> bytes:
    mark = say("exercise_export.mark")
    rows = [_row(exercise, inject) for inject in exercise.injects]
    head = [word(name) for name in rows[0]]
    events = Worksheet(say("exercise_export.msel_sheet"), head, [[*r.values()] for r in rows])
    assessment = assess(exercise.profile, estate, exercise.injects, exercise.starts_at)
    parts = [
        Section(word("overview"), (sections.overview(exercise),)),
        sections.dora(exercise, assessment),
        sections.duties(exercise.injects),
    ]
    others = [Worksheet(part.title, (mark, "", ""), _lines(part), filtered=False) for part in parts]
    return workbook([events, *others], exercise.order.language)


def _row(exercise: Exercise, inject: Inject) -> dict[str, object]:
    return {
        "number": inject.inject_id,
        "time": inject.time_offset,
        "clock": story_time(exercise.starts_at, inject.minute),
        "phase": inject.phase.text,
        "mode": inject.modality.text,
        "from": inject.source,
        "to": inject.target,
        "team": say(f"choice.{inject.team}"),
        "title": inject.title,
        "message": inject.content,
        "expected": inject.expected_response,
        "objective": say(f"choice.{inject.objective}"),
        "assets": join(inject.assets),
        "technique": inject.mitre_id,
        "reserve": inject.reserve,
        "notes": join(inject.validation.errors if inject.validation else (), "\n"),
        "marking": word("exercise"),
    }


def _lines(section: Section) -> list[tuple[Text, ...]]:
    lines: list[tuple[Text, ...]] = []
    for block in section.blocks:
        if isinstance(block, Table):
            lines += [(), block.head, *block.rows, ()]
        else:
            lines += block.items if block.kind == "facts" else [(block.text,)]
    return lines

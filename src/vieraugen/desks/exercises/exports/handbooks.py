"""The handbook for players, which gives nothing away, and the guide for the facilitator."""

from collections.abc import Iterator

from vieraugen.core.blocks import Facts, Paragraph
from vieraugen.desks.exercises.dora.assessment import assess
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.exports import sections
from vieraugen.desks.exercises.exports.documents import Document, Section
from vieraugen.desks.exercises.exports.sections import table, word
from vieraugen.desks.exercises.records import Exercise
from vieraugen.texts import join, say, verbatim

_MOST_ASSETS = 60
_RANK = ("critical", "high", "medium", "low")


def handbook(exercise: Exercise, estate: Estate) -> Document:
    """Without the title, the scenario or which assets it touches."""
    teams = sorted({inject.team for inject in exercise.injects})
    facts = Facts.of(
        (word("starts"), exercise.starts_at),
        (word("teams"), join(say(f"choice.{team}") for team in teams)),
        (word("supervisor"), exercise.profile.supervisor),
    )
    shown = sorted(estate, key=lambda asset: _RANK.index(asset.criticality))[:_MOST_ASSETS]
    rows = (
        (a.label, say(f"choice.{a.criticality}"), join(a.functions), join(a.depends_on))
        for a in shown
    )
    count = say("handbook.assets", shown=len(shown), count=len(estate))
    parts = (
        Section(word("purpose"), (*_paragraphs("purpose"), facts)),
        Section(word("rules"), _paragraphs("rules")),
        Section(word("reporting"), _paragraphs("reporting")),
        Section(
            word("assets"),
            (table("asset criticality functions depends_on", rows), Paragraph(count, "quiet")),
        ),
    )
    return Document(say("export_format.handbook"), exercise.profile.firm, parts)


def guide(exercise: Exercise, estate: Estate) -> Document:
    assessment = assess(exercise.profile, estate, exercise.injects, exercise.starts_at)
    story = [exercise.plan.narrative, exercise.plan.business_impact] if exercise.plan else []
    told = [Paragraph(verbatim(text)) for text in story if text]
    parts = (
        Section(word("overview"), (sections.overview(exercise), *told)),
        Section(word("facilitating"), _paragraphs("facilitating")),
        sections.dora(exercise, assessment),
        sections.duties(exercise.injects),
        Section(word("injects"), ()),
        *inject_sections(exercise),
    )
    return Document(say("export_format.guide"), exercise.title, parts)


def inject_sections(exercise: Exercise) -> Iterator[Section]:
    for inject in exercise.injects:
        facts = Facts.of(
            (
                word("time"),
                word("reserve") if inject.reserve else sections.when(exercise, inject.minute),
            ),
            (word("team"), say(f"choice.{inject.team}")),
            (word("mode"), sections.route(inject)),
            (word("message"), inject.content),
            (word("expected"), inject.expected_response),
            (word("objective"), say(f"choice.{inject.objective}")),
            (word("technique"), inject.mitre_id),
            (word("state"), word("rejected") if inject.status == "rejected" else None),
        )
        yield Section(verbatim(f"{inject.inject_id} {inject.title}"), (facts,), level=2)


def _paragraphs(topic: str) -> tuple[Paragraph, ...]:
    return tuple(Paragraph(say(f"handbook.{topic}_{number}")) for number in (1, 2, 3))

"""The after-action report."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from vieraugen.core import actors, audit
from vieraugen.core.blocks import Facts, Paragraph
from vieraugen.core.context import Context
from vieraugen.desks.exercises.exports import sections
from vieraugen.desks.exercises.exports.documents import Document, Part, Section, pdf
from vieraugen.desks.exercises.exports.files import PDF
from vieraugen.desks.exercises.exports.sections import table, when, word
from vieraugen.desks.exercises.injects import offset_of
from vieraugen.desks.exercises.play import records
from vieraugen.desks.exercises.play.conduct import changing
from vieraugen.desks.exercises.play.records import Decision, Play, Rating
from vieraugen.desks.exercises.play.review import Review, review
from vieraugen.desks.exercises.records import load_estate
from vieraugen.errors import Refused
from vieraugen.services import documents
from vieraugen.services.documents import File
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, join, say, verbatim


def report(db: Db, play: Play) -> Document:
    found = review(play, load_estate(db, play.exercise.id))
    parts = (
        _summary(play, found, actors.find_user(db, play.facilitator_id).name),
        _improvements(play),
        deadlines(play, found),
        Section(word("responses"), ()),
        *_responses(play),
        _listing("decisions", "time team decision", [_logged(d) for d in play.decisions]),
        _listing(
            "attendance",
            "name team joined",
            [(a.name, say(f"choice.{a.team}"), a.at) for a in play.attendees],
        ),
        _listing(
            "steps",
            "wall_clock step",
            [
                (s.at, say(f"play.step.{s.kind}", minutes=s.minutes, inject=s.inject_id))
                for s in play.steps
            ],
        ),
        sections.duties(play.sent()),
    )
    return Document(say("play.report"), play.exercise.title, parts)


def report_file(ctx: Context, play_id: int) -> File:
    with ctx.store.read() as db:
        play = records.load(db, play_id, ctx.now())
        document = report(db, play)
    name = f"exercise-{play.exercise.id}-report-{play.id}.pdf"
    return File(name, PDF, pdf(document, play.exercise.order.language))


def file_report(ctx: Context, play_id: int) -> int:
    """Keeps the report as it is now, with its digest in the audit log. Returns the document."""
    made = report_file(ctx, play_id)
    with changing(ctx, play_id) as (db, play):
        if play.clock.state != "ended":
            raise Refused("play.not_over")
        document = documents.add(ctx, db, made.name, made.media_type, made.content)
        insert(db, records.filings, play_id=play_id, document_id=document, at=ctx.now())
        digest = hashlib.sha256(made.content).hexdigest()
        audit.record(ctx, db, "play.report_filed", play.subject, document=document, sha256=digest)
    return document


def deadlines(play: Play, found: Review) -> Section:
    exercise, assessment = play.exercise, found.assessment
    parts = sections.classification(exercise, assessment)
    if (possible := assessment.classifiable_minute) is not None:
        parts.append(Paragraph(_classified(found.first.get("classified"), possible)))
    elif "classified" in found.first or "initial" in found.first:
        parts.append(Paragraph(say("play.needless_report")))
    rows = [
        (
            kept.deadline.title,
            when(exercise, kept.due_minute),
            "–" if kept.sent_minute is None else offset_of(kept.sent_minute),
            say(f"play.outcome.{kept.outcome}"),
            kept.deadline.article,
        )
        for kept in found.deadlines
    ]
    if rows:
        parts.append(table("report due sent outcome article", rows))
    if possible is not None:
        informed = found.first.get("clients_informed")
        at = word("not_recorded") if informed is None else offset_of(informed)
        parts.append(Paragraph(say("play.clients_informed", at=at)))
    return Section(word("dora"), (*parts, *sections.assumptions(assessment)))


def _classified(minute: int | None, possible: int) -> Text:
    if minute is None:
        return say("play.never_classified", possible=offset_of(possible))
    return say("play.classified", at=offset_of(minute), possible=offset_of(possible))


def _summary(play: Play, found: Review, facilitator: str) -> Section:
    exercise, sent = play.exercise, play.clock.sent
    verdicts = Counter(_verdict(play.ratings.get(inject_id)) for inject_id in sent)
    outcomes = Counter(say(f"play.outcome.{kept.outcome}") for kept in found.deadlines)
    answered = {decision.inject_id for decision in play.decisions} & sent.keys()
    counts = {"sent": len(sent), "count": len(exercise.injects), "answered": len(answered)}
    parts: list[Part] = [
        Facts.of(
            (word("firm"), exercise.profile.firm),
            (word("scenario"), say(f"choice.{exercise.order.scenario}")),
            (word("facilitator"), facilitator),
            (word("began"), play.clock.started_at),
            (word("ended"), play.clock.ended_at),
            (word("played"), when(exercise, play.minute)),
            (word("attendance"), len(play.attendees)),
            (word("injects"), say("play.inject_counts", **counts)),
            (word("responses"), _tally(verdicts)),
            (word("deadlines"), _tally(outcomes)),
        )
    ]
    if play.clock.state != "ended":
        parts.insert(0, Paragraph(say("play.provisional"), "warning"))
    return Section(word("overview"), tuple(parts))


def _tally(counts: Counter[Text]) -> Text | None:
    return join((join(entry, ": ") for entry in counts.items()), "\n") if counts else None


def _verdict(rating: Rating | None) -> Text:
    return say(f"choice.{rating.verdict}") if rating and rating.verdict else word("unrated")


def _responses(play: Play) -> Iterator[Section]:
    for inject in play.sent():
        answers = [
            say("play.answer", minutes=d.minute - inject.minute, author=d.author, text=d.text)
            for d in play.decisions
            if d.inject_id == inject.inject_id
        ]
        rating = play.ratings.get(inject.inject_id)
        facts = Facts.of(
            (word("sent"), join((offset_of(inject.minute), say(f"choice.{inject.team}")))),
            (word("expected"), inject.expected_response),
            (word("decisions"), join(answers, "\n") if answers else word("not_recorded")),
            (word("rating"), _verdict(rating)),
            (word("notes"), rating and rating.note),
        )
        yield Section(verbatim(f"{inject.inject_id} {inject.title}"), (facts,), level=2)


def _logged(decision: Decision) -> tuple[object, ...]:
    kind = () if decision.kind == "decision" else (say(f"play.kind.{decision.kind}"),)
    who = join((say(f"choice.{decision.team}"), decision.author))
    return offset_of(decision.minute), who, join((*kind, decision.text), ": ")


def _improvements(play: Play) -> Section:
    rows: list[tuple[object, ...]] = [(i.text, i.owner, i.due) for i in play.improvements.values()]
    return _listing("improvements", "improvement owner due", rows)


def _listing(title: str, head: str, rows: list[tuple[object, ...]]) -> Section:
    return Section(word(title), (table(head, rows) if rows else Paragraph(word("not_recorded")),))

"""After the play: the teams' decisions beside the deadlines, ratings, and what to improve."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.desks.exercises.dora.assessment import Assessment, assess
from vieraugen.desks.exercises.dora.deadlines import Deadline
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.play import records
from vieraugen.desks.exercises.play.conduct import changing
from vieraugen.desks.exercises.play.records import Improvement, Play, Rating
from vieraugen.errors import NotFound
from vieraugen.store.database import insert

Outcome = Literal["in_time", "late", "missed", "not_yet_due"]


@dataclass(frozen=True)
class Kept:
    """How one deadline was kept. Minutes count from T+00:00."""

    deadline: Deadline
    due_minute: int
    sent_minute: int | None
    outcome: Outcome


@dataclass(frozen=True)
class Review:
    """`first` has the minute at which each kind of decision was first recorded."""

    assessment: Assessment
    first: dict[str, int]
    deadlines: list[Kept]


def review(play: Play, estate: Estate) -> Review:
    """Judges the incident as it was played: a skipped inject did not happen."""
    exercise = play.exercise
    assessment = assess(exercise.profile, estate, play.sent(), exercise.starts_at, play.minute)
    first: dict[str, int] = {d.kind: d.minute for d in reversed(play.decisions)}
    latest: dict[str, int] = {d.kind: d.minute for d in play.decisions}
    # 2025/301 Art. 5 (1)(c): the month runs from the latest intermediate report.
    since = first | ({"intermediate": latest["intermediate"]} if "intermediate" in latest else {})
    kept = []
    for deadline in assessment.deadlines(since):
        due, sent = assessment.minute(deadline.due), first.get(deadline.report)
        kept.append(Kept(deadline, due, sent, _outcome(due, sent, play.minute)))
    return Review(assessment, first, kept)


def _outcome(due: int, sent: int | None, now: int) -> Outcome:
    if sent is None:
        return "missed" if now > due else "not_yet_due"
    return "in_time" if sent <= due else "late"


def rate(ctx: Context, play_id: int, given: Iterable[Rating]) -> None:
    with changing(ctx, play_id) as (db, play):
        for rating in given:
            if rating.inject_id not in play.clock.sent:
                raise NotFound("play.unknown_inject", inject=rating.inject_id)
            # The latest row for an inject counts.
            if rating != play.ratings.get(rating.inject_id, Rating(inject_id=rating.inject_id)):
                insert(db, records.ratings, play_id=play_id, **rating.model_dump())
                audit.record(ctx, db, "play.rated", play.subject, **rating.model_dump())


def add_improvement(ctx: Context, play_id: int, improvement: Improvement) -> None:
    with changing(ctx, play_id) as (db, play):
        insert(db, records.improvements, play_id=play_id, **improvement.model_dump())
        audit.record(ctx, db, "play.improvement_added", play.subject, **improvement.model_dump())


def remove_improvement(ctx: Context, play_id: int, improvement_id: int) -> None:
    with changing(ctx, play_id) as (db, play):
        if removed := play.improvements.get(improvement_id):
            table = records.improvements
            db.execute(table.delete().where(table.c.id == improvement_id))
            audit.record(ctx, db, "play.improvement_removed", play.subject, text=removed.text)

"""An invented play of a demo exercise, so that there is a review and a report to look at."""

from dataclasses import replace
from datetime import timedelta

from vieraugen.core import approval, proposals
from vieraugen.core.context import Context
from vieraugen.desks.exercises.dora.assessment import assess
from vieraugen.desks.exercises.play import conduct, review
from vieraugen.desks.exercises.play.records import (
    EVERYONE,
    DecisionKind,
    Improvement,
    Note,
    Person,
    Rating,
)
from vieraugen.desks.exercises.play.release import ReleaseExercise
from vieraugen.desks.exercises.records import Exercise, load_estate
from vieraugen.texts import say

_PLAYER = "Erika Mustermann"
# Minutes after the incident could first be classified. The notification is a little late.
_DECISIONS: dict[DecisionKind, int] = {"classified": 40, "clients_informed": 95, "initial": 300}
_A_ROUND = timedelta(minutes=20)


def play_through(ctx: Context, exercise: Exercise) -> None:
    card = proposals.propose(ctx, ReleaseExercise.name, {"exercise_id": exercise.id})
    approval.approve(ctx, card.id, card.revision)
    with ctx.store.read() as db:
        estate = load_estate(db, exercise.id)
    major = assess(exercise.profile, estate, exercise.injects, exercise.starts_at)
    moment = ctx.now() - _A_ROUND * (len(_DECISIONS) + 1)
    then = replace(ctx, now=lambda: moment)

    def words(key: str) -> str:
        return say(f"play.demo.{key}")(exercise.order.language)

    play = conduct.prepare(then, exercise.id)
    conduct.attend(then, play, EVERYONE, Person(name=_PLAYER))
    conduct.steer(then, play, "resume")
    conduct.steer(then, play, "pause")
    first, minute = exercise.injects[0], 0
    answer = Note(text=first.expected_response, inject_id=first.inject_id)
    conduct.decide(then, play, first.team, answer, _PLAYER)
    for kind, delay in _DECISIONS.items():
        moment += _A_ROUND
        target = (major.classifiable_minute or 0) + delay
        conduct.steer(then, play, "jump", target - minute)
        conduct.decide(then, play, EVERYONE, Note(kind=kind, text=words(kind)), _PLAYER)
        minute = target
    conduct.steer(then, play, "end")
    review.rate(ctx, play, [Rating(inject_id=first.inject_id, verdict="met")])
    improvement = Improvement(text=words("improvement"), owner=_PLAYER)
    review.add_improvement(ctx, play, improvement)

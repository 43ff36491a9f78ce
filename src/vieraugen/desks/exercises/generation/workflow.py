"""The graph: state check, manager, intel, action selection, generator, critic, state update.

Each pass writes one inject. It stays "validating" until the model critic has read its batch.
All that a later pass needs is in the exercise, so a stopped run goes on from what was saved.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from vieraugen.core.findings import Finding
from vieraugen.core.refine import Round
from vieraugen.desks.exercises.attack.catalogue import Catalogue
from vieraugen.desks.exercises.critic import reading
from vieraugen.desks.exercises.critic.log import Decision
from vieraugen.desks.exercises.critic.rules import Rules, judged
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.generation import generator, manager
from vieraugen.desks.exercises.generation.composing import Sheet, with_deadlines
from vieraugen.desks.exercises.injects import Inject, inject_id
from vieraugen.desks.exercises.records import Discarded, Exercise
from vieraugen.desks.exercises.story.selection import Offer, Pairing, Step, Story
from vieraugen.desks.exercises.world import World, replay
from vieraugen.errors import ModelError
from vieraugen.models import Model, Prompt, Reply
from vieraugen.texts import join

Save = Callable[[Exercise, Sequence[Decision]], Awaitable[None]]
MOST_DISCARDS = 6


@dataclass
class Written:
    """An inject that waits for the model critic, and the rounds that it has had."""

    sheet: Sheet
    rounds: list[Round[Inject]]


class Workflow:
    def __init__(
        self, exercise: Exercise, estate: Estate, catalogue: Catalogue, model: Model, save: Save
    ) -> None:
        self.exercise, self._estate, self._model, self._save = exercise, estate, model, save
        self._story = Story(exercise.order, estate)
        self._rules = Rules(estate, catalogue, exercise.profile.firm, exercise.profile.supervisor)
        self._world = World(estate)
        self._offers: list[Offer] = []
        self._step: Step | None = None
        self._rounds: dict[tuple[int, Pairing], list[Round[Inject]]] = {}
        self._decisions: list[Decision] = []
        self._discarded_before = len(exercise.discarded)

    async def run(self) -> Exercise:
        from langsmith import tracing_context

        try:
            with tracing_context(enabled=False):
                await _graph().ainvoke(_State(self), {"recursion_limit": 10_000})
        except ModelError as error:
            self._change(state="failed", failure=error.text(self.exercise.order.language))
            await self.state_update()
        return self.exercise

    async def state_check(self) -> None:
        self._world = replay(self._estate, self.exercise.injects)[-1]

    async def manager(self) -> None:
        plan = self.exercise.plan
        if plan is None or (not plan.beats and self._replan):
            count = self.exercise.order.injects - len(self._told)
            ahead = self._story.course(self._world, self._spent, self._position, count)
            self._change(plan=await manager.plan(self._ask, self._rules, self.exercise, ahead))

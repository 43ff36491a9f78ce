"""The graph: state check, manager, intel, action selection, generator, critic, state update.

Each pass settles one inject. All that a later pass needs is in the exercise, so a stopped run goes
on from what was saved.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, TypedDict

from vieraugen.core.refine import Refined, Round
from vieraugen.desks.exercises.attack.catalogue import Catalogue
from vieraugen.desks.exercises.critic.log import Decision, of_round
from vieraugen.desks.exercises.critic.rules import Rules, judged
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.generation import generator, manager
from vieraugen.desks.exercises.generation.composing import Sheet, with_deadlines
from vieraugen.desks.exercises.injects import Inject, inject_id
from vieraugen.desks.exercises.records import Discarded, Exercise
from vieraugen.desks.exercises.story.selection import Offer, Pairing, Story
from vieraugen.desks.exercises.world import World, replay
from vieraugen.errors import ModelError
from vieraugen.models import Model, Prompt, Reply

Save = Callable[[Exercise, Sequence[Decision]], Awaitable[None]]
NODES = ("state_check", "manager", "intel", "action_selection", "generator", "critic")
MOST_DISCARDS = 8


class Workflow:
    """One run. Its methods named in `NODES`, and `state_update`, are the graph's nodes."""

    def __init__(
        self, exercise: Exercise, estate: Estate, catalogue: Catalogue, model: Model, save: Save
    ) -> None:
        self.exercise, self._estate, self._model, self._save = exercise, estate, model, save
        self._order, self._story = exercise.order, Story(exercise.order, estate)
        self._rules = Rules(estate, catalogue, exercise.profile.firm, exercise.profile.supervisor)
        self._generator = generator.Generator(self._ask, self._rules, exercise.order)
        self._worlds: list[World] = []
        self._ahead: list[int] = []
        self._offers: list[Offer] = []
        self._sheet: Sheet | None = None
        self._decisions: list[Decision] = []
        self._written: tuple[Inject, Refined[Inject]] | None = None
        self._most_discards = len(exercise.discarded) + MOST_DISCARDS

    async def run(self) -> Exercise:
        from langsmith import tracing_context

        try:
            # LangSmith would send the run away if its variables happened to be set.
            with tracing_context(enabled=False):
                await _graph().ainvoke({"workflow": self}, {"recursion_limit": 10_000})
        except ModelError as error:
            self._change(state="failed", failure=error.text(self._order.language))
            await self._store()
        return self.exercise

    async def state_check(self) -> None:
        if len(self.exercise.discarded) >= self._most_discards:
            errors = " ".join(self.exercise.discarded[-1].errors)
            raise ModelError("exercise.too_many_discards", count=MOST_DISCARDS, errors=errors)
        self._worlds = replay(self._estate, self.exercise.injects)

    async def manager(self) -> None:
        told = [inject for inject in self.exercise.injects if not inject.reserve]
        position = (told[-1].beat or 0) if told else -1
        plan, world = self.exercise.plan, self._worlds[-1]
        self._ahead = [beat for beat in plan.beats if beat > position] if plan else []
        departed = plan and plan.discards != len(self.exercise.discarded)
        if (
            plan is None
            or (departed and len(told) < self._order.injects)
            or self._story.walk(self._ahead, world, self._spent, not told) is None
        ):
            count = self._order.injects - len(told)
            steps = self._story.course(world, self._spent, position, count)
            self._change(plan=await manager.plan(self._ask, self._rules, self.exercise, steps))
            self._ahead = [step.beat for step in steps]

    async def intel(self) -> None:
        self._offers = []
        if self._ahead:
            beat = self._story.beats[self._ahead[0]]
            self._offers = self._story.offers(beat, self._worlds[-1], self._spent)

    async def action_selection(self) -> None:
        injects, chosen = self.exercise.injects, None
        if self._offers:
            beat, world = self._story.beats[self._ahead[0]], self._worlds[-1]
            chosen = self._story.select(beat, self._offers, world, not injects), world
        elif sum(inject.reserve for inject in injects) < self._order.reserves:
            chosen = self._story.reserve(self._worlds, self._spent)
        number = inject_id(len(injects) + 1)
        self._sheet = chosen and Sheet(self.exercise, self._rules.catalogue, *chosen, number)

    async def generator(self) -> None:
        self._written = None
        if self._sheet:
            blank = self._sheet.inject()
            tries = await self._generator.write(blank, self._sheet.before, self._following)
            self._written = blank, tries

    async def critic(self) -> None:
        """Both critics have read each try. This puts their verdicts on record."""
        if self._written is None:
            return
        (blank, tries), language = self._written, self._order.language
        checked, last = self._order.mode == "thesis", tries.rounds[-1]
        for each in tries.rounds:
            self._decisions.append(
                of_round(blank.inject_id, each, "passed" if checked else "skipped")
            )
        if tries.passed:
            inject = generator.with_history(tries.rounds, language)
            inject = judged(inject, last.findings, language) if checked else inject
            self._change(injects=(*self.exercise.injects, inject))
        else:
            self._discard(blank, last)

    async def state_update(self) -> None:
        if self._written is None:
            ordered = sorted(self.exercise.injects, key=lambda inject: inject.minute)
            self._change(injects=tuple(ordered))
            self._change(injects=with_deadlines(self.exercise, self._estate), state="draft")
        await self._store()

    async def _store(self) -> None:
        decisions, self._decisions = self._decisions, []
        await self._save(self.exercise, decisions)

    def _following(self) -> list[Inject]:
        """The next injects, as they will be unless this one is discarded."""
        world, beats = self._worlds[-1], self._ahead[: generator.IN_ONE_CALL]
        blanks = []
        for step in self._story.walk(beats, world, self._spent, not self.exercise.injects) or ():
            sheet = Sheet(self.exercise, self._rules.catalogue, step, world, inject_id(1))
            blanks.append(sheet.inject())
            world = step.applied_to(world)
        return blanks[1:]

    def _discard(self, inject: Inject, last: Round[Inject]) -> None:
        discarded = Discarded(
            inject_id=inject.inject_id,
            move=inject.move,
            asset=_pairing(inject)[1],
            content=generator.narration_of(last),
            errors=tuple(finding.text(self._order.language) for finding in last.errors),
        )
        self._decisions.append(
            Decision(inject.inject_id, "model" if last.criticised else "symbolic", "discarded")
        )
        self._change(discarded=(*self.exercise.discarded, discarded))

    @property
    def _spent(self) -> set[Pairing]:
        failed = {(each.move, each.asset) for each in self.exercise.discarded}
        return failed.union(map(_pairing, self.exercise.injects))

    async def _ask(self, prompt: Prompt) -> Reply:
        calls = 1
        try:
            reply = await self._model.complete(prompt)
            calls = reply.usage.calls
            return reply
        finally:
            self._change(model_calls=self.exercise.model_calls + calls)

    def _change(self, **changes: object) -> None:
        self.exercise = self.exercise.model_copy(update=changes)


def _pairing(inject: Inject) -> Pairing:
    return inject.move, inject.assets[0] if inject.assets else ""


class _State(TypedDict):
    workflow: Workflow


@cache
def _graph() -> Any:
    from langgraph.graph import END, START, StateGraph

    def node(name: str) -> Any:
        async def step(state: _State) -> None:
            await getattr(state["workflow"], name)()

        return step

    async def onward(state: _State) -> str:
        return "state_check" if state["workflow"].exercise.state == "generating" else END

    graph = StateGraph(_State)
    for before, name in pairwise((START, *NODES, "state_update")):
        graph.add_node(name, node(name))
        graph.add_edge(before, name)
    graph.add_conditional_edges("state_update", onward, ["state_check", END])
    return graph.compile()

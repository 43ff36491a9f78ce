"""The graph: state check, manager, intel, action selection, generator, critic, state update.

Each pass writes one inject. It stays "validating" until the model critic has read its batch.
All that a later pass needs is in the exercise, so a stopped run goes on from what was saved.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, TypedDict

from vieraugen.core.findings import Finding
from vieraugen.core.refine import Round
from vieraugen.desks.exercises.attack.catalogue import Catalogue
from vieraugen.desks.exercises.critic import reading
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
        self._verdicts: dict[tuple[str, str], Finding | None] = {}
        self._most_discards = len(exercise.discarded) + MOST_DISCARDS
        # By event: the rounds of what was rolled back, and its narration if that was not at fault.
        self._rolled_back: dict[str, tuple[list[Round[Inject]], str]] = {}

    async def run(self) -> Exercise:
        from langsmith import tracing_context

        try:
            # LangSmith would send the run away if its variables happened to be set.
            with tracing_context(enabled=False):
                await _graph().ainvoke({"workflow": self}, {"recursion_limit": 10_000})
        except ModelError as error:
            self._change(state="failed", failure=error.text(self._order.language))
            await self.state_update()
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
        if self._sheet is None:
            return
        blank = self._sheet.inject()
        earlier, kept = self._rolled_back.pop(blank.event, ([], ""))
        refined = await self._generator.write(blank, self._sheet.before, earlier, kept)
        checked = self._order.mode == "thesis"
        for each in refined.rounds[len(earlier) :]:
            self._note(of_round(blank.inject_id, each, "passed" if checked else "skipped"))
        if not refined.passed:
            self._discard(blank, refined.rounds[-1])
            return
        inject = generator.with_history(refined.rounds, self._order.language)
        if checked and self._order.plain:
            inject = judged(inject, refined.rounds[-1].findings, self._order.language)
        self._change(injects=(*self.exercise.injects, inject))

    async def critic(self) -> None:
        injects = self.exercise.injects
        waiting = [i for i in injects if i.status == "validating" and self._order.mode == "thesis"]
        if self._sheet is None and not waiting:
            ordered = tuple(sorted(injects, key=lambda inject: inject.minute))
            self._change(injects=ordered)
            self._change(injects=with_deadlines(self.exercise, self._estate), state="draft")
        elif self._sheet is None or len(waiting) >= reading.BATCH:
            cases = [(inject.event, inject.narration) for inject in waiting]
            # What was only rolled back has been read: each rereading risks a false objection.
            if unread := [case for case in cases if case not in self._verdicts]:
                faults = await reading.judge(self._ask, unread, self._order.seed % 2**31)
                self._verdicts.update(zip(unread, faults, strict=True))
            self._settle(waiting, [self._verdicts[case] for case in cases])
            self._verdicts = {case: fault for case, fault in self._verdicts.items() if not fault}

    async def state_update(self) -> None:
        decisions, self._decisions = self._decisions, []
        await self._save(self.exercise, decisions)

    def _settle(self, waiting: list[Inject], faults: list[Finding | None]) -> None:
        """Accepts what precedes the first rejection, and rolls back the rest."""
        standing = list(self.exercise.injects[: -len(waiting)])
        broken = False
        for inject, fault in zip(waiting, faults, strict=True):
            rounds = generator.earlier_rounds(inject)
            if fault and fault.severity == "error":
                rounds.append(Round(inject, (fault,), criticised=True))
                self._note(of_round(inject.inject_id, rounds[-1]))
                if len(rounds) > generator.REFINEMENTS:
                    self._discard(inject, rounds[-1])
                else:
                    self._rolled_back[inject.event] = rounds, ""
                broken = True
            elif broken:
                self._note(Decision(inject.inject_id, "model", "rolled_back"))
                self._rolled_back[inject.event] = rounds, inject.narration
            else:
                noted = (fault,) if fault else ()
                self._note(Decision(inject.inject_id, "model", "passed", findings=noted))
                standing.append(judged(inject, (), self._order.language))
        self._change(injects=tuple(standing))

    def _discard(self, inject: Inject, last: Round[Inject]) -> None:
        discarded = Discarded(
            inject_id=inject.inject_id,
            move=inject.move,
            asset=_pairing(inject)[1],
            content=generator.narration_of(last),
            errors=tuple(finding.text(self._order.language) for finding in last.errors),
        )
        self._note(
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

    def _note(self, decision: Decision) -> None:
        self._decisions.append(decision)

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

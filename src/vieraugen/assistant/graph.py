"""The supervisor and its agents as a LangGraph graph.

The supervisor calls the model once, to plan. From then on it moves by rule: to the next planned
agent, never to a tool that has already run for this request, and at the end or at the hop limit to
the general agent, which calls the model only if something still needs words.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langsmith import tracing_context

from vieraugen.assistant import agent, planning
from vieraugen.assistant.planning import Plan, Step
from vieraugen.core.blocks import Paragraph
from vieraugen.core.desk import GENERAL_AGENT
from vieraugen.core.tools import Tool
from vieraugen.core.turn import Turn
from vieraugen.texts import say

log = logging.getLogger("vieraugen.assistant")
SUPERVISOR = "supervisor"


@dataclass
class Course:
    """One request's way through the graph."""

    turn: Turn
    plan: Plan | None = None
    waiting: list[Step] = field(default_factory=list)
    done: agent.Progress = field(default_factory=agent.Progress)
    hops: int = 0


class State(TypedDict):
    course: Course


async def follow(turn: Turn, chosen: Tool | None = None) -> None:
    ctx, course = turn.ctx, Course(turn)
    if chosen:
        course.waiting = [Step(chosen, turn.request)]
        course.plan = Plan(tuple(course.waiting))
    agents = frozenset(tool.agent for tool in ctx.registry.tools.values())
    graph = _graph(agents - {GENERAL_AGENT}, supervised=not ctx.settings.disable_supervisor)
    # LangSmith would send every run away if its variables happened to be set.
    with tracing_context(enabled=False):
        limit = 2 * ctx.settings.max_hops + 4
        await graph.ainvoke({"course": course}, {"recursion_limit": limit})


@cache
def _graph(agents: frozenset[str], supervised: bool) -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(State)
    graph.add_node(GENERAL_AGENT, _node(GENERAL_AGENT, _general))
    graph.add_edge(GENERAL_AGENT, END)
    graph.add_edge(START, SUPERVISOR if supervised else GENERAL_AGENT)
    if supervised:
        graph.add_node(SUPERVISOR, _node(SUPERVISOR, _plan_once))
        graph.add_conditional_edges(SUPERVISOR, _next_agent, [*agents, GENERAL_AGENT])
        for name in agents:
            graph.add_node(name, _node(name, _specialist))
            graph.add_edge(name, SUPERVISOR)
    return graph.compile()


def _node(name: str, act: Callable[[Course, Turn], Awaitable[None]]) -> Any:
    async def node(state: State) -> State:
        course = state["course"]
        journal, ctx = course.turn.journal, course.turn.ctx
        started = journal.ms
        try:
            model = await asyncio.to_thread(ctx.models.for_agent, name)
            ctx = ctx.acting(replace(ctx.actor, model=model.name))
            await act(course, replace(course.turn, ctx=ctx, agent=name, model=model))
        finally:
            journal.add("node", name=name, ms=journal.ms - started)
            log.info("[Node] %s finished in %d ms", name, journal.ms - started)
        return state

    return node


async def _plan_once(course: Course, turn: Turn) -> None:
    if course.plan is None:
        course.plan = await planning.plan(turn)
        course.waiting = list(course.plan.steps)


async def _next_agent(state: State) -> str:
    course = state["course"]
    spent = course.hops >= course.turn.ctx.settings.max_hops
    if spent or course.done.halted or not course.waiting:
        return GENERAL_AGENT
    if course.waiting[0].tool.agent == GENERAL_AGENT:
        # The general agent ends the run, so the others go first.
        course.waiting.sort(key=lambda step: step.tool.agent == GENERAL_AGENT)
    return course.waiting[0].tool.agent


async def _specialist(course: Course, turn: Turn) -> None:
    course.hops += 1
    steps = list(takewhile(lambda step: step.tool.agent == turn.agent, course.waiting))
    del course.waiting[: len(steps)]
    registry, used = turn.ctx.registry, {use.name for use in course.done.uses}
    own = [tool for tool in registry.tools.values() if tool.agent == turn.agent]
    closed = {turn.agent, *registry.planned_only}
    others = [t for t in registry.tools.values() if t.agent not in closed and t.name not in used]
    handed_on = await agent.work(turn, steps, own, others, course.done)
    if handed_on and all(step.tool is not handed_on for step in course.waiting):
        course.waiting.insert(0, Step(handed_on, turn.request))


async def _general(course: Course, turn: Turn) -> None:
    await _plan_once(course, turn)
    assert course.plan
    alone, done = turn.ctx.settings.disable_supervisor, course.done
    steps = [step for step in course.waiting if alone or step.tool.agent == GENERAL_AGENT]
    cut_short = len(steps) < len(course.waiting) and not done.halted
    if steps and not done.halted and not cut_short:
        planned = [step.tool for step in steps]
        tools = [t for t in turn.ctx.registry.tools.values() if t.general or t in planned]
        await agent.work(turn, steps, tools, [], done)
    if not done.halted and (done.unanswered or not (course.plan.steps or course.plan.cannot)):
        await agent.answer(turn, done)
    if cut_short:
        turn.show(Paragraph(say("assistant.hop_limit", hops=course.hops), "warning"))
    if course.plan.cannot:
        key = "assistant.cannot_all" if course.plan.steps else "assistant.cannot"
        turn.show(Paragraph(say(key, abilities=agent.abilities(turn.ctx.registry))))

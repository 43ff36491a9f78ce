"""The supervisor's one model call: which tools the request needs, in which order."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from vieraugen.core.blocks import Question
from vieraugen.core.desk import Registry
from vieraugen.core.prompts import clipped, exchanges, prompts_beside
from vieraugen.core.refine import refine
from vieraugen.core.runs import Run, ToolUse
from vieraugen.core.tools import Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, several

_MOST_TOOLS = 4
_JOINT = re.compile(
    r"(?<=\S)(?:,? (?:und|and|dann|then|außerdem|sowie)|[;?]) (?=\S)", re.IGNORECASE
)
_OPENING_WORDS = 3
_SHORT_REPLY = 4
# An example teaches more as a turn of its own, but costs a third as much in the list of tools.
_AS_TURNS = 2


@dataclass(frozen=True)
class Step:
    tool: Tool
    request: str
    continues: ToolUse | None = None


@dataclass(frozen=True)
class Plan:
    """No steps means small talk, unless the request is for something that we `cannot` do."""

    steps: tuple[Step, ...] = ()
    cannot: bool = False


def by_cue(tools: Iterable[Tool]) -> dict[str, Tool]:
    return {tool.cue or tool.name: tool for tool in tools}


def listing(tools: Iterable[Tool]) -> str:
    return "\n".join(
        " | ".join([f"{cue}: {tool.description}", *tool.requests[_AS_TURNS:]])
        for cue, tool in by_cue(tools).items()
    )


def planning_prompt(registry: Registry) -> Prompt:
    wording, tools = prompts_beside(__file__)["plan"], registry.tools.values()
    cues = {tool.name: cue for cue, tool in by_cue(tools).items()}
    plans = {request: [tool.name] for tool in tools for request in tool.requests[:_AS_TURNS]}
    plans |= {request: [name] for request, name in wording["examples"].items()}
    plans |= {request: names for desk in registry.desks for request, names in desk.plans.items()}
    # Mixed, the same way each time: a small model leans towards an answer it has just seen twice.
    mixed = sorted(plans, key=lambda request: zlib.crc32(request.encode()))
    examples = {r: {"tools": [cues.get(name, name) for name in plans[r]]} for r in mixed}
    system = wording["system"].format(tools=listing(tools)).strip()
    return Prompt(system, "", exchanges(examples), max_tokens=60)


async def plan(turn: Turn) -> Plan:
    registry = turn.ctx.registry
    previous = next((run for run in reversed(turn.history) if run.report.tools), None)
    last = previous.report.tools[-1] if previous else None
    if last and last.name not in registry.tools:
        last = None
    question = _question_in(previous) if previous and last else None
    if last and question and await _answers(turn, question):
        return Plan((_following(registry, last, turn.request),))

    text = turn.request
    if last:
        said = clipped(last.request.replace("\n", " "), 160)
        text = f"Previous: {said}\nRequest: {text}"
    tools = by_cue(registry.tools.values())
    choices = [*tools, "chat", "cannot", *(["follow_up"] if last else [])]
    schema = record({"tools": several(one_of(choices), _MOST_TOOLS)})
    prompt = replace(planning_prompt(registry), text=text, schema=schema)
    refined = await refine(lambda failed: turn.fill(prompt, failed), lambda _: (), repairs=1)
    names: list[str] = readable(refined.best)["tools"]

    if last and question and len(turn.request.split()) <= _SHORT_REPLY:
        # A few words for the very tool that has just asked are its answer after all.
        names = ["follow_up" if n in tools and tools[n].name == last.name else n for n in names]

    steps: dict[str, Step] = {}
    for name in names:
        if last and name == "follow_up":
            step = _following(registry, last, turn.request)
        elif name in tools:
            step = Step(tools[name], turn.request)
        else:
            continue
        steps.setdefault(step.tool.name, step)
    return Plan(await _divided(turn, tuple(steps.values())), cannot="cannot" in names)


def dividing_prompt() -> Prompt:
    wording = prompts_beside(__file__)["divide"]
    examples = exchanges({text: {"second job": s} for text, s in wording["examples"].items()})
    return Prompt(wording["system"].strip(), "", examples, max_tokens=60)


async def _divided(turn: Turn, steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Of two jobs in one message, each tool reads its own: the other's words would mislead it.

    A tool with no example requests works on an earlier tool's result, and has no part of its own.
    """
    request = turn.request
    joints = {
        " ".join(request[joint.end() :].split()[:_OPENING_WORDS]): joint
        for joint in _JOINT.finditer(request)
    }
    if len(steps) != 2 or not joints or any(s.continues or not s.tool.requests for s in steps):
        return steps
    schema = record({"second job": one_of([*joints, "none"])})
    reply = await turn.fill(replace(dividing_prompt(), text=request, schema=schema))
    if not (joint := joints.get(reply["second job"])):
        return steps
    parts = request[: joint.start()], request[joint.end() :]
    return tuple(Step(step.tool, part) for step, part in zip(steps, parts, strict=True))


def answer_check_prompt() -> Prompt:
    wording = prompts_beside(__file__)["reply"]
    examples = exchanges({text: {"is": kind} for text, kind in wording["examples"].items()})
    schema = record({"is": one_of(["answer", "new request"])})
    return Prompt(wording["system"].strip(), "", examples, schema=schema, max_tokens=20)


async def _answers(turn: Turn, question: Question) -> bool:
    """Asked by itself: among all the tools, a bare name looks like a search for that name."""
    if any(choice.startswith(turn.request) for choice in question.choices):
        return True
    text = f"Question: {clipped(question.text(turn.ctx.language), 160)}\nMessage: {turn.request}"
    return bool((await turn.fill(replace(answer_check_prompt(), text=text)))["is"] == "answer")


def _question_in(run: Run) -> Question | None:
    return next((b for b in reversed(run.report.blocks) if isinstance(b, Question)), None)


def _following(registry: Registry, last: ToolUse, request: str) -> Step:
    tool = registry.tools[last.name]
    if last.asked_back:
        return Step(tool, f"{last.request}\n{request}", last)
    return Step(registry.tools[tool.follow_up or tool.name], request, last)

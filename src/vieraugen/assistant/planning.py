"""The supervisor's plan: which tools the request needs, in which order, and what each reads."""

from dataclasses import dataclass, replace

from vieraugen.assistant.jobs import divided, possible_parts
from vieraugen.assistant.routing import CANNOT, FOLLOW_UP, Names, Router
from vieraugen.core.blocks import Question
from vieraugen.core.desk import Registry
from vieraugen.core.prompts import clipped, exchanges, prompts_beside
from vieraugen.core.runs import Run, ToolUse
from vieraugen.core.tools import Tool
from vieraugen.core.turn import Turn
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record

_SHORT_REPLY = 4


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


async def plan(turn: Turn) -> Plan:
    registry = turn.ctx.registry
    previous = next((run for run in reversed(turn.history) if run.report.tools), None)
    last = previous.report.tools[-1] if previous else None
    if last and last.name not in registry.tools:
        last = None
    tools = [tool for tool in registry.tools.values() if await tool.applies(turn)]
    asked = tools if turn.model.small else []
    records = {number: noun for tool in asked for number, noun in await tool.recognises(turn)}
    router = Router(turn, tools, last, records)
    question = _question_in(previous) if previous and last else None
    if last and question and await _answers(turn, question, router):
        return Plan((_following(registry, last, turn.request),))

    steps: list[Step] = []
    jobs = await _jobs(turn, router)
    for request, names in jobs.items():
        for name in names:
            if last and name == FOLLOW_UP:
                steps.append(_following(registry, last, request))
            elif name in registry.tools:
                steps.append(Step(registry.tools[name], request))
    return Plan(tuple(steps), cannot=any(CANNOT in names for names in jobs.values()))


async def _jobs(turn: Turn, router: Router) -> dict[str, Names]:
    """The request, or each of its two parts, with the tools for it."""
    request, registry = turn.request, turn.ctx.registry
    chosen = await router.choose(request, possible_parts(request))
    parts = divided(request, chosen, registry)
    if not parts:
        return {request: await router.confirm(request, chosen)}
    jobs = {}
    for part, name in zip(parts, (chosen[0], chosen[-1]), strict=True):
        fitting = not router.doubts(router.fit(part), (name,))
        fitting = fitting or (len(chosen) == 2 and not turn.model.small)
        jobs[part] = (name,) if fitting else await router.confirm(part, await router.choose(part))
    # A sentence that the supervisor did not decline is impossible only out of its context.
    torn = request[len(parts[0])] in ".?" and CANNOT not in chosen and (CANNOT,) in jobs.values()
    return {request: await router.confirm(request, chosen)} if torn else jobs


def answer_check_prompt() -> Prompt:
    wording = prompts_beside(__file__)["reply"]
    examples = exchanges({text: {"is": kind} for text, kind in wording["examples"].items()})
    schema = record({"is": one_of(["answer", "new request"])})
    return Prompt(wording["system"].strip(), "", examples, schema=schema, max_tokens=20)


async def _answers(turn: Turn, question: Question, router: Router) -> bool:
    """Settled ahead of routing: among all the tools, a bare name looks like a search for it."""
    reply = turn.request
    said = reply.casefold()
    for choice in map(str.casefold, question.choices):
        rest = said.replace(choice, "")
        if choice.startswith(said) or (rest != said and len(rest.split()) < _SHORT_REPLY):
            return True
    if len(reply.split()) <= _SHORT_REPLY:
        fit = router.fit(reply)
        if next(iter(fit)) == (CANNOT,) or not router.doubts(fit, (FOLLOW_UP,)):
            return True
    text = f"Question: {clipped(question.text(turn.ctx.language), 160)}\nMessage: {reply}"
    return bool((await turn.fill(replace(answer_check_prompt(), text=text)))["is"] == "answer")


def _question_in(run: Run) -> Question | None:
    return next((b for b in reversed(run.report.blocks) if isinstance(b, Question)), None)


def _following(registry: Registry, last: ToolUse, request: str) -> Step:
    tool = registry.tools[last.name]
    if last.asked_back:
        return Step(tool, f"{last.request}\n{request}", last)
    return Step(registry.tools[tool.follow_up or tool.name], request, last)

"""One agent's loop: use a tool, look at what came of it, go on or stop."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic_core import to_jsonable_python

from vieraugen.assistant import deeds
from vieraugen.assistant.planning import Step
from vieraugen.assistant.routing import by_cue, listing
from vieraugen.core.blocks import Paragraph, plain_text
from vieraugen.core.desk import Registry
from vieraugen.core.prompts import clipped, prompts_beside
from vieraugen.core.runs import ToolUse
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn
from vieraugen.errors import BadInput, Forbidden, NotFound, Refused
from vieraugen.models import Exchange, Prompt
from vieraugen.models.schemas import one_of, record
from vieraugen.services.figures import unfounded_figures
from vieraugen.texts import Text, catalog, join, label, say, verbatim

MOST_STEPS = 10
_OBSERVED_CHARACTERS = 4000
_REMEMBERED_TURNS = 3


@dataclass
class Progress:
    """What this run has done so far. Earlier runs of the conversation never count."""

    uses: list[ToolUse] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    halted: bool = False


async def work(
    turn: Turn, steps: Sequence[Step], own: Sequence[Tool], others: Sequence[Tool], done: Progress
) -> Tool | None:
    """Takes the planned steps, then those that the model chooses. Returns a tool to hand on to."""
    waiting = deque(steps)
    for _ in range(MOST_STEPS):
        await _use(turn, waiting.popleft(), done)
        if done.halted or not (waiting or done.unanswered):
            return None
        if not waiting:
            chosen = await _next_tool(turn, [*own, *others], done)
            if chosen is None:
                await answer(turn, done)
                return None
            if chosen not in own:
                return chosen
            waiting.append(Step(chosen, _with_findings(turn.request, done)))
    turn.show(Paragraph(say("assistant.gave_up", steps=MOST_STEPS), "warning"))
    done.halted = True
    return None


async def _use(turn: Turn, step: Step, done: Progress) -> None:
    tool = step.tool
    if any((use.name, use.request) == (tool.name, step.request) for use in done.uses):
        return  # it has stood in for another planned tool
    turn = replace(turn, request=step.request, continues=step.continues, earlier=tuple(done.uses))
    area = turn.ctx.registry.area_of(tool.name)
    turn = replace(turn, ctx=turn.ctx.within(area))
    turn.status(label(f"status.{tool.name}", tool.name))
    try:
        turn.ctx.require(area, "view")
        if not await tool.available(turn):
            raise Refused("assistant.unavailable")
        outcome = await tool.use(turn)
        done.halted = outcome.asks_back
    except (BadInput, Forbidden, NotFound, Refused) as error:
        outcome, done.halted = Outcome([Paragraph(error.text, "warning")]), True
    if outcome.instead:
        await _use(turn, Step(turn.ctx.registry.tools[outcome.instead], step.request), done)
        return
    arguments, notes = to_jsonable_python([outcome.arguments, outcome.notes])
    use = ToolUse(tool.name, arguments, step.request, notes, outcome.asks_back)
    done.uses.append(use)
    turn.journal.add("tool", agent=turn.agent, **vars(use))
    turn.show(*outcome.blocks)
    if outcome.observation is None:
        done.unanswered.clear()
    else:
        done.unanswered.append(f"{tool.name} found: {outcome.observation}")


def _with_findings(request: str, done: Progress) -> str:
    share = _OBSERVED_CHARACTERS // max(len(done.unanswered), 1)
    return "\n".join([request, *(clipped(found, share) for found in done.unanswered)])


async def _next_tool(turn: Turn, tools: Sequence[Tool], done: Progress) -> Tool | None:
    turn.status(say("status.thinking"))
    by_name = by_cue(tools)
    system = prompts_beside(__file__)["step"]["system"].strip()
    prompt = Prompt(
        system.format(agent=turn.agent, tools=listing(tools)),
        _with_findings(turn.request, done),
        schema=record({"next": one_of(["answer", *by_name])}),
    )
    return by_name.get((await turn.fill(prompt))["next"])


async def answer(turn: Turn, done: Progress) -> None:
    """The model's own words, streamed, and then checked against what it was given."""
    turn.status(say("status.writing"))
    history = tuple(
        Exchange(clipped(run.request, 200), clipped(plain_text(run.report.blocks, "en"), 400))
        for run in turn.history[-_REMEMBERED_TURNS:]
        if run.report.blocks
    )
    text = _with_findings(turn.request, done)
    prompt = replace(answering_prompt(turn.ctx.registry), text=text, history=history)
    reply = await turn.write(prompt, lambda piece: turn.journal.add("text", text=piece))
    sources = [text, *(said for exchange in history for said in vars(exchange).values())]
    # What a tool has found may well tell of deeds. Small talk cannot.
    said = reply.text.strip() if done.unanswered else deeds.left_out(reply.text)
    withdrawn = [Paragraph(say("assistant.withdrawn"), "quiet")] * (said != reply.text.strip())
    turn.show(
        *([Paragraph(verbatim(said))] if said else []),
        *withdrawn,
        *(Paragraph(f.text, "warning") for f in unfounded_figures(said, *sources)),
        Paragraph(say("assistant.own_words"), "quiet"),
    )
    done.unanswered.clear()


def answering_prompt(registry: Registry) -> Prompt:
    wording = prompts_beside(__file__)["answer"]
    system = wording["system"].strip().format(abilities=abilities(registry).en)
    examples = tuple(Exchange(*pair) for pair in wording["examples"].items())
    return Prompt(system, "", examples, max_tokens=200)


def abilities(registry: Registry) -> Text:
    """Each desk says in `abilities.<name>` what can be asked of it."""
    keys = (f"abilities.{desk.name}" for desk in registry.desks)
    return join((say(key) for key in keys if key in catalog()), "; ")

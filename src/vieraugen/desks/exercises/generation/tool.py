"""`exercise_agent`: starts an exercise from chat. A draft changes nothing, so it needs no card."""

import asyncio
import re
import secrets
from typing import get_args

from vieraugen.core.blocks import Paragraph, Question
from vieraugen.core.context import Context
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.records import parse
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.core.usage import Metered
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.profile import Scenario
from vieraugen.desks.exercises.records import LONGEST_BRIEF, Order
from vieraugen.errors import BadInput
from vieraugen.models import Prompt
from vieraugen.models.loop import block_on
from vieraugen.models.schemas import one_of, record
from vieraugen.services.figures import find_figures
from vieraugen.texts import say

_UNSTATED = "unstated"
_INJECTS = re.compile(
    r"\W*(?:injects?|einspiel\w+|ereignis\w*|events?|nachricht\w*|messages?)", re.I
)


def scenario_prompt(request: str) -> Prompt:
    schema = record({"scenario": one_of([*get_args(Scenario), _UNSTATED])})
    wording = prompts_beside(__file__)["request"]
    examples = exchanges({text: {"scenario": kind} for text, kind in wording["examples"].items()})
    return Prompt(wording["system"].strip(), request, examples, schema=schema, max_tokens=30)


def with_scenario_of_brief(ctx: Context, order: Order) -> tuple[Order, int]:
    """And the model calls that it took."""
    prompt = scenario_prompt(order.brief)
    reply = block_on(Metered(ctx, jobs.AGENT).complete(prompt))
    assert prompt.schema
    chosen = reply.parsed(prompt.schema)
    if chosen["scenario"] == _UNSTATED:
        raise BadInput("exercise.name_scenario")
    return order.model_copy(update=chosen), reply.usage.calls


class NewExercise(Tool):
    name = "new_exercise"
    dictated = True
    agent = jobs.AGENT
    description = "Generate a crisis exercise (DORA, cyber attack drill)."
    requests = (
        "Erstelle eine Krisenübung zu Ransomware",
        "Plan a tabletop exercise on a cloud outage",
    )

    def prompts(self) -> list[Prompt]:
        return [scenario_prompt("")]

    async def use(self, turn: Turn) -> Outcome:
        language, prompt = turn.ctx.language, scenario_prompt(turn.request)
        refined = await turn.refined(prompt)
        scenario = readable(refined.best)["scenario"]
        if scenario == _UNSTATED:
            choices = tuple(say(f"choice.{kind}")(language) for kind in get_args(Scenario))
            return Outcome([Question(say("exercise.which_scenario"), choices)])
        arguments = {"scenario": scenario, "language": language, "seed": secrets.randbelow(10**6)}
        for figure in find_figures(turn.request, language):
            if _INJECTS.match(turn.request, figure.end):
                arguments["injects"] = int(figure.value)
        order = parse(Order, {**arguments, "brief": turn.request[:LONGEST_BRIEF]})
        exercise_id, _ = await asyncio.to_thread(jobs.start, turn.ctx, order)
        kind = say(f"choice.{scenario}")
        text = say("exercise.started", id=exercise_id, scenario=kind, injects=order.injects)
        return Outcome([Paragraph(text, link=f"/exercises/{exercise_id}")], arguments)

"""`council_agent`: the model reads the options from the request, and the council votes on them."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from vieraugen.core.blocks import Question
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.records import parse
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.desks.council import members, views
from vieraugen.desks.council.sitting import MOST_OPTIONS, Motion, Sitting
from vieraugen.models import Model, Prompt, Reply
from vieraugen.models.model import OnText, Readiness
from vieraugen.models.schemas import record, several, words
from vieraugen.texts import say

_SIMILAR_ENOUGH = 80
_YES_OR_NO = re.compile(
    r"(?i)(?:(?:^|[.:?!] )(?:soll\w*|should|shall)|\b(?:ob|whether))\b(?!.*\b(?:oder|or)\b)"
)


class AskCouncil(Tool):
    name = "ask_council"
    dictated = True
    agent = members.AGENT
    description = "Let the council of models vote on a question or between options."
    requests = (
        "Lass den Rat abstimmen: leasen oder kaufen?",
        "Put it to a vote: should we open on Saturdays?",
    )

    def prompts(self) -> list[Prompt]:
        return [self._prompt("")]

    async def use(self, turn: Turn) -> Outcome:
        last = turn.continues
        followed = last and last.name == self.name and not last.asked_back
        request = f"{last.request}\n{turn.request}" if last and followed else turn.request
        prompt = self._prompt(request)
        refined = await turn.refined(prompt, lambda draft: _invented(draft, request))
        options = list({o.casefold(): o for o in readable(refined.best)["options"]}.values())
        options = options or _listed(request)
        if not options and _YES_OR_NO.search(request):
            options = ["yes", "no"]
        if not refined.passed or len(options) < 2:
            return Outcome([Question(say("council.which_options"))])
        if {option.casefold() for option in options} <= _yes_and_no():
            options = [say(key)(turn.ctx.language).capitalize() for key in ("yes", "no")]
        motion = parse(Motion, {"council_question": request, "council_options": options})
        agents = await asyncio.to_thread(members.seated, turn.ctx, in_run=True)
        for agent in agents:
            agent.model = _Counted(replace(turn, model=agent.model))
        sitting = await asyncio.to_thread(Sitting, turn.ctx, agents, motion)
        poll = await sitting.hold(lambda vote: turn.status(say("council.voted", name=vote.agent)))
        return Outcome(views.whole(poll), {"question": request, "options": options})

    def _prompt(self, request: str) -> Prompt:
        wording = prompts_beside(__file__)["options"]
        examples = exchanges({text: {"options": o} for text, o in wording["examples"].items()})
        schema = record({"options": several(words(120), MOST_OPTIONS, least=0)})
        return Prompt(self.system(wording["system"]), request, examples, schema=schema)


class _Counted(Model):
    """Sends a member's calls through the run, which counts them."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self.name = turn, turn.model.name

    async def complete(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        return await self._turn.write(prompt, on_text)

    _call = complete

    def readiness(self) -> Readiness:
        return self._turn.model.readiness()


def _listed(request: str) -> list[str]:
    """From "by phone, chat or mail". The first option is taken to be as long as the second."""
    listing = re.split(r"[:.?!] ", request.strip(" .?!"))[-1]
    first, *others = re.split(r",? (?:oder|or) |, ", listing)
    if not (others and re.search(r" (?:oder|or) ", listing)):
        return []
    if others[1:] and re.match(r"(?i)was|welche|what|which", first):
        return others
    return [" ".join(first.split()[-len(others[0].split()) :]), *others]


def _yes_and_no() -> set[str]:
    return {word for key in ("yes", "no") for word in vars(say(key)).values()}


def _beginnings(text: str) -> set[str]:
    """An option may be put in another form: "hire" for "hiring"."""
    return {word[:3] if word.isalpha() else word for word in re.findall(r"\w+", text.lower())}


def _invented(draft: dict[str, Any], request: str) -> Iterator[Finding]:
    from rapidfuzz import fuzz

    for option in draft["options"]:
        written = option.casefold()
        # "90 days" is among "90 or 180 days".
        said = _beginnings(written) <= _beginnings(" ".join([request, *_yes_and_no()]))
        if not said and (fuzz.partial_ratio(written, request.casefold()) < _SIMILAR_ENOUGH):
            yield Finding.error("council-option", option=option)

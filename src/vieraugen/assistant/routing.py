"""The supervisor's model call, which names tools. The phrasings keep a small model on course."""

import math
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from vieraugen.core.desk import Registry
from vieraugen.core.prompts import clipped, exchanges, prompts_beside
from vieraugen.core.runs import ToolUse
from vieraugen.core.tools import Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.models import Exchange, Prompt
from vieraugen.models.schemas import one_of, record, several

if TYPE_CHECKING:
    from vieraugen.assistant.phrasings import Phrasings

Names = tuple[str, ...]
CHAT, CANNOT, FOLLOW_UP = "chat", "cannot", "follow_up"
# How far behind the best fit a plan is, in log-odds. Right ones are seldom that far.
_DOUBTFUL, _UNLIKELY, _FAR_OUT = 1.2, 2.3, 3.3
_MOST_TOOLS = 4


def by_cue(tools: Iterable[Tool]) -> dict[str, Tool]:
    return {tool.cue or tool.name: tool for tool in tools}


def listing(tools: Iterable[Tool]) -> str:
    return "\n".join(f"{cue}: {tool.description}" for cue, tool in by_cue(tools).items())


def phrasings_of(registry: Registry) -> "Phrasings":
    """A hosted model needs them for few requests, and they load NumPy."""
    from vieraugen.assistant.phrasings import phrasings_in

    files = (desk.phrasings for desk in registry.desks if desk.phrasings)
    return phrasings_in(Path(__file__).with_name("phrasings.toml"), *files)


def routing_prompt(registry: Registry) -> Prompt:
    wording, tools = prompts_beside(__file__)["plan"], registry.tools.values()
    plans = {request: [tool.name] for tool in tools for request in tool.requests}
    plans |= {request: [name] for request, name in wording["examples"].items()}
    plans |= {request: names for desk in registry.desks for request, names in desk.plans.items()}
    # Mixed, the same way each time: a small model leans towards an answer it has just seen twice.
    mixed = sorted(plans, key=lambda request: zlib.crc32(request.encode()))
    system = wording["system"].format(tools=listing(tools)).strip()
    return Prompt(system, "", _examples(registry, {r: plans[r] for r in mixed}), max_tokens=60)


def _cue(registry: Registry, name: str) -> str:
    return (name in registry.tools and registry.tools[name].cue) or name


def _examples(registry: Registry, plans: Mapping[str, Iterable[str]]) -> tuple[Exchange, ...]:
    return exchanges({r: {"tools": [_cue(registry, n) for n in plans[r]]} for r in plans})


class Router:
    """Chooses among the `tools` on offer. `last` is the use that a request may follow up on.

    `records` say what the request's numbers are, which neither model nor phrasings can know.
    """

    def __init__(
        self, turn: Turn, tools: Iterable[Tool], last: ToolUse | None, records: Mapping[str, str]
    ) -> None:
        self._records = records
        self._turn, self._registry, self._last = turn, turn.ctx.registry, last
        self._names = [*(tool.name for tool in tools), CHAT, CANNOT, *([FOLLOW_UP] if last else [])]

    async def choose(self, request: str, parts: Iterable[str] = ()) -> Names:
        """A small model is not offered what is unlikely for the request and for all its `parts`."""
        unlikely = [self._unlikely(text) for text in (request, *parts) if self._turn.model.small]
        ruled_out = set.intersection(*unlikely) if unlikely else set()
        names = [name for name in self._names if name not in ruled_out]
        return await self._ask(request, names, _MOST_TOOLS)

    def _unlikely(self, request: str) -> set[str]:
        fit = self.fit(request)
        best = max(fit.values())
        # A follow-up depends on what went before.
        reach: dict[Names, float] = {(FOLLOW_UP,): 2 * _UNLIKELY}
        # A small model declines a word or two only for want of a verb.
        reach[CANNOT,] = 0 if len(request.split()) <= 2 else _UNLIKELY
        if self._last:
            agent = self._registry.tools[self._last.name].agent
            near = (t.name for t in self._registry.tools.values() if t.agent == agent)
            reach |= {(name,): _FAR_OUT for name in near}
        likely = [names for names in fit if best - fit[names] <= reach.get(names, _UNLIKELY)]
        return set(chain(*fit)) - set(chain(*likely))

    async def confirm(self, request: str, chosen: Names) -> Names:
        """The choice; or in doubt a small model's next, once it has seen similar requests."""
        if not (self._turn.model.small and self.doubts(fit := self.fit(request), chosen)):
            return chosen
        best, second = list(fit)[:2]
        # A tool that only takes follow-ups has no phrasings of its own.
        chosen = tuple(FOLLOW_UP if self._follows_up(name) else name for name in chosen)
        rivals = {chosen: 1} if chosen in fit else {(n,): 1 for n in chosen if (n,) in fit}
        rivals |= {second: 1} if fit[best] - fit[second] < _DOUBTFUL else {}
        rivals |= {best: 2}
        similar = {
            text: names
            for names, count in rivals.items()
            for text in reversed(phrasings_of(self._registry).closest(request, names, count))
        }
        offered = [name for names in rivals for name in names]
        shown = _examples(self._registry, similar)
        return await self._ask(request, offered, max(map(len, rivals)), shown)

    def fit(self, request: str) -> dict[Names, float]:
        scores = phrasings_of(self._registry).fit(self._explained(request))
        return {names: fit for names, fit in scores.items() if set(names) <= set(self._names)}

    def _explained(self, request: str) -> str:
        for number, noun in self._records.items():
            if noun.casefold() not in request.casefold():
                request = request.replace(number, f"{noun} {number}")
        return request

    def doubts(self, fit: Mapping[Names, float], chosen: Names) -> bool:
        # A report needs no query named before it.
        meant, allowed = [chosen, *(n for n in fit if n[1:] == chosen)], _DOUBTFUL
        if self._last and self._follows_up(chosen[0]):
            # The model has seen the previous request, and the phrasings have not.
            meant = [(name, *chosen[1:]) for name in (FOLLOW_UP, self._last.name)]
            allowed *= 1 if next(iter(fit)) == (CANNOT,) else 2
        if not set(chain(*fit)).issuperset(meant[0]):
            return False  # a tool without phrasings cannot be judged
        return max(fit.values()) - max(fit.get(names, -math.inf) for names in meant) > allowed

    def _follows_up(self, name: str) -> bool:
        last = self._last and self._registry.tools[self._last.name]
        return bool(last and name in (FOLLOW_UP, last.follow_up))

    async def _ask(
        self, request: str, names: Iterable[str], most: int, history: tuple[Exchange, ...] = ()
    ) -> Names:
        cues = {_cue(self._registry, name): name for name in names}
        if len(cues) == 1:
            return tuple(cues.values())
        request = self._explained(request)
        if self._last:
            said = clipped(self._last.request.replace("\n", " "), 160)
            request = f"Previous: {said}\nRequest: {request}"
        schema = record({"tools": several(one_of(cues), most)})
        prompt = replace(
            routing_prompt(self._registry), text=request, history=history, schema=schema
        )
        reply = readable((await self._turn.refined(prompt, recorded=False)).best)
        return tuple(dict.fromkeys(cues[cue] for cue in reply["tools"]))

"""Several agents, asked side by side."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import fields, replace
from typing import Any

from vieraugen.council.agent import Agent, cause_of
from vieraugen.council.decision import Decision, NoQuorum, decide
from vieraugen.council.minutes import Minutes, Rules, valid_among
from vieraugen.council.votes import Question, Vote, orders_shown
from vieraugen.council.waves import next_wave
from vieraugen.errors import BadInput
from vieraugen.models.loop import block_on
from vieraugen.texts import Text, say

OnVote = Callable[[Vote], object]
_SETTINGS = {field.name for field in fields(Rules)} - {"method", "parameters"}


class Council:
    """`settings` are the fields of `Rules`, such as `shuffle=True`, and the method's parameters."""

    def __init__(
        self, agents: Sequence[Agent], aggregation_method: str = "majority", **settings: Any
    ) -> None:
        self.agents = list(agents)
        if not self.agents:
            raise BadInput("council.no_agents")
        if not any(agent.weight for agent in self.agents):
            raise BadInput("council.no_weight")
        parameters = {name: settings.pop(name) for name in set(settings) - _SETTINGS}
        self.rules = Rules(aggregation_method, parameters, **settings)
        needed = self.rules.votes_needed(len(self.agents))
        if needed > len(self.agents):
            raise BadInput("council.quorum_too_high", needed=needed, agents=len(self.agents))
        times = Counter(agent.name for agent in self.agents)
        self.names = [
            agent.name if times[agent.name] == 1 else f"{agent.name} #{seat}"
            for seat, agent in enumerate(self.agents, 1)
        ]

    def decide_structured(
        self,
        question: str,
        options: Sequence[str],
        context: str | None = None,
        *,
        on_vote: OnVote | None = None,
    ) -> Decision:
        """Raises `NoQuorum` where too few agents cast a valid vote."""
        asked = Question.checked(question, options, context)
        return decide(block_on(self.convene(asked, on_vote)))

    def decide(self, question: str, context: str | None = None) -> Decision:
        """The agents answer freely, and then vote among their answers."""
        if not question.strip():
            raise BadInput("council.no_question")
        return decide(block_on(self._convene_freely(Question(question, (), context))))

    async def convene(self, question: Question, on_vote: OnVote | None = None) -> Minutes:
        """For asynchronous callers. Cancelling it stops every agent."""
        rules = self.rules

        async def first(seat: int) -> Vote:
            vote = await self.ask(seat, question)
            if on_vote:
                on_vote(vote)
            return vote

        votes = await self._round(first, question, rules.stop_early and not rules.second_round)
        superseded: list[Vote] = []
        if rules.second_round and len({tuple(v.favourites) for v in valid_among(votes)}) > 1:
            earlier = votes

            async def second(seat: int) -> Vote:
                opinions = self._opinions(question, earlier, seat)
                vote = replace(await self.ask(seat, question, opinions), round=2)
                if on_vote:
                    on_vote(vote)
                stands, falls = (earlier[seat], vote) if vote.abstained else (vote, earlier[seat])
                superseded.append(falls)
                return stands

            votes = await self._round(second, question, rules.stop_early)
            superseded += earlier[len(votes) :]
        not_asked = tuple(self.names[len(votes) :])
        return Minutes(question, rules, tuple(votes), tuple(superseded), not_asked)

    def order_for(self, seat: int, question: Question) -> list[int]:
        seed = self.rules.seed if self.rules.shuffle else None
        return orders_shown(question, seat + 1, seed)[seat]

    async def ask(
        self, seat: int, question: Question, opinions: Sequence[tuple[str, str]] = ()
    ) -> Vote:
        """The vote of the agent at this position."""
        vote = await self.agents[seat].vote(
            question,
            self.order_for(seat, question),
            self.rules.ballot,
            timeout=self.rules.timeout,
            opinions=opinions,
        )
        return replace(vote, agent=self.names[seat])

    async def _round(
        self, ask: Callable[[int], Awaitable[Vote]], question: Question, stop_early: bool
    ) -> list[Vote]:
        votes: list[Vote] = []
        while waiting := [agent.weight for agent in self.agents[len(votes) :]]:
            wave = len(waiting)
            if stop_early:
                wave = next_wave(votes, waiting, len(question.options), self.rules)
            if not wave:
                break
            votes += await asyncio.gather(*map(ask, range(len(votes), len(votes) + wave)))
        return votes

    def _opinions(self, question: Question, votes: list[Vote], seat: int) -> list[tuple[str, str]]:
        """Shuffled, since their order would tell who said what."""
        opinions = [
            (
                question.options[vote.favourites[0]],
                " ".join(vote.reason_by_name(question.options).split()),
            )
            for vote in valid_among(votes[:seat] + votes[seat + 1 :])
        ]
        random.Random(f"{self.rules.seed} {seat}").shuffle(opinions)
        return opinions

    async def _convene_freely(self, question: Question) -> Minutes:
        async def answer(agent: Agent) -> str | Text:
            try:
                async with asyncio.timeout(self.rules.timeout):
                    return await agent.answer(question) or say("council.no_answer")
            except Exception as error:
                return cause_of(error)

        answers = await asyncio.gather(*map(answer, self.agents))
        distinct: dict[str, str] = {}
        for text in answers:
            if isinstance(text, str):
                distinct.setdefault(" ".join(text.casefold().split()).rstrip(".!"), text)
        question = replace(question, options=tuple(distinct.values()))
        answered = tuple(
            Vote(name, agent.model.name, agent.weight, (), reasoning=text, calls=1, round=0)
            if isinstance(text, str)
            else Vote(name, agent.model.name, agent.weight, (), abstained=text, calls=1, round=0)
            for name, agent, text in zip(self.names, self.agents, answers, strict=True)
        )
        if len(distinct) > 1:
            minutes = await self.convene(question)
            return replace(minutes, superseded=(*answered, *minutes.superseded))
        if not distinct:
            raise NoQuorum(Minutes(question, self.rules, answered))
        # All who answered said the same, so there is nothing to vote on.
        agreed = (v if v.abstained else replace(v, utilities=(1.0,)) for v in answered)
        return Minutes(question, self.rules, tuple(agreed))


def synthesize_structured(
    question: str,
    options: Sequence[str],
    agents: Sequence[Agent],
    context: str | None = None,
    aggregation_method: str = "majority",
    **settings: Any,
) -> Decision:
    """Each agent votes on the options. `settings` are those of `Council`."""
    council = Council(agents, aggregation_method, **settings)
    return council.decide_structured(question, options, context)


def synthesize(
    question: str,
    agents: Sequence[Agent],
    aggregation_method: str = "majority",
    context: str | None = None,
    **settings: Any,
) -> Decision:
    """The agents answer freely, and then vote among their answers."""
    return Council(agents, aggregation_method, **settings).decide(question, context)

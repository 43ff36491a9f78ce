"""A vote's result, which explains itself. It is plain data, and can be saved as JSON."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from vieraugen.council.agent import AgentOutput, output_of
from vieraugen.council.counting.ballots import Ballots
from vieraugen.council.counting.methods import METHODS, Aggregation
from vieraugen.council.minutes import Minutes, ballots_of
from vieraugen.errors import BadInput, ModelError
from vieraugen.texts import join

# Above this, comparing would spend seconds on the methods that search.
_MOST_OPTIONS_FOR_SEARCH = 12
_SEARCHING = ("kemeny_young", "ranked_pairs")


class Abstention(TypedDict):
    agent: str
    reason: str


class Decision(TypedDict):
    """`decision_index` and `winners` count from 1; inside `aggregation`, options count from 0.

    `confidence` is the weighted share of valid ballots that put the winner first, and `margin` its
    lead in that share over the next option. Similar models err alike, so neither is the chance of
    being right. `other_methods` names each method that would choose otherwise, and its winners.
    """

    decision: str | None
    decision_index: int | None
    winners: list[int]
    tie: bool
    confidence: float
    margin: float
    agent_outputs: list[AgentOutput]
    dissent: list[AgentOutput]
    abstentions: list[Abstention]
    not_asked: list[str]
    other_methods: dict[str, list[str]]
    aggregation: Aggregation
    method: str
    question: str
    options: list[str]
    total_retries: int
    model_calls: int
    minutes: dict[str, Any]


class NoQuorum(ModelError, ValueError):
    """Too few agents cast a valid vote. `minutes` holds what they did say."""

    def __init__(self, minutes: Minutes) -> None:
        agents = len(minutes.votes) + len(minutes.not_asked)
        causes = (join((v.agent, v.abstained), ": ") for v in minutes.votes if v.abstained)
        super().__init__(
            "council.no_quorum",
            valid=sum(vote.weight > 0 for vote in minutes.valid),
            agents=agents,
            needed=minutes.rules.votes_needed(agents),
            causes=join(causes, " "),
        )
        self.minutes = minutes


def decide(minutes: Minutes) -> Decision:
    if not minutes.quorate:
        raise NoQuorum(minutes)
    question, counted = minutes.question, minutes.count()
    winner = counted["winner"]
    confidence, margin = support(ballots_of(minutes.votes), winner)
    every_vote = (*minutes.votes, *minutes.superseded)
    dissenting = [v for v in minutes.valid if winner is not None and winner not in v.favourites]
    return {
        "decision": None if winner is None else question.options[winner],
        "decision_index": None if winner is None else winner + 1,
        "winners": [option + 1 for option in counted["winners"]],
        "tie": counted["tie"],
        "confidence": confidence,
        "margin": margin,
        "agent_outputs": [output_of(vote, question) for vote in minutes.valid],
        "dissent": [output_of(vote, question) for vote in dissenting],
        "abstentions": [
            {"agent": vote.agent, "reason": vote.abstained.en}
            for vote in minutes.votes
            if vote.abstained
        ],
        "not_asked": list(minutes.not_asked),
        "other_methods": _other_methods(minutes, winner),
        "aggregation": counted,
        "method": counted["method"],
        "question": question.text,
        "options": list(question.options),
        "total_retries": sum(vote.retries for vote in every_vote),
        "model_calls": sum(vote.calls for vote in every_vote),
        "minutes": minutes.plain(),
    }


def recount(result: Mapping[str, Any], method: str | None = None, **params: Any) -> Decision:
    """A saved result, counted again from its ballots: as it was, or by another method."""
    minutes = Minutes.from_plain(result.get("minutes"))
    rules = minutes.rules
    if method in (None, rules.method):
        params = {**rules.parameters, **params}
    rules = replace(rules, method=method or rules.method, parameters=params)
    return decide(replace(minutes, rules=rules))


def support(ballots: Ballots, winner: int | None) -> tuple[float, float]:
    """The winner's share of first places, and its lead; both 0 without a winner."""
    if winner is None:
        return 0.0, 0.0
    shares = [places / ballots.total for places in ballots.first_places]
    own = shares.pop(winner)
    return float(own), float(own - max(shares, default=0))


def _other_methods(minutes: Minutes, winner: int | None) -> dict[str, list[str]]:
    options = minutes.question.options
    skipped = _SEARCHING if len(options) > _MOST_OPTIONS_FOR_SEARCH else ()
    others = {}
    for method in METHODS:
        if method not in (minutes.rules.method, *skipped):
            with suppress(BadInput):
                winners = minutes.count(method)["winners"]
                if winners and winner not in winners:
                    others[method] = [options[option] for option in winners]
    return others

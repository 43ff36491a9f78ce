"""The record of one vote: all that is needed to count it again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from vieraugen.council.counting.ballots import Ballots, is_number
from vieraugen.council.counting.methods import Aggregation, count, parameters_of
from vieraugen.council.prompts import REPLY_KEYS
from vieraugen.council.votes import BallotKind, Question, Vote
from vieraugen.errors import BadInput

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True)
class Rules:
    """`quorum` is a number of valid votes or, below 1, a share of the agents."""

    method: str = "majority"
    parameters: dict[str, Any] = field(default_factory=dict)
    ballot: BallotKind = "choice"
    normalize: bool = False
    quorum: float = 0.5
    timeout: float | None = None
    shuffle: bool = False
    stop_early: bool = False
    second_round: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        parameters_of(self.method, self.parameters, voters=None)
        if self.ballot not in REPLY_KEYS:
            raise BadInput("council.unknown_ballot", name=self.ballot, names=", ".join(REPLY_KEYS))
        for name, value in (("quorum", self.quorum), ("timeout", self.timeout)):
            if value is not None and not (is_number(value) and value >= 0):
                raise BadInput("council.negative_parameter", name=name, found=value)

    def votes_needed(self, agents: int) -> int:
        needed = self.quorum * agents if self.quorum < 1 else self.quorum
        return max(math.ceil(round(needed, 9)), 1)


@dataclass(frozen=True)
class Minutes:
    """`votes` stand. `superseded` holds the rest: free answers, and what a second round voided."""

    question: Question
    rules: Rules
    votes: tuple[Vote, ...]
    superseded: tuple[Vote, ...] = ()
    not_asked: tuple[str, ...] = ()

    @property
    def valid(self) -> list[Vote]:
        return valid_among(self.votes)

    @property
    def quorate(self) -> bool:
        needed = self.rules.votes_needed(len(self.votes) + len(self.not_asked))
        return len(self.valid) >= needed and any(vote.weight for vote in self.valid)

    def count(self, method: str | None = None) -> Aggregation:
        """By the vote's own method, or by another one with that method's defaults."""
        rules = self.rules
        method = method or rules.method
        parameters = rules.parameters if method == rules.method else {}
        ballots, options = ballots_of(self.votes), self.question.options
        return count(ballots, method, parameters, rules.normalize, rules.seed, options)

    def plain(self) -> dict[str, Any]:
        """As JSON can hold it."""
        return dict(_adapter().dump_python(self, mode="json"))

    @classmethod
    def from_plain(cls, saved: object) -> "Minutes":
        from pydantic import ValidationError

        try:
            minutes = _adapter().validate_python(saved)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
            raise BadInput("council.bad_minutes", cause=cause) from None
        size = len(minutes.question.options)
        for number, vote in enumerate(minutes.valid, 1):
            if (found := len(vote.utilities or ())) != size:
                raise BadInput("council.ragged", ballot=number, found=found, expected=size)
            if not all(1 <= option <= size for option in vote.order_shown):
                raise BadInput("council.bad_minutes", cause=f"votes.{number - 1}.order_shown")
        return minutes


def valid_among(votes: Sequence[Vote]) -> list[Vote]:
    return [vote for vote in votes if vote.utilities is not None]


def ballots_of(votes: Sequence[Vote]) -> Ballots:
    valid = valid_among(votes)
    return Ballots.from_scores([v.utilities or () for v in valid], [v.weight for v in valid])


@cache
def _adapter() -> "TypeAdapter[Minutes]":
    from pydantic import TypeAdapter

    return TypeAdapter(Minutes)

"""A question, and what one agent answered to it."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vieraugen.errors import BadInput
from vieraugen.texts import Text

BallotKind = Literal["choice", "ranking", "scores"]
TOP_SCORE = 10
MOST_OPTIONS = 100
_OPTION_BY_NUMBER = re.compile(r"\bOption ([0-9]{1,3})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    text: str
    options: tuple[str, ...]
    context: str | None = None

    @classmethod
    def checked(cls, text: str, options: Sequence[str], context: str | None = None) -> "Question":
        if not text.strip():
            raise BadInput("council.no_question")
        if isinstance(options, str) or len(options) < 2:
            raise BadInput("council.few_options")
        if len(options) > MOST_OPTIONS:
            raise BadInput("council.many_options", found=len(options), most=MOST_OPTIONS)
        names = tuple(str(option) for option in options)
        if not all(name.strip() for name in names):
            raise BadInput("council.blank_option")
        return cls(text, names, context)


@dataclass(frozen=True)
class Vote:
    """One agent's ballot, or its abstention.

    `utilities` follow the question's own order of options, and higher is better. `order_shown`
    lists the options' numbers (from 1) as the agent saw them, which is what numbers in `reasoning`
    refer to. `model_failed` tells an outage or time-out from replies that could not be read.
    """

    agent: str
    model: str
    weight: float
    order_shown: tuple[int, ...]
    utilities: tuple[float, ...] | None = None
    reasoning: str = ""
    abstained: Text | None = None
    model_failed: bool = False
    retries: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    written_tokens: int = 0
    round: int = 1

    @property
    def favourites(self) -> list[int]:
        """The options put first, counted from 0."""
        if self.utilities is None:
            return []
        best = max(self.utilities)
        return [index for index, utility in enumerate(self.utilities) if utility == best]

    def reason_by_name(self, options: Sequence[str]) -> str:
        """The reason with each "Option 2" spelled out, for readers who saw another order."""
        shown = {str(place): options[n - 1] for place, n in enumerate(self.order_shown, 1)}
        return _OPTION_BY_NUMBER.sub(
            lambda found: f"[{shown[found[1]]}]" if found[1] in shown else found[0], self.reasoning
        )


def orders_shown(question: Question, voters: int, seed: int | None) -> list[list[int]]:
    """Each voter's order of the options, counted from 0; as given where `seed` is None.

    One shuffle is rotated through all its positions before the next is drawn, so that a model's
    liking for a position is spread evenly over the options.
    """
    size = len(question.options)
    if seed is None:
        return [list(range(size)) for _ in range(voters)]
    chance = random.Random(f"{seed} {question.text}")
    orders: list[list[int]] = []
    while len(orders) < voters:
        drawn = chance.sample(range(size), size)
        orders += [drawn[turn:] + drawn[:turn] for turn in range(size)]
    return orders[:voters]

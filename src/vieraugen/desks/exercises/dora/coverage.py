"""Which duties an exercise puts to the test."""

from collections.abc import Iterable
from dataclasses import dataclass

from vieraugen.desks.exercises.injects import Inject, Objective
from vieraugen.texts import Text, say

_ARTICLES: dict[Objective, str] = {
    "detect": "DORA Art. 17(3)(a)",
    "escalate": "DORA Art. 17(3)(c), (e)",
    "classify": "DORA Art. 17(3)(b), 18(1)",
    "report": "DORA Art. 19(1), (4)",
    "contain": "DORA Art. 11(2)(c), 17(3)(f)",
    "continuity": "DORA Art. 11(2)(a), (6)(a)",
    "inform_clients": "DORA Art. 19(3)",
    "crisis_communication": "DORA Art. 11(6)(b), 17(3)(d)",
    "data_protection": "2016/679 Art. 33",
    "third_party": "DORA Art. 11(4)",
    "recover": "DORA Art. 11(2)(b), (3)",
    "learn": "DORA Art. 17(2)",
}


@dataclass(frozen=True)
class Duty:
    """Untested where `injects` is empty."""

    objective: Objective
    article: str
    injects: tuple[str, ...]

    @property
    def text(self) -> Text:
        return say(f"dora.duty.{self.objective}")


def coverage(injects: Iterable[Inject]) -> list[Duty]:
    listed = list(injects)
    return [
        Duty(objective, article, tuple(i.inject_id for i in listed if i.objective == objective))
        for objective, article in _ARTICLES.items()
    ]

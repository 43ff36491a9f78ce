"""What a method returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """`winners` lists all tied options, and is empty where a method's bar is not met."""

    winners: list[int]
    scores: list[float]

    @classmethod
    def highest(cls, scores: Iterable[Any], unit: Fraction = Fraction(1)) -> "Outcome":
        """From scores that can be compared exactly."""
        values = list(scores)
        best = max(values)
        winners = [option for option, value in enumerate(values) if value == best]
        return cls(winners, [float(value * unit.numerator / unit.denominator) for value in values])

    @classmethod
    def only(cls, winners: Iterable[int], size: int) -> "Outcome":
        """For methods that find winners without scoring the rest."""
        chosen = sorted(winners)
        return cls(chosen, [float(option in chosen) for option in range(size)])

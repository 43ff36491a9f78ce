"""Ballots in the one form that every method counts: a level per option and voter, and weights."""

import math
import struct
from collections.abc import Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import starmap
from numbers import Integral, Real
from typing import Any

from vieraugen.council.counting.arrays import Array, np
from vieraugen.errors import BadInput

Ranking = Sequence[int | Collection[int]]
Weights = Sequence[float | Decimal | Fraction] | None
MOST_OPTIONS = 1000


class Ballots:
    """Made by `from_scores`, `from_rankings` or `from_choices`. Options count from 0.

    `levels[option, voter]` is higher for a better option, and `levels / top` is its score.
    Weights are held as whole multiples of `unit`, so that every sum of them is exact.
    """

    def __init__(self, levels: Array, weights: Weights, top: int = 1) -> None:
        self.size, self.given = levels.shape
        self.top = top
        whole, self.unit = _whole_weights(weights, self.given, self.size)
        self._equal = weights is None
        # A voter without weight must not count, not even as the worst off.
        self.counted = whole > 0
        self.levels = levels if self._equal else np.ascontiguousarray(levels[:, self.counted])
        self.weights = whole[self.counted]
        self.total = int(self.weights.sum())

    @classmethod
    def from_scores(cls, scores: Sequence[Sequence[float]], weights: Weights = None) -> "Ballots":
        """One row per voter, one number per option; higher is better."""
        size = _first_length(scores)
        try:
            packed = b"".join(starmap(struct.Struct(f"{size}d").pack, scores))
        except (struct.error, TypeError, OverflowError):
            raise _fault_in(scores, size) from None
        table = np.frombuffer(packed).reshape(-1, size)
        if not np.isfinite(table).all():
            raise _fault_in(scores, size)
        return cls(np.ascontiguousarray(table.T), weights)

    @classmethod
    def from_rankings(
        cls, rankings: Sequence[Ranking], num_options: int, weights: Weights = None
    ) -> "Ballots":
        """Best first. An inner list is a tie, and omitted options share the last place."""
        _first_length(rankings)
        require_size(num_options)
        levels = _complete_rankings(rankings, num_options)
        if levels is None:
            levels = np.zeros((num_options, len(rankings)), np.int16)
            for voter, ranking in enumerate(rankings):
                levels[:, voter] = levels_of(ranking, num_options, voter + 1)
        return cls(levels, weights, top=num_options - 1)

    @classmethod
    def from_choices(
        cls, choices: Sequence[int], num_options: int, weights: Weights = None
    ) -> "Ballots":
        return cls.from_rankings([[choice] for choice in choices], num_options, weights)

    def weigh(self, voters: Array) -> Array:
        """For each row of booleans, the weight of the voters for whom it is true."""
        if self._equal:
            packed = np.packbits(voters, axis=-1)
            return np.asarray(np.bitwise_count(packed).sum(axis=-1, dtype=np.int64))
        return np.asarray(voters @ self.weights)

    @cached_property
    def margins(self) -> Array:
        """`margins[a, b]`: the weight that prefers a to b, less the weight that prefers b to a."""
        support = np.array([self.weigh(row > self.levels) for row in self.levels])
        return np.asarray(support - support.T)

    @cached_property
    def first_places(self) -> list[Fraction]:
        """The weight that puts each option first. A shared first place is split evenly."""
        first = self.levels == self.levels.max(axis=0)
        if np.count_nonzero(first) == len(self.weights):
            return list(map(Fraction, self.weigh(first).tolist()))
        sharing = first.sum(axis=0)
        places = [Fraction()] * self.size
        for ways in np.unique(sharing).tolist():
            weights = self.weigh(first & (sharing == ways)).tolist()
            places = [p + Fraction(w, ways) for p, w in zip(places, weights, strict=True)]
        return places

    @property
    def one_choice(self) -> bool:
        """Whether each voter only marked one option, and said nothing about the others."""
        marked = self.levels == self.top
        return bool((marked | (self.levels == 0)).all() and (marked.sum(axis=0) == 1).all())


def exact(number: float | Decimal | Fraction) -> Fraction:
    """What a float stands for: 0.1 is a tenth, and 1 / 3 is a third."""
    if isinstance(number, Decimal | Fraction):
        return Fraction(number)
    if isinstance(number, Integral):
        return Fraction(int(number))
    simple = Fraction(float(number)).limit_denominator(MOST_OPTIONS)
    return simple if float(simple) == number else Fraction(repr(float(number)))


def is_number(value: Any) -> bool:
    with suppress(OverflowError, ValueError):
        return isinstance(value, Real | Decimal) and math.isfinite(value)
    return False


def require_size(size: int) -> None:
    if size < 2:
        raise BadInput("council.few_options")
    if size > MOST_OPTIONS:
        raise BadInput("council.many_options", found=size, most=MOST_OPTIONS)


def levels_of(ranking: Ranking, size: int, ballot: int = 1) -> list[int]:
    """For each option, how many options the ranking puts below it."""
    if not isinstance(ranking, Collection) or len(ranking) == 0:
        raise BadInput("council.empty_ballot", ballot=ballot)
    levels, seen = [0] * size, set[int]()
    for place in ranking:
        tied = place if isinstance(place, list | tuple | set | frozenset) else (place,)
        below = size - len(seen) - len(tied)
        for option in tied:
            if not isinstance(option, int | np.integer) or not 0 <= option < size:
                raise BadInput("council.no_such_option", ballot=ballot, found=option, last=size - 1)
            if option in seen:
                raise BadInput("council.ranked_twice", ballot=ballot, found=option)
            seen.add(int(option))
            levels[option] = below
    return levels


def _complete_rankings(rankings: Sequence[Any], size: int) -> Array | None:
    """The quick way, for lists that each rank all options without a tie. None for any others."""
    try:
        packed = b"".join(starmap(struct.Struct(f"{size}B").pack, rankings))
        order = np.frombuffer(packed, np.uint8).reshape(-1, size)
        levels = np.full((size, len(order)), -1, np.int16)
        voters = np.arange(len(order))
        for place in range(size):
            levels[order[:, place], voters] = size - 1 - place
    except (struct.error, TypeError, IndexError):
        return None
    return levels if levels.min() == 0 else None


def _first_length(ballots: Sequence[Any]) -> int:
    if len(ballots) == 0:
        raise BadInput("council.no_ballots")
    if not isinstance(ballots[0], Collection) or len(ballots[0]) == 0:
        raise BadInput("council.empty_ballot", ballot=1)
    return len(ballots[0])


def _fault_in(scores: Sequence[Any], size: int) -> BadInput:
    for ballot, row in enumerate(scores, 1):
        if not isinstance(row, Collection) or len(row) == 0:
            return BadInput("council.empty_ballot", ballot=ballot)
        if len(row) != size:
            return BadInput("council.ragged", ballot=ballot, found=len(row), expected=size)
        for option, score in enumerate(row, 1):
            if not is_number(score):
                found = "NaN" if score != score else repr(score)[:40]
                return BadInput("council.bad_score", ballot=ballot, option=option, found=found)
    return BadInput("council.no_ballots")


def _whole_weights(weights: Weights, voters: int, size: int) -> tuple[Array, Fraction]:
    if weights is None:
        return np.ones(voters, np.int64), Fraction(1)
    if len(weights) != voters:
        raise BadInput("council.weights_length", found=len(weights), expected=voters)
    fractions: dict[object, Fraction] = {}
    for voter, weight in enumerate(weights, 1):
        if type(weight) in (int, float) and weight in fractions:
            continue
        if not is_number(weight) or weight < 0:
            found = "NaN" if weight != weight else weight
            raise BadInput("council.bad_weight", voter=f"#{voter}", found=found)
        fractions[weight] = exact(weight)
    scale = math.lcm(*(fraction.denominator for fraction in fractions.values()))
    scaled = {weight: int(fraction * scale) for weight, fraction in fractions.items()}
    whole = [scaled[weight] for weight in weights]
    if not any(whole):
        raise BadInput("council.no_weight")
    # Sums over all pairs of options must fit; Python's own integers always do.
    fits = sum(whole) * size * size < 2**62
    return np.array(whole, np.int64 if fits else object), Fraction(1, scale)

"""Arithmetic on scores, where rounding must neither make nor hide a tie.

A formula runs on floats. If that leaves options close together at the top, the same formula runs
again on 80-digit decimals of the numbers as they were written. Roots and logarithms rule out
fractions.
"""

from collections.abc import Callable
from decimal import Decimal, localcontext
from functools import cache
from typing import Any

from vieraugen.council.counting.arrays import Array, np
from vieraugen.council.counting.ballots import Ballots, exact
from vieraugen.council.counting.outcome import Outcome

DIGITS = 80
CLOSE = 1e-7
EQUAL = Decimal("1e-60")


class Scores:
    """`values[option, voter]`, and the voters' `shares` of the weight, as floats or as decimals."""

    def __init__(self, ballots: Ballots, normalize: bool, precise: bool) -> None:
        self._precise = precise
        values = self.numbers(ballots.levels) / ballots.top
        if normalize:
            values = values - values.min(axis=0)
            spread = values.max(axis=0)
            values = values / np.where(spread == 0, 1, spread)
        self.values: Array = values
        shares = ballots.weights.astype(object) / Decimal(ballots.total) if precise else None
        self.shares: Array = (
            (ballots.weights / ballots.total).astype(float) if shares is None else shares
        )

    def numbers(self, given: Any) -> Any:
        """A parameter, or an array, in this arithmetic."""
        if not self._precise:
            return np.asarray(given, float)[()]
        distinct, places = np.unique(given, return_inverse=True)
        fractions = map(exact, distinct.tolist())
        decimals = [Decimal(fraction.numerator) / fraction.denominator for fraction in fractions]
        return np.array(decimals, object)[places.reshape(np.shape(given))]

    def mean(self, values: Array) -> Any:
        return values @ self.shares

    def geometric_mean(self, values: Array) -> Array:
        """Zero for an option where any value is zero or less."""
        positive = (values > 0).all(axis=1)
        means = self.numbers(np.zeros(len(values)))
        if self._precise:
            logarithm: Any = np.frompyfunc(cache(Decimal.ln), 1, 1)
            means[positive] = [mean.exp() for mean in self.mean(logarithm(values[positive]))]
        else:
            means[positive] = np.exp(self.mean(np.log(values[positive])))
        return np.asarray(means)


def highest(
    ballots: Ballots,
    normalize: bool,
    formula: Callable[[Scores], Array],
    eligible: Array | None = None,
) -> Outcome:
    options = np.arange(ballots.size) if eligible is None else np.flatnonzero(eligible)
    with np.errstate(all="ignore"):
        rough = Scores(ballots, normalize, precise=False)
        scores = formula(rough)
    scale = max(abs(rough.values).max(), abs(scores).max())
    if np.isfinite(scores).all() and np.isfinite(scale):
        close = options[scores[options] >= scores[options].max() - CLOSE * scale]
        if len(close) == 1:
            # The last digits are rounding, and would make equal scores look unequal.
            return Outcome(close.tolist(), [float(f"{score:.14g}") for score in scores])
    with localcontext(prec=DIGITS):
        scores = formula(Scores(ballots, normalize, precise=True))
        bar = scores[options].max() - EQUAL * abs(scores).max()
        return Outcome(options[scores[options] >= bar].tolist(), list(map(float, scores)))

"""Methods that use how much a voter likes an option. A ranking is scored evenly from 1 to 0."""

from collections.abc import Sequence
from decimal import localcontext

from vieraugen.council.counting.arrays import Array, np
from vieraugen.council.counting.ballots import Ballots, exact
from vieraugen.council.counting.outcome import Outcome
from vieraugen.council.counting.precision import CLOSE, DIGITS, EQUAL, Scores, highest


def approval(ballots: Ballots, normalize: bool, threshold: float) -> Outcome:
    """A score at the threshold or above it approves."""
    values = Scores(ballots, normalize, precise=False).values
    approves = values >= float(threshold)
    if normalize and (abs(values - float(threshold)) < CLOSE).any():
        with localcontext(prec=DIGITS):
            scores = Scores(ballots, normalize, precise=True)
            approves = scores.values >= scores.numbers(threshold) - EQUAL
    return Outcome.highest(ballots.weigh(approves).tolist(), ballots.unit)


def centroid(ballots: Ballots, normalize: bool) -> Outcome:
    return highest(ballots, normalize, _mean)


def maximin(ballots: Ballots, normalize: bool) -> Outcome:
    return highest(ballots, normalize, lambda scores: scores.values.min(axis=1))


def median(ballots: Ballots, normalize: bool) -> Outcome:
    """Where the weight splits evenly, the midpoint of the two middle scores."""

    def middle(values: Array) -> object:
        order = np.argsort(values)
        doubled = 2 * np.cumsum(ballots.weights[order])
        lower, upper = (doubled >= ballots.total).argmax(), (doubled > ballots.total).argmax()
        return (values[order[lower]] + values[order[upper]]) / 2

    return highest(ballots, normalize, lambda scores: np.array(list(map(middle, scores.values))))


def atkinson(ballots: Ballots, normalize: bool, epsilon: float) -> Outcome:
    """The equally distributed equivalent (Atkinson, 1970): the mean at 0, nearing maximin above."""

    def equivalent(scores: Scores) -> Array:
        if epsilon == 1:
            return scores.geometric_mean(scores.values)
        power = 1 - scores.numbers(epsilon)
        # Dividing by the value that dominates the mean keeps large powers from overflowing.
        pivots = scores.values.min(axis=1) if power < 0 else scores.values.max(axis=1)
        usable = pivots > 0
        ratios = scores.values[usable] / pivots[usable, None]
        pivots[usable] *= scores.mean(ratios**power) ** (1 / power)
        return np.asarray(pivots)

    return highest(ballots, normalize, equivalent)


def nash(ballots: Ballots, normalize: bool, disagreement: float | Sequence[float]) -> Outcome:
    """The geometric mean of what each voter gains over having no agreement."""
    fallback = np.broadcast_to(disagreement, ballots.given)[ballots.counted]
    return highest(
        ballots,
        normalize,
        lambda scores: scores.geometric_mean(scores.values - scores.numbers(fallback)),
    )


def consensus(ballots: Ballots, normalize: bool, cv_weight: float) -> Outcome:
    """The mean, divided by 1 + `cv_weight` × the coefficient of variation."""

    def discounted(scores: Scores) -> Array:
        means = scores.mean(scores.values)
        deviations = np.sqrt(scores.mean((scores.values - means[:, None]) ** 2))
        variation = deviations / np.where(means == 0, 1, means)
        return np.asarray(means / (1 + scores.numbers(cv_weight) * variation))

    return highest(ballots, normalize, discounted)


def quadratic(ballots: Ballots, normalize: bool, budget: float) -> Outcome:
    """Each voter spends the budget in proportion to their scores; n votes cost n² credits."""

    def votes(scores: Scores) -> Array:
        sums = scores.values.sum(axis=0)
        credits = scores.numbers(budget) * scores.values / np.where(sums == 0, 1, sums)
        voters = scores.numbers(float(ballots.total * ballots.unit))
        return np.asarray(scores.mean(np.sqrt(credits)) * voters)

    return highest(ballots, normalize, votes)


def veto_hybrid(ballots: Ballots, normalize: bool, veto_threshold: float) -> Outcome:
    """The best mean among options with too few vetoes to be struck, or else with the fewest.

    A voter vetoes an option by putting it below all others.
    """
    last = ballots.levels == ballots.levels.min(axis=0)
    vetoes = ballots.weigh(last & (last.sum(axis=0) == 1)).tolist()
    bar = exact(veto_threshold) / ballots.unit
    eligible = np.array([count < bar or count == min(vetoes) for count in vetoes])
    return highest(ballots, normalize, _mean, eligible)


def _mean(scores: Scores) -> Array:
    return np.asarray(scores.mean(scores.values))

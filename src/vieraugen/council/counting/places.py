"""Methods that count the places on a ballot."""

from vieraugen.council.counting.arrays import np
from vieraugen.council.counting.ballots import Ballots, exact
from vieraugen.council.counting.outcome import Outcome


def plurality(ballots: Ballots) -> Outcome:
    return Outcome.highest(ballots.first_places, ballots.unit)


def supermajority(ballots: Ballots, threshold: float) -> Outcome:
    leading = plurality(ballots)
    reached = max(ballots.first_places) >= exact(threshold) * ballots.total
    return leading if reached else Outcome([], leading.scores)


def borda(ballots: Ballots) -> Outcome:
    """A point for each option ranked lower, and half a point for each that is tied."""
    doubled = ballots.margins.sum(axis=1) + (ballots.size - 1) * ballots.total
    return Outcome.highest(doubled.tolist(), ballots.unit / 2)


def instant_runoff(ballots: Ballots) -> Outcome:
    """Drops all options with the fewest first places, until one is left or all are level.

    A shared first place counts in full for each option (Delemazure and Peters, 2024). An option's
    score is its votes in the last round that it took part in.
    """
    left = np.arange(ballots.size)
    scores = np.zeros(ballots.size)
    while len(left) > 1:
        levels = ballots.levels[left]
        first = levels == levels.max(axis=0)
        exhausted = first.all(axis=0)
        votes = ballots.weigh(first & ~exhausted)
        scores[left] = votes * ballots.unit.numerator / ballots.unit.denominator
        if votes.min() == votes.max():
            break
        left = left[votes > votes.min()]
    return Outcome(left.tolist(), scores.tolist())

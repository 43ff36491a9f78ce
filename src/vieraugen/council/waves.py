"""Stopping early: whom to ask next, and when the remaining votes can change nothing."""

from collections.abc import Sequence
from fractions import Fraction

from vieraugen.council.counting.ballots import exact
from vieraugen.council.counting.methods import METHODS, parameters_of
from vieraugen.council.minutes import Rules, ballots_of, valid_among
from vieraugen.council.votes import Vote


def next_wave(votes: Sequence[Vote], waiting: Sequence[float], size: int, rules: Rules) -> int:
    """How many of the waiting agents, given by their weights, to ask next; 0 once it is settled.

    A wave is the fewest agents who would settle the vote if they all backed the leader.
    """
    needed = rules.votes_needed(len(votes) + len(waiting))
    imagined = valid_among(votes)
    leader = 0
    if any(vote.weight for vote in imagined):
        firsts = ballots_of(imagined).first_places
        leader = firsts.index(max(firsts))
    backing = tuple(float(option == leader) for option in range(size))
    for wave, weight in enumerate(waiting):
        outstanding = sum(map(exact, waiting[wave:]), Fraction())
        if len(imagined) >= needed and _settled(imagined, outstanding, rules):
            return wave
        imagined.append(Vote("", "", weight, (), backing))
    return len(waiting)


def _settled(votes: Sequence[Vote], outstanding: Fraction, rules: Rules) -> bool:
    """True only where that is certain. Methods without a simple bound never stop early."""
    if not any(vote.weight for vote in votes):
        return False
    ballots = ballots_of(votes)
    rest = outstanding / ballots.unit
    firsts, method = ballots.first_places, METHODS[rules.method]
    if rules.method == "supermajority":
        threshold = exact(parameters_of(rules.method, rules.parameters, None)["threshold"])
        return _lead(firsts) > rest and max(firsts) >= threshold * (ballots.total + rest)
    # On one-choice ballots, every other method elects the option with the most votes.
    if rules.ballot == "choice" or method.needs == "choice":
        return _lead(firsts) > rest
    margins = ballots.margins.tolist()
    size: int = ballots.size
    if method.condorcet:
        return any(sum(margin > rest for margin in row) == size - 1 for row in margins)
    if rules.method == "borda":
        # One ballot moves the difference between two options' sums of margins by this much at most.
        return _lead([Fraction(sum(row)) for row in margins]) > rest * 2 * (size - 1)
    if rules.method == "instant_runoff":
        first = ballots.levels == ballots.levels.max(axis=0)
        sole_firsts = ballots.weigh(first & (first.sum(axis=0) == 1))
        return bool(2 * max(sole_firsts.tolist()) > ballots.total + rest)
    if rules.method == "score_centroid" and not rules.normalize:
        weighted = ([exact(v.weight) * exact(u) for u in v.utilities or ()] for v in votes)
        return (
            _lead([sum(column, Fraction()) for column in zip(*weighted, strict=True)]) > outstanding
        )
    return False


def _lead(scores: Sequence[Fraction]) -> Fraction:
    second, first = sorted(scores)[-2:]
    return first - second

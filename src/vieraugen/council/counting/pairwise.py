"""Methods that compare options head to head. Each elects the Condorcet winner, if any."""

from vieraugen.council.counting.arrays import Array, np
from vieraugen.council.counting.ballots import Ballots
from vieraugen.council.counting.outcome import Outcome
from vieraugen.errors import BadInput

MOST_KEMENY_CONTENDERS = 20
# Finding all winners of ranked pairs is NP-hard (Brill and Fischer, 2012). This is some seconds.
_RANKED_PAIRS_EFFORT = 1_500_000


def copeland(ballots: Ballots) -> Outcome:
    """Wins less defeats."""
    wins = ballots.margins > 0
    return Outcome.highest((wins.sum(axis=1) - wins.sum(axis=0)).tolist())


def minimax(ballots: Ballots) -> Outcome:
    """The score is the margin of the worst defeat, negated."""
    return Outcome.highest(ballots.margins.min(axis=1).tolist(), ballots.unit)


def schulze(ballots: Ballots) -> Outcome:
    """The score is the number of other options that have no stronger path of wins to this one."""
    paths = _widest_paths(np.maximum(ballots.margins, 0))
    return Outcome.highest(((paths >= paths.T).sum(axis=1) - 1).tolist())


def ranked_pairs(ballots: Ballots) -> Outcome:
    """Every option that wins under some order of equal margins.

    The possible rankings are the "stacks" (Zavist and Tideman, 1989): wherever an option stands
    above one that beats it, a downward path between them is at least as strong as that defeat.
    """
    contenders, margins = _smith_set(ballots.margins)
    size = len(contenders)
    promising = np.argsort(-margins.sum(axis=1)).tolist()
    effort = 0

    def can_begin(top: list[int]) -> bool:
        nonlocal effort
        effort += size + size**3 // 2000
        if effort > _RANKED_PAIRS_EFFORT:
            raise BadInput("council.too_tangled", found=size)
        place = np.full(size, size)
        place[top] = range(len(top))
        paths = _widest_paths(np.where(place[:, None] <= place, np.maximum(margins, 0), 0))
        if ((place[:, None] < place) & (paths < margins.T)).any():
            return False
        rest = [option for option in promising if option not in top]
        return len(rest) < 2 or any(can_begin([*top, option]) for option in rest)

    return Outcome.only((contenders[i] for i in range(size) if can_begin([i])), ballots.size)


def kemeny_young(ballots: Ballots) -> Outcome:
    """The first options of the rankings that agree most with the ballots, pair by pair.

    Dynamic programming over subsets: the best order of a set is its best first option, followed by
    the best order of the rest.
    """
    contenders, margins = _smith_set(ballots.margins)
    size = len(contenders)
    if size > MOST_KEMENY_CONTENDERS:
        raise BadInput("council.kemeny_too_large", found=size, most=MOST_KEMENY_CONTENDERS)
    # Two half tables take a thousandth of the memory of one whole one.
    half = size // 2
    low, high = _subset_sums(margins[:, :half]), _subset_sums(margins[:, half:])
    subsets = np.arange(1 << size)
    members = np.bitwise_count(subsets)
    best = np.full(1 << size, -abs(margins).sum(), margins.dtype)
    best[0] = 0

    def led_by(option: int, rest: Array) -> Array:
        gain = low[option, rest & ((1 << half) - 1)] + high[option, rest >> half]
        return np.asarray(best[rest] + gain)

    for count in range(size - 1):
        layer = subsets[members == count]
        for option in range(size):
            rest = layer[layer & (1 << option) == 0]
            joined = rest | (1 << option)
            best[joined] = np.maximum(best[joined], led_by(option, rest))
    totals = [led_by(option, subsets[-1:] ^ (1 << option))[0] for option in range(size)]
    winners = (contenders[option] for option in range(size) if totals[option] == max(totals))
    return Outcome.only(winners, ballots.size)


def _widest_paths(strengths: Array) -> Array:
    paths = strengths.copy()
    for via in range(len(paths)):
        np.maximum(paths, np.minimum(paths[:, via, None], paths[via]), out=paths)
    return paths


def _smith_set(margins: Array) -> tuple[list[int], Array]:
    """The fewest options that each beat all the others, and the margins among them."""
    inside = np.zeros(len(margins), bool)
    inside[(margins >= 0).sum(axis=1).argmax()] = True
    while ((grown := np.asarray((margins[:, inside] >= 0).any(axis=1))) != inside).any():
        inside = grown
    return np.flatnonzero(inside).tolist(), margins[inside][:, inside]


def _subset_sums(values: Array) -> Array:
    """For each row, the sum of each subset of its columns, indexed by bit mask."""
    sums = np.zeros((len(values), 1), values.dtype)
    for column in values.T:
        sums = np.hstack([sums, sums + column[:, None]])
    return sums

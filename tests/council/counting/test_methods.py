import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vieraugen.council import Ballots, aggregate, list_methods

CONDORCET = ["schulze_condorcet", "ranked_pairs", "copeland", "minimax", "kemeny_young"]
quickly = settings(max_examples=25, derandomize=True, deadline=None)
every_method = pytest.mark.parametrize("method", list_methods())
SCORE = st.sampled_from([0, 0.1, 0.2, 0.3, 0.5, 0.7, 1])
profiles = st.integers(2, 5).flatmap(
    lambda size: st.lists(st.lists(SCORE, min_size=size, max_size=size), min_size=1, max_size=6)
)


def winners(*arguments, **params):
    return aggregate(*arguments, **params)["winners"]


def test_there_are_nineteen_methods():
    assert len(set(list_methods())) == 19


@every_method
@quickly
@given(profiles, st.randoms(), st.booleans())
def test_reordering_voters_or_options_changes_nothing(method, rows, chance, normalize):
    names = [f"option {number}" for number in range(len(rows[0]))]
    order = chance.sample(range(len(names)), len(names))
    moved = [[row[option] for option in order] for row in chance.sample(rows, len(rows))]
    before = aggregate(rows, method, None, normalize, options=names)
    after = aggregate(moved, method, None, normalize, options=[names[o] for o in order])
    assert sorted(order[option] for option in after["winners"]) == before["winners"]
    if before["winners"]:
        assert order[after["winner"]] == before["winner"]


@every_method
@quickly
@given(profiles, st.lists(st.integers(0, 3), min_size=6, max_size=6))
def test_a_weight_counts_as_that_many_voters(method, rows, weights):
    weights = [2, *weights][: len(rows)]
    repeated = [row for row, times in zip(rows, weights, strict=True) for _ in range(times)]
    weighted, plain = aggregate(rows, method, weights), aggregate(repeated, method)
    assert weighted["winners"] == plain["winners"]
    assert weighted["scores"] == pytest.approx(plain["scores"])


@pytest.mark.parametrize("method", CONDORCET)
def test_condorcet_methods_elect_the_condorcet_winner(method):
    chance, checked = random.Random(1), 0
    for _ in range(150):
        size = chance.randint(3, 7)
        rankings = [chance.sample(range(size), size) for _ in range(chance.choice([3, 4, 7]))]
        for a in range(size):
            wins = (sum(r.index(a) < r.index(b) for r in rankings) for b in range(size) if b != a)
            if all(2 * count > len(rankings) for count in wins):
                assert winners(Ballots.from_rankings(rankings, size), method) == [a]
                checked += 1
    assert checked > 50


@every_method
def test_one_choice_ballots_elect_the_most_chosen(method):
    for choices in itertools.combinations_with_replacement(range(4), 4):
        rows = [[float(option == choice) for option in range(4)] for choice in choices]
        most = max(map(choices.count, choices))
        expected = [option for option in range(4) if choices.count(option) == most]
        assert winners(rows, method) == ([] if method == "supermajority" and most < 3 else expected)


def test_kemeny_agrees_with_trying_every_ranking():
    chance = random.Random(2)
    for _ in range(20):
        ballots = Ballots.from_rankings([chance.sample(range(6), 6) for _ in range(4)], 6)
        margins = ballots.margins.tolist()
        agreement = {
            order: sum(margins[a][b] for a, b in itertools.combinations(order, 2))
            for order in itertools.permutations(range(6))
        }
        best = max(agreement.values())
        firsts = {order[0] for order, value in agreement.items() if value == best}
        assert winners(ballots, "kemeny_young") == sorted(firsts)


@pytest.mark.parametrize(
    ("method", "params", "scores"),
    [
        ("majority", {}, [2, 1, 0]),
        ("borda", {}, [4, 4, 1]),
        ("approval_voting", {}, [2, 3, 0]),
        ("approval_voting", {"threshold": 0.2}, [2, 3, 3]),
        ("score_centroid", {}, [1.9 / 3, 0.6, 0.2]),
        ("robust_median", {}, [0.8, 0.5, 0.2]),
        ("maximin", {}, [0.1, 0.5, 0.2]),
        ("atkinson", {}, [0.08 ** (1 / 3), 0.2 ** (1 / 3), 0.2]),
        ("atkinson", {"epsilon": 0}, [1.9 / 3, 0.6, 0.2]),
        ("atkinson", {"epsilon": 2}, [3 / 12.25, 3 / 5.25, 0.2]),
        ("nash_bargaining", {"disagreement": 0.2}, [0, 0.054 ** (1 / 3), 0]),
        ("nash_bargaining", {"disagreement": [0.4, 0.4, 0]}, [0.024 ** (1 / 3), 0.2, 0]),
        ("consensus", {"cv_weight": 1}, [0.393548, 0.6 / (1 + math.sqrt(0.02) / 0.6), 0.2]),
    ],
)
def test_scores_match_a_calculation_by_hand(method, params, scores):
    rows = [[1, 0.5, 0.2], [0.8, 0.5, 0.2], [0.1, 0.8, 0.2]]
    assert aggregate(rows, method, **params)["scores"] == pytest.approx(scores, abs=1e-4)


def test_quadratic_voting_buys_votes_at_their_square():
    counted = aggregate([[1, 0], [9, 16]], "quadratic_voting", budget=25)
    assert counted["scores"] == pytest.approx([5 + 3, 4])


def test_a_veto_strikes_the_favourite():
    rows = [[1, 0.5, 0.4], [1, 0.5, 0.5], [0.3, 0.6, 0.5]]
    assert winners(rows, "veto_hybrid") == [1]
    assert winners(rows, "veto_hybrid", veto_threshold=2) == [0]


def test_without_a_supermajority_nobody_wins():
    assert aggregate([[1, 0], [1, 0], [0, 1]], "supermajority")["winner"] == 0
    assert aggregate([[1, 0], [1, 0], [0, 1]], "supermajority", threshold=0.67)["winner"] is None


def test_rounding_neither_hides_nor_makes_a_tie():
    assert winners([[0.1, 0.3], [0.2, 0]], "score_centroid") == [0, 1]
    assert winners([[1, 0], [1, 0], [0, 1]], weights=[0.1, 0.2, 0.3]) == [0, 1]
    assert winners([[1, 0]] * 3 + [[0, 1]], weights=[1 / 3, Fraction(1, 3), 1 / 3, 1]) == [0, 1]
    assert winners([[0.2, 0.3], [0.9, 0.6]], "nash_bargaining") == [0, 1]
    assert winners([[1e16, 1e16], [0, 1]], "score_centroid") == [1]
    assert winners([[1, 0], [0, 1], [0, 1]], "borda", [1e30, 1e30, 1e-30]) == [1]
    assert winners([[0.1, 0.3, 0.5]], "approval_voting", normalize=True) == [1, 2]


def test_a_tie_is_reported_and_broken_by_a_recorded_lot():
    drawn = [aggregate([[1, 0], [0, 1]], seed=seed) for seed in range(20)]
    assert {result["winner"] for result in drawn} == {0, 1}
    assert all(r["tie"] and r["tie_break"]["seed"] == seed for seed, r in enumerate(drawn))
    assert aggregate([[1, 0], [0, 1]], seed=7) == drawn[7]


def test_omitted_options_share_the_last_place():
    short = Ballots.from_rankings([[0], [[1, 2]]], 4)
    spelled_out = Ballots.from_rankings([[0, [1, 2, 3]], [[1, 2], [0, 3]]], 4)
    for method in list_methods():
        assert aggregate(short, method) == aggregate(spelled_out, method)


def test_arrays_are_counted_like_lists():
    rows = [[0.2, 0.9], [0.4, 0.1]]
    assert aggregate(np.array(rows), "borda", np.array([2, 1])) == aggregate(rows, "borda", [2, 1])


@pytest.mark.parametrize(
    ("rows", "arguments", "cause"),
    [
        ([], {}, "no ballots"),
        ([[]], {}, "Ballot 1 is empty"),
        ([[1, 0], []], {}, "Ballot 2 is empty"),
        ([1, 0], {}, "not a list"),
        ([[1, 0], [1, 0, 0]], {}, "ballot 2 has 3 entries, not 2"),
        ([[1, math.nan]], {}, "option 2: NaN"),
        ([[math.inf, 0]], {}, "inf is not a finite number"),
        ([["1", 0]], {}, "'1' is not a finite number"),
        ([[1], [1]], {}, "at least two options"),
        ([[1, 0]], {"weights": [-1]}, "not negative"),
        ([[1, 0]], {"weights": [math.nan]}, "NaN"),
        ([[1, 0]], {"weights": [0]}, "All weights are zero"),
        ([[1, 0]], {"weights": [1, 1]}, "2 weights for 1 ballots"),
        ([[1, 0]], {"method": "bordo"}, 'Unknown method "bordo".*borda'),
        ([[1, 0]], {"method": "atkinson", "eps": 1}, '"eps".*epsilon'),
        ([[1, 0]], {"method": "supermajority", "threshold": 66}, "from 0 to 1"),
        ([[1, -1]], {"method": "atkinson"}, "negative scores"),
    ],
)
def test_bad_input_names_its_cause(rows, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        aggregate(rows, **arguments)


@pytest.mark.parametrize(
    ("ranking", "cause"),
    [([0, 0, 1], "more than once"), ([0, 1, 3], "3 is not an option"), ([], "is empty")],
)
def test_a_bad_ranking_names_its_cause(ranking, cause):
    with pytest.raises(ValueError, match=f"Ballot 2.*{cause}"):
        Ballots.from_rankings([[0, 1, 2], ranking], 3)


def test_kemeny_refuses_more_contenders_than_it_can_count():
    cycle = [[(start + step) % 21 for step in range(21)] for start in range(21)]
    with pytest.raises(ValueError, match="up to 20"):
        aggregate(Ballots.from_rankings(cycle, 21), "kemeny_young")

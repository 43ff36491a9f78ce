"""The methods by name, their parameters, and `aggregate`, which counts with one of them."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from vieraugen.council.counting import pairwise, places, scoring
from vieraugen.council.counting.ballots import Ballots, Weights, is_number, require_size
from vieraugen.council.counting.outcome import Outcome
from vieraugen.council.votes import BallotKind
from vieraugen.errors import BadInput


@dataclass(frozen=True)
class Parameter:
    default: float
    least: float = -math.inf
    most: float = math.inf
    per_voter: bool = False


@dataclass(frozen=True)
class Method:
    """`needs` is the kind of ballot on which the method says more than a plain majority does."""

    count: Callable[..., Outcome]
    needs: BallotKind
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    condorcet: bool = False
    negative_scores: bool = True


METHODS = {
    "majority": Method(places.plurality, "choice"),
    "weighted_plurality": Method(places.plurality, "choice"),
    "supermajority": Method(places.supermajority, "choice", {"threshold": Parameter(0.66, 0, 1)}),
    "borda": Method(places.borda, "ranking"),
    "instant_runoff": Method(places.instant_runoff, "ranking"),
    "schulze_condorcet": Method(pairwise.schulze, "ranking", condorcet=True),
    "ranked_pairs": Method(pairwise.ranked_pairs, "ranking", condorcet=True),
    "copeland": Method(pairwise.copeland, "ranking", condorcet=True),
    "minimax": Method(pairwise.minimax, "ranking", condorcet=True),
    "kemeny_young": Method(pairwise.kemeny_young, "ranking", condorcet=True),
    "approval_voting": Method(scoring.approval, "scores", {"threshold": Parameter(0.5)}),
    "score_centroid": Method(scoring.centroid, "scores"),
    "robust_median": Method(scoring.median, "scores"),
    "maximin": Method(scoring.maximin, "scores"),
    "atkinson": Method(
        scoring.atkinson, "scores", {"epsilon": Parameter(1.0, 0, 1000)}, negative_scores=False
    ),
    "nash_bargaining": Method(
        scoring.nash, "scores", {"disagreement": Parameter(0, per_voter=True)}
    ),
    "consensus": Method(
        scoring.consensus, "scores", {"cv_weight": Parameter(0.5, 0)}, negative_scores=False
    ),
    "quadratic_voting": Method(
        scoring.quadratic, "scores", {"budget": Parameter(10, 0.001)}, negative_scores=False
    ),
    "veto_hybrid": Method(scoring.veto_hybrid, "scores", {"veto_threshold": Parameter(1, 0)}),
}


class TieBreak(TypedDict):
    rule: str
    seed: int


class Aggregation(TypedDict):
    """Options count from 0. `winner` is None only where a supermajority is not reached."""

    winner: int | None
    winners: list[int]
    tie: bool
    tie_break: TieBreak | None
    scores: list[float]
    method: str
    parameters: dict[str, Any]


def list_methods() -> list[str]:
    return list(METHODS)


def aggregate(
    utilities: Sequence[Sequence[float]] | Ballots,
    method: str = "majority",
    weights: Weights = None,
    normalize: bool = False,
    *,
    seed: int = 0,
    options: Sequence[str] = (),
    **params: Any,
) -> Aggregation:
    """Counts one row of utilities per voter, or `Ballots` made from rankings or choices.

    `normalize` stretches each voter's scores to run from 0 to 1. A tie is broken by a lot that
    depends on `seed` and, where `options` names them, not on the options' order.
    """
    if not isinstance(utilities, Ballots):
        utilities = Ballots.from_scores(utilities, weights)
    elif weights is not None:
        raise BadInput("council.weights_twice")
    require_size(utilities.size)
    if options and len(options) != utilities.size:
        raise BadInput("council.names_length", found=len(options), expected=utilities.size)
    return count(utilities, method, params, normalize, seed, options)


def count(
    ballots: Ballots,
    method: str,
    given: Mapping[str, Any],
    normalize: bool = False,
    seed: int = 0,
    options: Sequence[str] = (),
) -> Aggregation:
    parameters = parameters_of(method, given, ballots.given)
    rule = METHODS[method]
    if not (rule.negative_scores or normalize or ballots.levels.min() >= 0):
        raise BadInput("council.negative_scores", method=method)
    arguments = (ballots, normalize) if rule.needs == "scores" else (ballots,)
    outcome = rule.count(*arguments, **parameters)
    winners = outcome.winners
    if len(winners) > 1 and ballots.one_choice:
        # Such ballots leave maximin and its kin level at zero, even with options that nobody chose.
        most = max(ballots.first_places[option] for option in winners)
        winners = [option for option in winners if ballots.first_places[option] == most]

    def lot(option: int) -> bytes:
        name = options[option] if options else option
        return hashlib.sha256(f"{seed}:{name}".encode(errors="replace")).digest()

    tie = len(winners) > 1
    return {
        "winner": min(winners, key=lot, default=None),
        "winners": winners,
        "tie": tie,
        "tie_break": {"rule": "lowest SHA-256 of seed:option", "seed": seed} if tie else None,
        "scores": outcome.scores,
        "method": method,
        "parameters": parameters,
    }


def parameters_of(method: str, given: Mapping[str, Any], voters: int | None) -> dict[str, Any]:
    """The method's defaults, overridden by what is given. A value per voter needs `voters`."""
    if method not in METHODS:
        raise BadInput("council.unknown_method", name=method, names=", ".join(METHODS))
    known = METHODS[method].parameters
    values: dict[str, Any] = {name: parameter.default for name, parameter in known.items()}
    for name, value in given.items():
        if name not in known:
            names = ", ".join(known) or "–"
            raise BadInput("council.unknown_parameter", method=method, name=name, names=names)
        if value is None:
            continue
        parameter = known[name]
        listed = parameter.per_voter and voters is not None and isinstance(value, list | tuple)
        if listed and len(value) != voters:
            raise BadInput("council.parameter_length", name=name, found=len(value), expected=voters)
        for number in value if listed else [value]:
            if not is_number(number) or not parameter.least <= number <= parameter.most:
                limits = {"least": parameter.least, "most": parameter.most}
                raise BadInput("council.bad_parameter", name=name, found=repr(number), **limits)
        values[name] = list(map(float, value)) if listed else float(value)
    return values

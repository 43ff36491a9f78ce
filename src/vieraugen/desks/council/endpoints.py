"""`/council`: votes of the office's models, and counting ballots."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from vieraugen.core.context import Context
from vieraugen.core.records import Line, parse
from vieraugen.council import aggregate
from vieraugen.council.counting.methods import METHODS, parameters_of
from vieraugen.desks.council import members, opinions, polls
from vieraugen.desks.council.sitting import LONGEST_CONTEXT, MOST_OPTIONS, Motion, Sitting
from vieraugen.surfaces.api.arguments import Arguments, ById, Id
from vieraugen.surfaces.api.endpoints import Endpoints
from vieraugen.surfaces.api.paging import Order, Page, Paging

endpoints = Endpoints()
_NEWEST = Order(polls.polls.c.id)


@dataclass(frozen=True)
class PollLine:
    """`decision` has the fields of `council ask --json`; it is null unless the vote was decided."""

    id: int
    status: polls.Status
    created_at: datetime
    proposal: int | None
    decision: dict[str, Any] | None


def _line(poll: polls.Poll) -> PollLine:
    decision = dict(poll.decision) if poll.decision else None
    return PollLine(poll.id, poll.status, poll.created_at, poll.proposal_id, decision)


@endpoints.get("/council/polls")
def council_list(ctx: Context, given: Paging) -> Page[PollLine]:
    """List the council's votes, newest first."""
    with ctx.store.read() as db:
        found = _NEWEST.page(db, given, lambda ids: polls.where(ctx, ids, None), polls.visible(ctx))
    return found.each(_line)


@endpoints.get("/council/polls/{id}")
def council_show(ctx: Context, given: ById) -> PollLine:
    """Show a vote, with each member's ballot and reason."""
    return _line(polls.load(ctx, given.id))


class ByMethod(Arguments):
    method: Annotated[Line, Field(json_schema_extra={"enum": list(METHODS)})] = "majority"
    parameters: dict[str, float] = Field(default_factory=dict)
    """Of the method, such as `epsilon`."""


class Question(ByMethod):
    question: Annotated[str, Field(min_length=1, max_length=2000)]
    options: Annotated[tuple[Line, ...], Field(min_length=2, max_length=MOST_OPTIONS)]
    context: Annotated[str, Field(max_length=LONGEST_CONTEXT)] = ""
    """What the members should know."""
    second_round: bool = False
    stop_early: bool = False


@endpoints.post("/council/polls", "propose", status=202, needs_model=True)
def council_ask(ctx: Context, given: Question) -> PollLine:
    """Put a question to the council. Ask for the poll again until it is no longer `running`."""
    typed = {
        "council_question": given.question,
        "council_options": given.options,
        "council_context": given.context,
        "council_method": given.method,
        "second_round": given.second_round,
        "stop_early": given.stop_early,
    }
    return _held(ctx, Sitting(ctx, members.seated(ctx), parse(Motion, typed), given.parameters))


class Doubt(Arguments):
    proposal: Id


@endpoints.post("/council/opinions", "propose", status=202, needs_model=True)
def council_opinion(ctx: Context, given: Doubt) -> PollLine:
    """Get a second opinion on an open proposal. It advises, and never approves."""
    return _held(ctx, opinions.open_sitting(ctx, given.proposal))


def _held(ctx: Context, sitting: Sitting) -> PollLine:
    sitting.start()
    return _line(polls.load(ctx, sitting.id))


class Ballots(ByMethod):
    scores: Annotated[list[list[float]], Field(min_length=1)]
    """A row for each voter, with a score for each option. Higher is better."""
    normalize: bool = False
    """Stretch each voter's scores to run from 0 to 1."""
    seed: Annotated[int, Field(ge=0)] = 0
    """For the lot that breaks a tie."""


@dataclass(frozen=True)
class Tally:
    """Options count from 1. `winners` are all that tied, and `decision_index` the one drawn."""

    winners: list[int]
    decision_index: int | None
    scores: list[float | None]
    tie: bool
    method: str


@endpoints.add("POST", "/council/tally", "view", writes=False, for_models=True)
def council_tally(ctx: Context, given: Ballots) -> Tally:
    """Count ballots exactly, by any of the council's methods. It needs no model."""
    parameters = parameters_of(given.method, given.parameters, voters=None)
    counted = aggregate(
        given.scores, given.method, None, given.normalize, seed=given.seed, **parameters
    )
    winner = counted["winner"]
    return Tally(
        winners=[option + 1 for option in counted["winners"]],
        decision_index=None if winner is None else winner + 1,
        scores=list(counted["scores"]),
        tie=counted["tie"],
        method=counted["method"],
    )

"""`/proposals`: reading, revising and deciding. The core checks the role for each card."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from vieraugen.core import approval, cards, proposals
from vieraugen.core.cards import Proposal, Status
from vieraugen.core.context import Context
from vieraugen.core.records import Line
from vieraugen.surfaces.api.arguments import Arguments, ById, Revision
from vieraugen.surfaces.api.endpoints import PREFIX, Endpoints
from vieraugen.surfaces.api.paging import Order, Page, Paging
from vieraugen.surfaces.cards import ProposalLine, proposal_line

endpoints = Endpoints()
_NEWEST = Order(cards.proposals.c.id)


def line_of(ctx: Context, card: Proposal) -> ProposalLine:
    stored = card.result.documents if card.result else ()
    return proposal_line(card, file_paths(*stored), ctx.language)


def file_paths(*documents: int) -> list[str]:
    return [f"{PREFIX}/files/{document}" for document in documents]


class ProposalFilter(Paging):
    status: tuple[Status, ...] = ()
    """Any of these."""
    action: Line = ""
    """Such as `invoice.issue`."""


@endpoints.get("/proposals")
def proposals_list(ctx: Context, given: ProposalFilter) -> Page[ProposalLine]:
    """List proposals with their findings, newest first."""
    wanted = [proposals.visible(ctx)]
    if given.status:
        wanted.append(cards.proposals.c.status.in_(given.status))
    if given.action:
        wanted.append(cards.proposals.c.action == given.action)
    with ctx.store.read() as db:
        found = _NEWEST.page(db, given, lambda these: cards.where(db, these), *wanted)
    return found.each(lambda card: line_of(ctx, card))


class NewProposal(Arguments):
    action: Line
    draft: dict[str, Any]


@endpoints.post("/proposals", "propose", status=201)
def proposals_new(ctx: Context, given: NewProposal) -> ProposalLine:
    """Propose any action. The drafts' fields are described under `/actions`."""
    return line_of(ctx, proposals.propose(ctx, given.action, given.draft))


@endpoints.get("/proposals/{id}")
def proposals_show(ctx: Context, given: ById) -> ProposalLine:
    """Show a proposal with its findings and, once it is done, its result."""
    with ctx.store.read() as db:
        return line_of(ctx, proposals.load(ctx, db, given.id))


class Changes(ById):
    revision: Revision
    changes: dict[str, Any]
    """Fields of the draft. Each replaces that field whole."""


@endpoints.add("PATCH", "/proposals/{id}", "propose", writes=True, for_models=True)
def proposals_revise(ctx: Context, given: Changes) -> ProposalLine:
    """Make a new revision of an open proposal, which is checked again."""
    return line_of(ctx, proposals.revise(ctx, given.id, given.changes, given.revision))


class Approval(ById):
    revision: Revision


@endpoints.post("/proposals/{id}/approve", "approve")
def proposals_approve(ctx: Context, given: Approval) -> ProposalLine:
    """Approve a proposal, and wait for its effect.

    Approving again only finishes or reports it. If a policy wants a second person, whoever asked
    for or edited the proposal is refused.
    """
    return line_of(ctx, approval.approve(ctx, given.id, given.revision))


class Rejection(ById):
    reason: Annotated[str, Field(max_length=2000)] = ""


@endpoints.post("/proposals/{id}/reject", "propose")
def proposals_reject(ctx: Context, given: Rejection) -> ProposalLine:
    """Reject a proposal, which needs the role `approve`, or take back one of your own."""
    return line_of(ctx, approval.reject(ctx, given.id, given.reason))


class Retry(ById):
    happened: StrictBool = False
    """The effect did take place: only record that."""


@endpoints.post("/proposals/{id}/retry", "approve")
def proposals_retry(ctx: Context, given: Retry) -> ProposalLine:
    """Try a failed effect again, or settle one whose outcome is unknown."""
    return line_of(ctx, approval.retry(ctx, given.id, happened=given.happened))

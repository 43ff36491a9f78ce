"""A proposal's page, and the form of any action."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from vieraugen.core import approval, audit, cards, inbox, proposals
from vieraugen.core.actors import Actor
from vieraugen.core.audit import trail
from vieraugen.core.blocks import Block
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.roles import OFFICE, Role
from vieraugen.core.team import policies
from vieraugen.core.team.policies import Demand
from vieraugen.errors import BadInput, NotFound, Refused, StaleRevision
from vieraugen.services import documents
from vieraugen.store.database import Db
from vieraugen.surfaces.web import forms
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.texts import Text

router = APIRouter()
PAGE = 20
Back = Annotated[str, Form()]


@dataclass(frozen=True)
class CardView:
    """`approvers` are the people to whom the card can be assigned."""

    card: Proposal
    preview: list[Block]
    has_sample: bool
    files: list[tuple[int, str]]
    approvers: list[Actor]
    demand: Demand | None

    @property
    def version(self) -> str:
        """Differs whenever the card would be drawn differently."""
        return f"{self.card.revision} {self.card.status} {self.card.assignee_id} {self.card.erased}"


def views_of(ctx: Context, found: Iterable[Proposal]) -> list[CardView]:
    with ctx.store.read() as db:
        people = inbox.colleagues(db)
        return [_view(ctx, db, card, people) for card in found]


def view(ctx: Context, card: Proposal) -> CardView:
    return views_of(ctx, [card])[0]


def _view(ctx: Context, db: Db, card: Proposal, people: list[Actor]) -> CardView:
    # There is no action either if its desk is switched off.
    action = None if card.erased else ctx.registry.actions.get(card.action)
    preview = list(action.preview(action.payload.model_validate(card.payload))) if action else []
    stored = card.result.documents if card.result else ()
    files = [(id, documents.name_of(db, id)) for id in stored]
    demand = policies.demand(ctx, db, card)
    approvers = [person for person in people if inbox.may_approve(person, card, demand)]
    return CardView(card, preview, bool(action and action.has_sample), files, approvers, demand)


def _load(ctx: Context, id: int, role: Role = "view") -> Proposal:
    with ctx.store.read() as db:
        return proposals.load(ctx, db, id, role)


@router.get("/proposals/{id}")
def proposal(request: Request, ctx: Ctx, id: int) -> Response:
    return _proposal_page(request, ctx, id)


def _proposal_page(
    request: Request, ctx: Context, id: int, problem: Text | None = None
) -> Response:
    with ctx.store.read() as db:
        card = proposals.load(ctx, db, id)
        steps = trail.of_proposal(db, card.subject, with_requests=ctx.may(OFFICE, "view"))
        stamp = audit.last_seq(db)
        follow_ups = cards.proposals.c.id.in_(card.result.follow_ups if card.result else ())
        following = cards.where(db, follow_ups, proposals.visible(ctx))[::-1]
    shown = {"views": views_of(ctx, [card, *following]), "steps": steps, "stamp": stamp}
    return render(request, "proposal.html", 409 if problem else 200, problem=problem, **shown)


@router.get("/proposals/{id}/sample.pdf")
def sample(ctx: Ctx, id: int) -> Response:
    card = _load(ctx, id)
    action = ctx.registry.action(card.action)
    payload = None if card.erased else action.payload.model_validate(card.payload)
    content = payload and action.sample(ctx, payload)
    if content is None:
        raise NotFound("web.error_404")
    return file_response(f"proposal-{id}.pdf", "application/pdf", content)


@router.post("/proposals/{id}/approve")
def approve(
    request: Request, ctx: Ctx, id: int, revision: Annotated[int, Form()], back: Back = ""
) -> Response:
    try:
        approval.approve(ctx, id, revision)
    except (Refused, BadInput, NotFound) as error:
        return _proposal_page(request, ctx, id, error.text)
    return redirect(back or f"/proposals/{id}")


@router.post("/proposals/{id}/reject")
def reject(ctx: Ctx, id: int, reason: Back = "", back: Back = "") -> Response:
    approval.reject(ctx, id, reason)
    return redirect(back or "/")


@router.post("/proposals/{id}/retry")
def retry(
    ctx: Ctx, id: int, happened: Annotated[bool, Form()] = False, back: Back = ""
) -> Response:
    approval.retry(ctx, id, happened=happened)
    return redirect(back or f"/proposals/{id}")


@router.get("/new/{action}")
def new(request: Request, ctx: Ctx, action: str) -> Response:
    """The query fills the form in, as in `/new/invoice.issue?buyer=7`."""
    return action_form(request, ctx, action, dict(request.query_params))


@router.post("/new/{action}")
def create(request: Request, ctx: Ctx, action: str, posted: Posted) -> Response:
    ctx.require(ctx.registry.area_of(action), "propose")
    values = forms.Form(ctx, ctx.registry.action(action).draft).read(posted)
    try:
        card = proposals.propose(ctx, action, values)
    except (BadInput, NotFound, Refused) as error:
        return action_form(request, ctx, action, values, problem=error.text)
    return redirect(f"/proposals/{card.id}")


@router.get("/proposals/{id}/edit")
def edit(request: Request, ctx: Ctx, id: int, back: str = "") -> Response:
    card = _load(ctx, id, "propose")
    proposals.require_open(card, card.revision)
    return action_form(request, ctx, card.action, card.draft, card, back=back)


@router.post("/proposals/{id}/edit")
def save(
    request: Request, ctx: Ctx, id: int, posted: Posted, revision: Annotated[int, Form()]
) -> Response:
    card, back = _load(ctx, id, "propose"), str(posted.get("back", ""))
    draft = ctx.registry.action(card.action).draft
    values = forms.Form(ctx, draft).read(posted)
    try:
        proposals.revise(ctx, id, dict(parse(draft, values)), revision)
    except StaleRevision as error:
        return _proposal_page(request, ctx, id, error.text)
    except (BadInput, NotFound, Refused) as error:
        return action_form(request, ctx, card.action, values, card, error.text, back)
    return redirect(back or f"/proposals/{id}")


def action_form(
    request: Request,
    ctx: Context,
    name: str,
    values: Mapping[str, Any],
    card: Proposal | None = None,
    problem: Text | None = None,
    back: str = "",
    title: Text | None = None,
) -> Response:
    """A desk's page may return this to open an action's form with any values filled in."""
    action = ctx.registry.action(name)
    ctx.require(ctx.registry.area_of(name), action.proposer)
    with ctx.store.read() as db:
        suggestions = action.suggestions(ctx, db)
    fields = forms.Form(ctx, action.draft).fields(values, suggestions)
    shown = {"action": name, "fields": fields, "card": card, "problem": problem, "back": back}
    return render(request, "action_form.html", 422 if problem else 200, title=title, **shown)

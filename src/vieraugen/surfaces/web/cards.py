"""The inbox, a proposal's page, and the form of any action."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response

from vieraugen.core import approval, audit, cards, proposals
from vieraugen.core.blocks import Block
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.errors import BadInput, NotFound, Refused, StaleRevision
from vieraugen.services import documents
from vieraugen.surfaces.web import forms
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.texts import Text

router = APIRouter()
PAGE = 20
Back = Annotated[str, Form()]


@dataclass(frozen=True)
class CardView:
    card: Proposal
    preview: list[Block]
    has_sample: bool
    files: list[tuple[int, str]]


def view(ctx: Context, card: Proposal) -> CardView:
    action = ctx.registry.actions.get(card.action)  # None if its desk is switched off
    preview = list(action.preview(action.payload.model_validate(card.payload))) if action else []
    stored = card.result.documents if card.result else ()
    with ctx.store.read() as db:
        files = [(id, documents.name_of(db, id)) for id in stored]
    return CardView(card, preview, bool(action and action.has_sample), files)


def _load(ctx: Context, id: int) -> Proposal:
    with ctx.store.read() as db:
        return cards.load(db, id)


@router.get("/")
def inbox(
    request: Request,
    ctx: Ctx,
    show: Literal["waiting", "decided"] = "waiting",
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> Response:
    statuses: tuple[cards.Status, ...]
    statuses = ("open", "approved", "failed") if show == "waiting" else ("done", "rejected")
    with ctx.store.read() as db:
        found = cards.newest(db, *statuses, limit=PAGE + 1, offset=(page - 1) * PAGE)
    views = [view(ctx, card) for card in found[:PAGE]]
    return render(request, "inbox.html", views=views, show=show, page=page, more=len(found) > PAGE)


@router.get("/proposals/{id}")
def proposal(request: Request, ctx: Ctx, id: int) -> Response:
    return _proposal_page(request, ctx, id)


def _proposal_page(
    request: Request, ctx: Context, id: int, problem: Text | None = None
) -> Response:
    with ctx.store.read() as db:
        card = cards.load(db, id)
        history = audit.history(db, card.subject)
        following = [cards.load(db, n) for n in (card.result.follow_ups if card.result else ())]
    views = [view(ctx, shown) for shown in (card, *following)]
    status = 409 if problem else 200
    return render(request, "proposal.html", status, views=views, history=history, problem=problem)


@router.get("/proposals/{id}/sample.pdf")
def sample(ctx: Ctx, id: int) -> Response:
    card = _load(ctx, id)
    action = ctx.registry.action(card.action)
    content = action.sample(ctx, action.payload.model_validate(card.payload))
    if content is None:
        raise NotFound("web.error_404")
    return file_response(f"proposal-{id}.pdf", "application/pdf", content)


@router.post("/proposals/{id}/approve")
def approve(
    request: Request, ctx: Ctx, id: int, revision: Annotated[int, Form()], back: Back = ""
) -> Response:
    try:
        approval.approve(ctx, id, revision)
    except (Refused, BadInput) as error:
        return _proposal_page(request, ctx, id, error.text)
    return redirect(back or f"/proposals/{id}")


@router.post("/proposals/{id}/reject")
def reject(ctx: Ctx, id: int, reason: Back = "", back: Back = "") -> Response:
    approval.reject(ctx, id, reason[:2000])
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
    values = forms.Form(ctx, ctx.registry.action(action).draft).read(posted)
    try:
        card = proposals.propose(ctx, action, values)
    except (BadInput, NotFound, Refused) as error:
        return action_form(request, ctx, action, values, problem=error.text)
    return redirect(f"/proposals/{card.id}")


@router.get("/proposals/{id}/edit")
def edit(request: Request, ctx: Ctx, id: int, back: str = "") -> Response:
    card = _load(ctx, id)
    proposals.require_open(card, card.revision)
    return action_form(request, ctx, card.action, card.draft, card, back=back)


@router.post("/proposals/{id}/edit")
def save(
    request: Request, ctx: Ctx, id: int, posted: Posted, revision: Annotated[int, Form()]
) -> Response:
    card, back = _load(ctx, id), str(posted.get("back", ""))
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
) -> Response:
    """A desk's page may return this to open an action's form with any values filled in."""
    action = ctx.registry.action(name)
    with ctx.store.read() as db:
        suggestions = action.suggestions(ctx, db)
    fields = forms.Form(ctx, action.draft).fields(values, suggestions)
    shown = {"action": name, "fields": fields, "card": card, "problem": problem, "back": back}
    return render(request, "action_form.html", 422 if problem else 200, **shown)

"""The inbox, and what a person does there to several cards at once."""

from decimal import Decimal
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Form, Request, Response

from vieraugen.core import audit, inbox
from vieraugen.core.actors import Actor
from vieraugen.core.cards import Status, Worst
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.roles import area_title
from vieraugen.errors import VieraugenError
from vieraugen.surfaces.web.cards import PAGE, views_of
from vieraugen.surfaces.web.shell import Ctx, Page, redirect, render
from vieraugen.texts import join, label, say

router = APIRouter()
Chosen = Annotated[list[str], Form(default_factory=list)]
_TABS: dict[str, tuple[Status, ...]] = {
    "waiting": ("open", "approved", "failed"),
    "mine": ("open", "approved", "failed"),
    "decided": ("done", "rejected"),
}


@router.get("/")
def show_inbox(
    request: Request,
    ctx: Ctx,
    show: Literal["waiting", "mine", "decided"] = "waiting",
    page: Page = 1,
) -> Response:
    fields = inbox.Filter.model_fields
    asked = {name: v for name, v in request.query_params.items() if name in fields and v}
    fixed = {"assignee": inbox.ME} if show == "mine" else {}
    status = [asked["status"]] if "status" in asked else _TABS[show]
    wanted = parse(inbox.Filter, {**asked, **fixed, "status": status})
    with ctx.store.read() as db:
        stamp, total = audit.last_seq(db), inbox.count(ctx, db, wanted)
        found = inbox.find(ctx, db, wanted, PAGE, (page - 1) * PAGE)
        people = inbox.colleagues(db)
    return render(
        request,
        "inbox.html",
        views=views_of(ctx, found),
        show=show,
        asked=asked,
        choices=_choices(ctx, show, people),
        offered=[name for name in ctx.registry.actions if _is_offered(ctx, name)],
        people=people,
        page=page,
        total=Decimal(total),
        more=page * PAGE < total,
        stamp=stamp,
    )


def _choices(ctx: Context, tab: str, people: list[Actor]) -> dict[str, list[tuple[object, object]]]:
    """Each filter's values, with their wording."""
    named: list[tuple[object, object]] = [(person.id, person.name) for person in people]
    actions = ctx.registry.visible_actions(ctx)
    choices: dict[str, list[tuple[object, object]]] = {
        "status": [(status, say(f"status.{status}")) for status in _TABS[tab]],
        "desk": [(area, area_title(area)) for area in ctx.registry.areas if ctx.may(area, "view")],
        "action": [(name, label(f"action.{name}", name)) for name in actions],
        "findings": [(worst, say(f"inbox.findings_{worst}")) for worst in get_args(Worst)],
        "asked_by": named,
    }
    if tab != "mine":
        choices["assignee"] = [(inbox.NOBODY, say("inbox.nobody")), *named]
    return choices


def _is_offered(ctx: Context, name: str) -> bool:
    action = ctx.registry.action(name)
    return action.in_menu and ctx.may(ctx.registry.area_of(name), action.proposer)


@router.get("/inbox/stamp")
def stamp(ctx: Ctx) -> int:
    """Open pages ask for this. Every change to a card is on record, whichever process made it."""
    with ctx.store.read() as db:
        return audit.last_seq(db)


@router.post("/inbox/approve")
def approve_several(
    request: Request, ctx: Ctx, card: Chosen, back: Annotated[str, Form()] = "/"
) -> Response:
    outcomes = inbox.approve_several(ctx, inbox.revisions_in(card))
    waiting = [o.card for o in outcomes if o.card and o.state in ("held", "refused", "failed")]
    views = views_of(ctx, waiting)
    back = redirect(back).headers["location"]
    return render(request, "inbox_outcomes.html", outcomes=outcomes, views=views, back=back)


@router.post("/inbox/assign")
def assign_several(
    request: Request,
    ctx: Ctx,
    card: Chosen,
    to: Annotated[str, Form(max_length=300)],
    back: Annotated[str, Form()] = "/",
) -> Response:
    problems = []
    for id in inbox.revisions_in(card):
        try:
            inbox.assign(ctx, id, to)
        except VieraugenError as error:
            problems.append(error)
    if problems:
        raise type(problems[0])(join((problem.text for problem in problems), "\n"))
    return redirect(back)

"""The list, the work list and a claim's own page."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from vieraugen.core import cards, proposals
from vieraugen.core.records import parse
from vieraugen.desks.claims import export, history, indicators, listing, records, views
from vieraugen.desks.claims.fields import KINDS, shown, title
from vieraugen.desks.claims.imports import importing
from vieraugen.desks.claims.listing import Selection
from vieraugen.desks.claims.records import claims
from vieraugen.services.tables.writing import XLSX, workbook
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.shell import Ctx, Page, redirect, render

router = APIRouter(prefix="/claims")
PAGE_SIZE = 50
_AMOUNTS = ("estimated_cost", "reserve", "paid")
_FACTS = tuple(name for name in KINDS if name not in (*_AMOUNTS, "claim_number", "status"))


def _selection(request: Request) -> Selection:
    given = request.query_params.items()
    return parse(Selection, {k: v for k, v in given if v and k in Selection.model_fields})


@router.get("")
def claims_list(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    selection = _selection(request)
    with ctx.store.read() as db:
        found = list(listing.select(db, selection, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE))
        return render(
            request,
            "claims_list.html",
            claims=found[:PAGE_SIZE],
            page=page,
            more=len(found) > PAGE_SIZE,
            selection=selection,
            any_claims=records.last_id(db),
            statuses=records.statuses(db),
            open_statuses=records.open_statuses(db),
            assignees=records.distinct(db, claims.c.assignee),
            age=importing.age(db),
            conflicts=history.open_conflicts(db, limit=1),
        )


@router.get("/export")
def claims_export(request: Request, ctx: Ctx) -> Response:
    with ctx.store.read() as db:
        sheet = export.worksheet(db, listing.select(db, _selection(request)))
        return file_response(f"claims-{ctx.today()}.xlsx", XLSX, workbook([sheet], ctx.language))


@router.get("/work")
def work_list(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    assignee = _selection(request).assignee
    with ctx.store.read() as db:
        found = listing.work(db, assignee, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
        return render(
            request,
            "claims_work.html",
            claims=found[:PAGE_SIZE],
            page=page,
            more=len(found) > PAGE_SIZE,
            assignee=assignee,
            assignees=records.distinct(db, claims.c.assignee),
            open_statuses=records.open_statuses(db),
        )


@router.get("/{id:int}")
def claim_page(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        claim = records.load(db, id)
        return render(
            request,
            "claim.html",
            claim=claim,
            amounts=[(title(name), getattr(claim, name)) for name in _AMOUNTS],
            facts=views.facts(claim, _FACTS),
            extra=views.extra_facts(db, claim),
            indicators=indicators.of(db, claim),
            documents=history.documents_of(db, id),
            entries=history.entries(db, id),
            origin=history.origin(db, id),
            conflicts=history.open_conflicts(db, id),
            waiting=[c for c in cards.open_for(db, "claim.update") if c.payload["claim_id"] == id],
            statuses=records.statuses(db),
            open_statuses=records.open_statuses(db),
            shown=shown,
        )


@router.post("/{id:int}/status")
def propose_status(ctx: Ctx, id: int, status: Annotated[str, Form()]) -> Response:
    card = proposals.propose(ctx, "claim.update", {"claim": f"#{id}", "status": status})
    return redirect(f"/proposals/{card.id}")

"""Saved reports, and the form that makes one without a model."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse

from vieraugen.desks.claims import records
from vieraugen.desks.claims.reports import saved
from vieraugen.desks.claims.web.claims import PAGE_SIZE
from vieraugen.services import documents
from vieraugen.surfaces.web.access import only_reads
from vieraugen.surfaces.web.shell import Ctx, Page, redirect, render

router = APIRouter(prefix="/claims/reports")
# A report carries its own style sheet, and gets no rights of ours for it.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox"


@router.get("")
def reports_list(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = saved.newest(db, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
        return render(
            request,
            "claims_reports.html",
            reports=found[:PAGE_SIZE],
            page=page,
            more=len(found) > PAGE_SIZE,
            statuses=records.statuses(db),
            columns=[column for column in records.extras(db) if column.choices],
        )


@router.post("")
@only_reads
def make(
    ctx: Ctx, status: Annotated[str, Form()] = "", per: Annotated[str, Form()] = ""
) -> Response:
    with ctx.store.read() as db:
        query = saved.for_status(db, status, per)
    return redirect(saved.make(ctx, query).link)


@router.get("/{id:int}")
def report_page(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        return render(request, "claims_report.html", report=saved.load(db, id))


@router.get("/{id:int}/html")
def report_itself(ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        content = documents.load(db, saved.load(db, id).html).content
    return HTMLResponse(content, headers={"Content-Security-Policy": _POLICY})

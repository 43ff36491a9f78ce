"""The audit log's page: looking through it, verifying it and taking it away."""

import json
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Form, Request, Response
from pydantic_core import to_json

from vieraugen.core import audit, cards
from vieraugen.core.actors import users
from vieraugen.core.audit import trail
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.services.audit_files import lines, workbook
from vieraugen.surfaces.web.access import only_reads
from vieraugen.surfaces.web.audit.downloads import download
from vieraugen.surfaces.web.shell import Ctx, Page, render

router = APIRouter(prefix="/audit")
PAGE = 50
Day = Annotated[str, Form()]
_LONGEST_SHOWN = 20_000


@router.get("")
def show(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    return _page(request, ctx, page)


@router.post("")
@only_reads
def verify(request: Request, ctx: Ctx) -> Response:
    with ctx.store.read() as db:
        verdict = audit.verify(db)
    return _page(request, ctx, 1, verdict)


def _page(
    request: Request, ctx: Context, page: int, verdict: audit.Verdict | None = None
) -> Response:
    fields = audit.Filter.model_fields
    asked = {name: v for name, v in request.query_params.items() if name in fields and v}
    with ctx.store.read() as db:
        found = list(audit.find(db, parse(audit.Filter, asked), PAGE + 1, (page - 1) * PAGE))
        people = db.execute(sa.select(users.c.id, users.c.name).order_by(users.c.name)).all()
    return render(
        request,
        "audit.html",
        entries=[(entry, _readable(entry)) for entry in found[:PAGE]],
        asked=asked,
        people=people,
        verdict=verdict,
        page=page,
        more=len(found) > PAGE,
    )


def _readable(entry: audit.Entry) -> str:
    text = json.dumps(entry.content, indent=2, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


@router.post("/export.jsonl")
@only_reads
def export_lines(ctx: Ctx) -> Response:
    return download(f"audit-{ctx.today()}.jsonl", lambda file: lines.write(ctx, file))


@router.post("/export.xlsx")
@only_reads
def export_workbook(ctx: Ctx, since: Day = "", until: Day = "") -> Response:
    period = parse(audit.Filter, {"since": since or None, "until": until or None})
    content = workbook.make(ctx, period.since, period.until)
    return download(f"audit-{ctx.today()}.xlsx", lambda file: file.write(content))


@router.get("/checkpoint.json")
def checkpoint(ctx: Ctx) -> Response:
    line = to_json(lines.checkpoint_line(ctx)) + b"\n"
    return download(f"checkpoint-{ctx.today()}.json", lambda file: file.write(line))


@router.get("/proposals/{id}")
def proposal(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        card = cards.load(db, id)
        steps = trail.of_proposal(db, card.subject, with_requests=True)
    return render(request, "audit_proposal.html", id=id, area=card.area, steps=steps)

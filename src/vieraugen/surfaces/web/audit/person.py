"""A person's data: looking it up, a copy of it, and proposing its erasure.

Every step is a POST, so that no name gets into an address bar or a proxy's log.
"""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response

from vieraugen.core import proposals
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.roles import OFFICE
from vieraugen.errors import BadInput
from vieraugen.services.privacy import export, plan
from vieraugen.services.privacy.erasure import ErasePerson
from vieraugen.services.privacy.survey import Who, survey
from vieraugen.surfaces.web.audit.downloads import download
from vieraugen.surfaces.web.forms import Form
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.texts import Text

router = APIRouter(prefix="/audit/person")


@router.get("")
def ask(request: Request, ctx: Ctx) -> Response:
    ctx.require(OFFICE, "administer")
    return _page(request, ctx, {})


@router.post("")
def look_up(request: Request, ctx: Ctx, posted: Posted) -> Response:
    values = Form(ctx, Who).read(posted)
    try:
        with ctx.store.read() as db:
            found = survey(ctx, db, parse(Who, values))
    except BadInput as error:
        return _page(request, ctx, values, problem=error.text)
    items = [plan.item_of(holding, ctx.today()) for holding in found.holdings]
    blocks = [plan.overview(items), *plan.one_by_one(items)] if items else []
    namesakes = plan.records(found.namesakes) if found.namesakes else None
    return _page(request, ctx, values, blocks=blocks, namesakes=namesakes)


@router.post("/export.zip")
def copy(ctx: Ctx, posted: Posted) -> Response:
    who = parse(Who, Form(ctx, Who).read(posted))
    return download(f"person-{ctx.today()}.zip", lambda file: export.write(ctx, who, file))


@router.post("/erase")
def propose_erasure(ctx: Ctx, posted: Posted) -> Response:
    card = proposals.propose(ctx, ErasePerson.name, Form(ctx, Who).read(posted))
    return redirect(f"/proposals/{card.id}")


def _page(
    request: Request,
    ctx: Context,
    values: Mapping[str, Any],
    problem: Text | None = None,
    **found: object,
) -> Response:
    fields = Form(ctx, Who).fields(values)
    status = 422 if problem else 200
    return render(request, "audit_person.html", status, fields=fields, problem=problem, **found)

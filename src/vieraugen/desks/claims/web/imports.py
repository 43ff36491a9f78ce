"""Importing in the browser: upload, mapping with a preview, the result, and conflicts."""

from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile
from starlette.datastructures import FormData

from vieraugen.core import proposals
from vieraugen.core.blocks import Table
from vieraugen.core.context import Context
from vieraugen.core.records import Record, parse
from vieraugen.desks.claims import history
from vieraugen.desks.claims.fields import FIELDS, KINDS, shown, title
from vieraugen.desks.claims.imports import importing, odata
from vieraugen.desks.claims.web.claims import PAGE_SIZE
from vieraugen.errors import BadInput, VieraugenError
from vieraugen.services import documents, tables
from vieraugen.services.tables.files import grids
from vieraugen.surfaces.web.progress import Progress
from vieraugen.surfaces.web.shell import Ctx, Page, Posted, redirect, render
from vieraugen.texts import Text, say

router = APIRouter(prefix="/claims")
_LARGEST_UPLOAD_MB = 100
_PREVIEW_ROWS = 5
_IMPORTS_LISTED = 10


class _Stated(Record):
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    sheet: str | None = None


@router.get("/import")
def start(request: Request, ctx: Ctx) -> Response:
    return _start_page(request, ctx)


@router.post("/import")
def upload(request: Request, ctx: Ctx, file: UploadFile) -> Response:
    if (file.size or 0) > _LARGEST_UPLOAD_MB * 1_000_000:
        return _start_page(request, ctx, say("claims.import.too_big", limit=_LARGEST_UPLOAD_MB))
    source = tables.Upload(file.filename or "table", file.file.read())
    try:
        grids(source)
    except BadInput as error:
        return _start_page(request, ctx, error.text)
    with ctx.store.write() as db:
        stored = documents.add(ctx, db, source.name, "application/octet-stream", source.content)
    return redirect(f"/claims/import/{stored}")


@router.post("/refresh")
def refresh(request: Request, ctx: Ctx, progress: Progress) -> Response:
    try:
        with odata.fetched(ctx, None, {}) as table:
            importing.run(ctx, table, progress)
    except VieraugenError as error:
        return _start_page(request, ctx, error.text)
    return redirect("/claims/import")


@router.get("/import/{id:int}")
def suggest(request: Request, ctx: Ctx, id: int, progress: Progress) -> Response:
    return _mapping_page(request, ctx, id, FormData(), progress)


@router.post("/import/{id:int}")
def preview_or_import(
    request: Request, ctx: Ctx, id: int, posted: Posted, progress: Progress
) -> Response:
    return _mapping_page(request, ctx, id, posted, progress)


@router.get("/conflicts")
def conflicts(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = history.open_conflicts(db, None, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    values = {"conflicts": found[:PAGE_SIZE], "page": page, "more": len(found) > PAGE_SIZE}
    return render(request, "claims_conflicts.html", 200, shown=shown, **values)


@router.post("/{id:int}/conflicts/{field}")
def settle(
    ctx: Ctx, id: int, field: str, take: Annotated[Literal["ours", "theirs"], Form()]
) -> Response:
    with ctx.store.read() as db:
        conflict = history.conflict(db, id, field)
    card = proposals.propose(ctx, "claim.update", conflict.settled_by(getattr(conflict, take)))
    return redirect(f"/proposals/{card.id}")


def _start_page(request: Request, ctx: Context, problem: Text | None = None) -> Response:
    with ctx.store.read() as db:
        return render(
            request,
            "claims_import.html",
            422 if problem else 200,
            problem=problem,
            service=odata.ClaimsService.load(db).odata_url,
            earlier=importing.latest(db, _IMPORTS_LISTED),
            conflicts=history.open_conflicts(db, limit=1),
        )


def _mapping_page(
    request: Request, ctx: Context, document_id: int, posted: FormData, progress: Progress
) -> Response:
    with ctx.store.read() as db:
        documents.require_visible(ctx, db, document_id)
        document = documents.load(db, document_id)
        earlier = [summary for _, summary in importing.latest(db, _IMPORTS_LISTED)]
    source = tables.Upload(document.name, document.content)
    options = {name: str(posted.get(name, "")) for name in ("decimal", "dates", "sheet")}
    stated = parse(_Stated, {name: value for name, value in options.items() if value})
    conventions = tables.Conventions(stated.decimal, stated.dates)
    table = summary = sample = problem = None
    try:
        table = tables.read(source, FIELDS, {}, conventions, stated.sheet)
        same_sheet = posted.get("mapped_sheet") == table.sheet.title
        chosen = (
            {n: str(posted.get(n, "")) for n in KINDS} if same_sheet else _likely(table, earlier)
        )
        table = tables.Table(table.sheet, FIELDS, chosen, conventions)
        if same_sheet and "import" in posted:
            importing.run(ctx, table, progress)
            return redirect("/claims/import")
        summary, sample = importing.preview(ctx, table, progress), _sample(table)
    except BadInput as error:
        problem = error.text
    return render(
        request,
        "claims_mapping.html",
        422 if problem else 200,
        name=document.name,
        sheets=[grid.title for grid in grids(source)],
        fields=KINDS,
        options=options,
        table=table,
        summary=summary,
        sample=sample,
        problem=problem,
    )


def _likely(table: tables.Table, earlier: list[importing.Summary]) -> dict[str, str]:
    """As the last time that a file had these columns, or else as their names suggest."""
    for summary in earlier:
        if {*summary.mapping.values(), *summary.kept_columns} == set(table.sheet.columns):
            return dict.fromkeys(KINDS, "") | summary.mapping
    return table.mapping | table.suggestions()


def _sample(table: tables.Table) -> Table:
    """The first rows, as they will be understood."""
    names = [name for name in KINDS if name in table.mapping]
    rows = ([shown(row.values[n]) for n in names] for row in islice(table.rows(), _PREVIEW_ROWS))
    amounts = (index for index, name in enumerate(names) if KINDS[name] == "amount")
    return Table.of(map(title, names), rows, amounts)

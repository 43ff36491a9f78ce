"""The document search in the browser."""

from fastapi import APIRouter, Request, Response

from vieraugen.desks.invoicing.library import shelf
from vieraugen.desks.invoicing.uploading import each_upload
from vieraugen.services import search
from vieraugen.services.extract import SUFFIXES
from vieraugen.services.search import meaning
from vieraugen.services.search.index import visible_collections
from vieraugen.services.search.text import marked
from vieraugen.surfaces.web.progress import Progress
from vieraugen.surfaces.web.shell import Ctx, Page, Posted, redirect, render
from vieraugen.texts import Text

router = APIRouter(prefix="/documents")
PAGE_SIZE, HITS = 50, 20


@router.get("")
def document_list(
    request: Request,
    ctx: Ctx,
    q: str = "",
    within: str = "",
    page: Page = 1,
) -> Response:
    if not q.strip():
        return _list(request, ctx, page)
    found = search.find(ctx, q, [within] if within else [], HITS, wait=False)
    hits = [(hit, marked(hit.text, q)) for hit in found.hits]
    values = {"q": q, "within": within, "collections": visible_collections(ctx)}
    return render(request, "document_hits.html", 200, hits=hits, note=found.note, **values)


@router.post("")
def upload(request: Request, ctx: Ctx, form: Posted, progress: Progress) -> Response:
    added, problems = each_upload(form, progress, lambda *file: shelf.add(ctx, *file))
    if added:
        meaning.catch_up_later(ctx)
    problems += [note for each in added for note in each.notes]
    return _list(request, ctx, 1, problems) if problems else redirect("/documents")


@router.get("/indexing")
def indexing(request: Request, ctx: Ctx) -> Response:
    return render(request, "document_indexing.html", unindexed=_unindexed(ctx))


@router.post("/{id}/remove")
def remove(ctx: Ctx, id: int) -> Response:
    shelf.remove(ctx, id)
    return redirect("/documents")


def _unindexed(ctx: Ctx) -> int:
    with ctx.store.read() as db:
        return meaning.waiting(db) if meaning.is_on(ctx) else 0


def _list(request: Request, ctx: Ctx, page: int, problems: list[Text] | None = None) -> Response:
    with ctx.store.read() as db:
        found = shelf.newest(db, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    return render(
        request,
        "documents.html",
        422 if problems else 200,
        shelved=found[:PAGE_SIZE],
        unindexed=_unindexed(ctx),
        page=page,
        more=len(found) > PAGE_SIZE,
        problems=problems or [],
        accept=",".join(SUFFIXES),
        q="",
        within="",
        collections=visible_collections(ctx),
    )

"""Received invoices in the browser."""

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response

from vieraugen.core import proposals
from vieraugen.desks.invoicing.receiving import bills, enclosures, filing, flags, reading
from vieraugen.desks.invoicing.receiving.action import BillDraft, RecordBill, facts_of
from vieraugen.desks.invoicing.receiving.view import view_of
from vieraugen.desks.invoicing.uploading import each_upload
from vieraugen.services import documents, search
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.progress import Progress
from vieraugen.surfaces.web.shell import Ctx, Page, Posted, redirect, render
from vieraugen.texts import Text, say

router = APIRouter(prefix="/bills")
PAGE_SIZE = 50


@router.get("")
def bill_list(request: Request, ctx: Ctx, q: str = "", page: Page = 1) -> Response:
    return _list(request, ctx, q, page)


@router.post("")
def upload(request: Request, ctx: Ctx, form: Posted, progress: Progress) -> Response:
    filed, problems = each_upload(
        form, progress, lambda *file: filing.receive(ctx, *file, wait=False)
    )
    problems += [
        say("bill.filed_before", file=each.bill.file, id=each.bill.id, title=each.bill.title)
        for each in filed
        if not each.is_new
    ]
    if problems:
        return _list(request, ctx, "", 1, problems)
    return redirect(filed[0].bill.link if len(filed) == 1 else "/bills")


@router.get("/{id}")
def bill_page(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        bill = bills.load(db, id)
        xml, flagged = enclosures.xml_of(db, bill), flags.flags(db, id, bill.figures)
        media_type = documents.load(db, bill.document_id).media_type
    invoice = reading.read(xml) if xml else None
    return render(
        request,
        "bill.html",
        bill=bill,
        flags=flagged,
        view=view_of(invoice) if invoice else None,
        enclosures=invoice.attachments if invoice else (),
        facts=facts_of(bill.figures),
        media_type=media_type,
    )


@router.post("/{id}/correct")
def correct(ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        figures = bills.load(db, id).figures
    card = proposals.propose(ctx, RecordBill.name, BillDraft(bill=id, **dict(figures)))
    return redirect(f"/proposals/{card.id}")


@router.get("/{id}/status")
def bill_status(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        bill = bills.load(db, id)
    return render(request, "bill_status.html", bill=bill)


@router.get("/{id}/enclosures/{index}")
def bill_enclosure(ctx: Ctx, id: int, index: int) -> Response:
    with ctx.store.read() as db:
        file = enclosures.enclosure(db, bills.load(db, id), index)
    return file_response(file.name, file.media_type, file.content)


def _list(
    request: Request, ctx: Ctx, words: str, page: int, problems: list[Text] | None = None
) -> Response:
    with ctx.store.read() as db:
        wanted = []
        if words.strip():
            keys = search.keys_with_words(db, "bills", words).subquery()
            wanted.append(bills.bills.c.id.in_(sa.select(sa.cast(keys.c.key, sa.Integer))))
        found = bills.newest(db, *wanted, limit=PAGE_SIZE + 1, offset=(page - 1) * PAGE_SIZE)
        rows = [(bill, flags.flags(db, bill.id, bill.figures)) for bill in found[:PAGE_SIZE]]
    more, status = len(found) > PAGE_SIZE, 422 if problems else 200
    values = {"rows": rows, "q": words, "page": page, "more": more, "problems": problems or []}
    return render(request, "bills.html", status, **values)

"""Invoices, offers, articles, recurring invoices and the letterhead."""

from decimal import Decimal
from typing import Literal

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile

from vieraugen.core import proposals
from vieraugen.core.context import Context
from vieraugen.desks.invoicing import (
    articles,
    invoices,
    listing,
    offers,
    price_list,
    recurring,
    wording,
)
from vieraugen.desks.invoicing.books import payments
from vieraugen.desks.invoicing.company import Company, Letterhead
from vieraugen.desks.invoicing.drafts import InvoiceDraft
from vieraugen.desks.invoicing.import_form import ImportForm
from vieraugen.desks.invoicing.issuing import card, filing, overviews, redraft
from vieraugen.desks.invoicing.issuing.letterhead import set_logo
from vieraugen.desks.invoicing.snapshot import CREDITS
from vieraugen.desks.invoicing.uploads import LARGEST_BYTES
from vieraugen.errors import BadInput, NotFound
from vieraugen.services import contacts, documents
from vieraugen.services.tables import Upload
from vieraugen.surfaces.web.cards import action_form
from vieraugen.surfaces.web.shell import Ctx, Page, Posted, redirect, render
from vieraugen.texts import Text, say

router = APIRouter()
PAGE = 50
_REDRAFTS = {"correct": redraft.correction, "credit": redraft.credit_note, "copy": redraft.repeat}


@router.get("/invoices")
def invoice_list(request: Request, ctx: Ctx, q: str = "", page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = listing.newest(db, ctx.today(), q, PAGE + 1, (page - 1) * PAGE)
        set_up = bool(Company.load(db).name)
    paging = {"page": page, "more": len(found) > PAGE}
    table = listing.as_table(found[:PAGE])
    return render(request, "invoices.html", table=table, q=q, set_up=set_up, **paging)


@router.get("/invoices/recurring")
def schedule_list(request: Request, ctx: Ctx) -> Response:
    with ctx.store.read() as db:
        found = recurring.listing(db)
    table = overviews.of_schedules(found)
    return render(request, "invoices_recurring.html", table=table, schedules=found)


@router.get("/invoices/logo")
def logo(request: Request, ctx: Ctx) -> Response:
    return _logo_page(request, ctx)


@router.post("/invoices/logo")
def upload_logo(request: Request, ctx: Ctx, posted: Posted) -> Response:
    file = posted.get("logo")
    try:
        if "remove" in posted:
            set_logo(ctx, None)
        elif isinstance(file, UploadFile) and file.filename:
            set_logo(ctx, Upload(file.filename, file.file.read(LARGEST_BYTES + 1)))
    except BadInput as error:
        return _logo_page(request, ctx, error.text)
    return redirect("/invoices/logo")


def _logo_page(request: Request, ctx: Context, problem: Text | None = None) -> Response:
    with ctx.store.read() as db:
        logo = Letterhead.load(db).logo
    return render(
        request, "invoices_logo.html", 422 if problem else 200, logo=logo, problem=problem
    )


@router.get("/invoices/{id:int}")
def invoice(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        first_id, issued = invoices.entry(db, id).first_id, invoices.snapshot(db, id)
        entry, first = listing.one(db, ctx.today(), id), listing.one(db, ctx.today(), first_id)
        chain = invoices.chain(db, first_id)
        instalments = [
            invoices.entry(db, earlier.id) for earlier in (issued.deducts if issued else ())
        ]
        final = invoices.deducted_by(db, id)
        paid = payments.newest(db, payments.payments.c.invoice_id == first_id)
        files = [(file, documents.name_of(db, file)) for file in invoices.files(db, id)]
    return render(
        request,
        "invoice.html",
        entry=entry,
        first=first,
        kind_name=wording.kind_name,
        blocks=card.preview(issued) if issued else [],
        related=[link for link in (*instalments, *chain, final) if link and link.id != id],
        paid=paid,
        files=files,
        changeable=entry.kind not in CREDITS and all(e.kind != "cancellation" for e in chain),
    )


@router.get("/invoices/{id:int}/mail")
def mail_invoice(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        issued, files = invoices.load(db, invoices.entry(db, id).id), invoices.files(db, id)
        address = contacts.load(db, issued.buyer.id).email
    if not files:
        raise NotFound("web.error_404")
    mail = filing.covering_mail(issued, address, files[0])
    return action_form(request, ctx, "mail.send", mail.model_dump(mode="json"))


@router.get("/invoices/{id:int}/{how}")
def from_invoice(
    request: Request, ctx: Ctx, id: int, how: Literal["correct", "credit", "copy", "recur"]
) -> Response:
    """Opens a form that is filled in from the invoice."""
    with ctx.store.read() as db:
        number = invoices.entry(db, id).number
        draft = _REDRAFTS.get(how, redraft.repeat)(db, number)
    action = "recurring.start" if how == "recur" else "invoice.issue"
    title = say(f"invoice.form.{how}", number=number)
    return action_form(request, ctx, action, draft.model_dump(mode="json"), title=title)


@router.get("/offers")
def offer_list(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = offers.listing(db, limit=PAGE + 1, offset=(page - 1) * PAGE)
    table = overviews.of_offers(found[:PAGE], ctx.today())
    return render(request, "offers.html", table=table, page=page, more=len(found) > PAGE)


@router.get("/offers/{id:int}")
def offer(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        snapshot = offers.load(db, id)
        found = offers.by_number(db, snapshot.number)
        billed = invoices.for_offer(db, found.number)
    shown = {"offer": found, "blocks": card.preview(snapshot), "kind_name": wording.kind_name}
    return render(request, "offer.html", 200, related=billed, **shown)


@router.post("/offers/{id:int}/invoice")
def invoice_offer(ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        draft = redraft.from_offer(db, offers.load(db, id).number)
    return redirect(f"/proposals/{proposals.propose(ctx, 'invoice.issue', draft).id}")


@router.get("/offers/{id:int}/instalment")
def instalment(request: Request, ctx: Ctx, id: int, percent: Decimal) -> Response:
    with ctx.store.read() as db:
        draft = redraft.instalment(db, offers.load(db, id).number, percent)
    return _form(request, ctx, "invoice.issue", draft)


@router.get("/articles")
def article_list(request: Request, ctx: Ctx) -> Response:
    with ctx.store.read() as db:
        table = overviews.of_articles(articles.listing(db))
    return render(request, "articles.html", table=table)


@router.get("/articles/import")
def article_import(request: Request) -> Response:
    return ImportForm(price_list.FIELDS).page(request, "import_list.html", kind="article")


@router.post("/articles/import")
def import_articles(request: Request, ctx: Ctx, posted: Posted) -> Response:
    form = ImportForm(price_list.FIELDS, posted)

    def run() -> price_list.ArticlesImported:
        reading, overwrite = (form.mapping, form.conventions), "overwrite" in posted
        return price_list.import_articles(ctx, form.file(), *reading, overwrite=overwrite)

    return form.page(request, "import_list.html", run, kind="article")


def _form(request: Request, ctx: Context, action: str, draft: InvoiceDraft) -> Response:
    return action_form(request, ctx, action, draft.model_dump(mode="json"))

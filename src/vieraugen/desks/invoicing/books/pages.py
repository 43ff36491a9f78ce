"""The bookkeeping pages."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import date, timedelta
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Annotated

from babel.dates import format_date
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import StreamingResponse

from vieraugen.core import approval, cards
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.invoicing.books import open_items, overview, payments, reminders, takeover
from vieraugen.desks.invoicing.books.actions import RecordPayment
from vieraugen.desks.invoicing.books.bank import importing, lines, spreadsheets
from vieraugen.desks.invoicing.books.exports import archive, datev, debtors
from vieraugen.desks.invoicing.contacts.pages import PAGE
from vieraugen.desks.invoicing.import_form import ImportForm
from vieraugen.errors import BadInput, Refused
from vieraugen.services import charts
from vieraugen.services.charts import Bar
from vieraugen.services.figures import parse_number
from vieraugen.store.database import Db
from vieraugen.surfaces.web.access import only_reads
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.shell import Ctx, Page, Posted, redirect, render
from vieraugen.texts import Text, money, say

router = APIRouter(prefix="/books")
Day = Annotated[date, Form()]


@router.get("")
def dashboard(request: Request, ctx: Ctx) -> Response:
    def bar(label: str, amount: Decimal) -> Bar:
        return Bar(label, amount, money(amount)(ctx.language))

    with ctx.store.read() as db:
        figures = overview.overview(db, ctx.today())
    months = [
        bar(format_date(month, "MMM", locale=ctx.language), amount)
        for month, amount in figures.revenue_by_month.items()
    ]
    ages = [
        bar(say(f"overview.age.{n}")(ctx.language), v) for n, v in enumerate(figures.owed_by_age)
    ]
    customers = [bar(*customer) for customer in figures.largest_customers]
    drawn = {
        "revenue": charts.columns(say("overview.revenue")(ctx.language), months),
        "ages": charts.rows(say("overview.ages")(ctx.language), ages),
        "customers": charts.rows(say("overview.customers")(ctx.language), customers),
    }
    return render(request, "books_dashboard.html", figures=figures, charts=drawn)


@router.get("/open")
def open_page(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    return _open_page(request, ctx, page)


@router.post("/open")
def remind(request: Request, ctx: Ctx) -> Response:
    return _open_page(request, ctx, 1, reminders.propose_due(ctx))


def _open_page(
    request: Request, ctx: Context, page: int, done: reminders.Reminded | None = None
) -> Response:
    with ctx.store.read() as db:
        found = open_items.listing(db, limit=PAGE + 1, offset=(page - 1) * PAGE)
        reminded = reminders.histories(db, [item.invoice_id for item in found])
    items = list(zip(found, reminded, strict=True))[:PAGE]
    more = len(found) > PAGE
    return render(request, "books_open.html", items=items, done=done, page=page, more=more)


@router.get("/payments")
def payments_page(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    with ctx.store.read() as db:
        found = payments.newest(db, limit=PAGE + 1, offset=(page - 1) * PAGE)
    table = payments.as_table(found[:PAGE])
    return render(request, "books_payments.html", table=table, page=page, more=len(found) > PAGE)


@router.get("/bank")
def bank(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    return _bank_page(request, ctx, ImportForm(spreadsheets.FIELDS), page)


@router.post("/bank")
def import_statement(request: Request, ctx: Ctx, posted: Posted) -> Response:
    form = ImportForm(spreadsheets.FIELDS, posted)
    try:
        done = importing.import_statement(ctx, form.file(), form.mapping, form.conventions)
    except BadInput as error:
        return _bank_page(request, ctx, form, problem=error.text)
    return _bank_page(request, ctx, form, done=done)


@router.post("/bank/approve")
def approve_ticked(ctx: Ctx, posted: Posted) -> Response:
    """Each tick names the revision that was shown. What is refused stays in the list."""
    with ctx.store.read() as db:
        waiting = {f"{card.id}:{card.revision}": card for card in _waiting(db)}
    for ticked in posted.getlist("seen"):
        if card := waiting.get(str(ticked)):
            with suppress(Refused):
                approval.approve(ctx, card.id, card.revision)
    return redirect("/books/bank")


def _waiting(db: Db) -> list[cards.Proposal]:
    proposed = reversed(cards.open_for(db, RecordPayment.name))
    return [c for c in proposed if c.payload["bank_line"]]


def _bank_page(
    request: Request,
    ctx: Context,
    form: ImportForm,
    page: int = 1,
    done: importing.StatementImported | None = None,
    problem: Text | None = None,
) -> Response:
    with ctx.store.read() as db:
        waiting = [
            (c, RecordPayment.payload.model_validate(c.payload)) for c in _waiting(db)[:PAGE]
        ]
        left = lines.newest(
            db, lines.UNASSIGNED, ~lines.WAITING, limit=PAGE + 1, offset=(page - 1) * PAGE
        )
    shown = {"form": form, "done": done, "problem": problem, "waiting": waiting, "page": page}
    status = 422 if problem else 200
    return render(
        request, "books_bank.html", status, left=left[:PAGE], more=len(left) > PAGE, **shown
    )


@router.get("/takeover")
def takeover_page(request: Request) -> Response:
    return ImportForm(takeover.FIELDS).page(request, "books_takeover.html")


@router.post("/takeover")
def take_over(request: Request, ctx: Ctx, posted: Posted) -> Response:
    form = ImportForm(takeover.FIELDS, posted)

    def run() -> takeover.TakenOver:
        rate = form.text("vat_rate").rstrip("% ")
        stated = {"status": form.text("assume") or None}
        assumed = parse(
            takeover.Assumed,
            stated | {"vat_rate": parse_number(rate, ctx.language) if rate else None},
        )
        reading = form.mapping, form.conventions, assumed
        return takeover.import_invoices(ctx, form.file(), *reading, trial="trial" in posted)

    return form.page(request, "books_takeover.html", run)


@router.get("/exports")
def exports(request: Request, ctx: Ctx) -> Response:
    last = ctx.today().replace(day=1) - timedelta(1)
    return render(request, "books_exports.html", first=last.replace(day=1), last=last, problem=None)


@router.post("/exports")
@only_reads
def export(request: Request, ctx: Ctx, posted: Posted, first: Day, last: Day) -> Response:
    try:
        if "archive" in posted:
            return _archive(ctx, first, last)
        made = (
            debtors.export(ctx)
            if "debtors" in posted
            else datev.export(ctx, first, last, with_payments="payments" in posted)
        )
    except (BadInput, Refused) as error:
        return render(
            request, "books_exports.html", 422, first=first, last=last, problem=error.text
        )
    return file_response(made.name, "application/octet-stream", made.content)


def _archive(ctx: Context, first: date, last: date) -> Response:
    """Through a temporary file, since a year of invoices need not fit into memory."""
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile(dir=ctx.settings.home))
        archive.export(ctx, first, last, file)
        stack.pop_all()
    headers = {"Content-Disposition": f'attachment; filename="{archive.file_name(first, last)}"'}
    return StreamingResponse(_chunks(file), media_type="application/zip", headers=headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(2**20):
            yield chunk

"""`/books`, `/payments`, `/reminders` and `/datev`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.books import open_items, payments, reminders
from vieraugen.desks.invoicing.books.balances import balances
from vieraugen.desks.invoicing.books.bank.lines import BankLine
from vieraugen.desks.invoicing.books.payments import Payment
from vieraugen.desks.invoicing.books.python import Books
from vieraugen.surfaces.api.arguments import Arguments, UploadedFigures
from vieraugen.surfaces.api.endpoints import Download, Endpoints
from vieraugen.surfaces.api.paging import Order, Page, Paging

endpoints = Endpoints()
_LONGEST_OVERDUE = Order(balances.c.due_date, balances.c.invoice_id, descending=False)
_PAYMENTS = Order(payments.payments.c.paid_on, payments.payments.c.id)


class OpenItemFilter(Paging):
    overdue: bool = False


@dataclass(frozen=True)
class OpenItemLine:
    """A negative `open` is the customer's credit."""

    invoice_id: int
    number: str
    contact_id: int
    customer: str
    issue_date: date
    due_date: date
    billed: Decimal
    open: Decimal
    days_overdue: int


@endpoints.get("/books/open")
def open_items_list(ctx: Context, given: OpenItemFilter) -> Page[OpenItemLine]:
    """List invoices that are not settled, the longest overdue first."""
    today, wanted = ctx.today(), [open_items.UNSETTLED]
    if given.overdue:
        wanted.append(open_items.overdue_on(today))
    with ctx.store.read() as db:
        found = _LONGEST_OVERDUE.page(db, given, lambda ids: open_items.listing(db, ids), *wanted)
    return found.each(
        lambda item: OpenItemLine(**vars(item), days_overdue=item.days_overdue(today))
    )


@dataclass(frozen=True)
class BooksOverview:
    """Revenue is net, and what is owed gross.

    Each of `largest_customers` is a name and its revenue.
    `owed_by_age` is what is not yet due, overdue by up to 30, 60 and 90 days, and older.
    """

    revenue_by_month: dict[date, Decimal]
    largest_customers: Sequence[Sequence[str | Decimal]]
    owed_by_age: list[Decimal]
    revenue_this_year: Decimal
    owed: Decimal
    overdue: Decimal


@endpoints.get("/books/overview")
def books_overview(ctx: Context, given: Arguments) -> BooksOverview:
    """Show revenue by month, the largest customers, and what is owed."""
    figures = Books(ctx).overview()
    return BooksOverview(**vars(figures), owed=figures.owed, overdue=figures.overdue)


@endpoints.get("/payments")
def payments_list(ctx: Context, given: Paging) -> Page[Payment]:
    """List booked payments, newest first."""
    with ctx.store.read() as db:
        return _PAYMENTS.page(db, given, lambda these: payments.newest(db, these))


@dataclass(frozen=True)
class StatementRead:
    """Counts of transfers: receipts that are `new` or `known`, and `outgoing` ones left aside."""

    new: int
    known: int
    outgoing: int
    proposals: tuple[int, ...]
    unmatched: tuple[BankLine, ...]
    notes: list[str]


@endpoints.post("/payments/import", "propose")
def payments_import(ctx: Context, given: UploadedFigures) -> StatementRead:
    """Read a bank statement (CAMT.053, CSV or Excel) and propose the payments that it shows."""
    done = Books(ctx).import_statement(given.file, given.columns, given.conventions)
    notes = [note(ctx.language) for note in done.notes]
    return StatementRead(done.new, done.known, done.outgoing, done.proposals, done.unmatched, notes)


@dataclass(frozen=True)
class RemindersProposed:
    proposals: tuple[int, ...]
    notes: list[str]


@endpoints.add("POST", "/reminders/propose", "propose", writes=True, for_models=True)
def reminders_propose(ctx: Context, given: Arguments) -> RemindersProposed:
    """Propose a reminder to each customer for whom one is due. Nothing is sent yet."""
    done = reminders.propose_due(ctx)
    return RemindersProposed(done.proposals, [note(ctx.language) for note in done.notes])


class DatevPeriod(Arguments):
    since: date
    until: date
    payments: bool = True
    """Leave them out if the adviser gets them from the bank."""


@endpoints.post("/datev/export", "view", writes=False)
def datev_export(ctx: Context, given: DatevPeriod) -> Download:
    """Download a period's invoices and payments as a DATEV Buchungsstapel."""
    batch = Books(ctx).datev(given.since, given.until, with_payments=given.payments)
    return Download(batch.name, "text/csv", batch.content)

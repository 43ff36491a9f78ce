"""`/invoices`, `/offers`, `/articles` and `/recurring`. Changes go through proposals."""

from dataclasses import dataclass
from datetime import date

from vieraugen.core.context import Context
from vieraugen.core.records import Line
from vieraugen.desks.invoicing import articles, invoices, listing, offers, recurring
from vieraugen.desks.invoicing.articles import Article
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.listing import Listed
from vieraugen.desks.invoicing.snapshot import Issued
from vieraugen.store.database import Db
from vieraugen.surfaces.api.arguments import Arguments
from vieraugen.surfaces.api.endpoints import Endpoints
from vieraugen.surfaces.api.paging import Condition, Order, Page, Paging
from vieraugen.surfaces.api.proposals import file_paths

endpoints = Endpoints()
_INVOICES = Order(invoices.invoices.c.issue_date, invoices.invoices.c.id)
_OFFERS = Order(offers.offers.c.id)


class InvoiceFilter(Paging):
    search: Line = ""
    """An invoice's number, or the start of a customer's name."""
    since: date | None = None
    until: date | None = None

    def conditions(self, db: Db) -> list[Condition]:
        wanted = [listing.matching(db, self.search)] if self.search else []
        if self.since:
            wanted.append(invoices.invoices.c.issue_date >= self.since)
        if self.until:
            wanted.append(invoices.invoices.c.issue_date <= self.until)
        return wanted


@endpoints.get("/invoices")
def invoices_list(ctx: Context, given: InvoiceFilter) -> Page[Listed]:
    """List issued invoices with what is still open of each, newest first."""
    with ctx.store.read() as db:
        return _INVOICES.page(
            db, given, lambda these: listing.select(db, ctx.today(), these), *given.conditions(db)
        )


class ByNumber(Arguments):
    number: Line


class IssuedWithFiles(Issued):
    """`files` are paths in this API. An invoice's first is the e-invoice."""

    files: list[str]


@endpoints.get("/invoices/{number:path}")
def invoices_show(ctx: Context, given: ByNumber) -> IssuedWithFiles:
    """Show everything that stands on an issued invoice."""
    with ctx.store.read() as db:
        id = invoices.by_number(db, given.number).id
        issued, stored = invoices.load(db, id), invoices.files(db, id)
    return IssuedWithFiles.model_construct(**dict(issued), files=file_paths(*stored))


@dataclass(frozen=True)
class OfferLine(offers.Offer):
    """`invoice` is the number of the invoice that settled the whole of it."""

    state: offers.State


@endpoints.get("/offers")
def offers_list(ctx: Context, given: Paging) -> Page[OfferLine]:
    """List offers, newest first."""
    with ctx.store.read() as db:
        found = _OFFERS.page(db, given, lambda these: offers.listing(db, these))
    return found.each(lambda offer: OfferLine(**vars(offer), state=offer.state_on(ctx.today())))


@endpoints.get("/offers/{number:path}")
def offers_show(ctx: Context, given: ByNumber) -> IssuedWithFiles:
    """Show everything that stands on an offer."""
    with ctx.store.read() as db:
        offer = offers.by_number(db, given.number)
        issued = offers.load(db, offer.id)
    files = file_paths(offer.document_id) if offer.document_id else []
    return IssuedWithFiles.model_construct(**dict(issued), files=files)


@endpoints.get("/articles")
def articles_list(ctx: Context, given: Paging) -> Page[Article]:
    """List what the firm sells, with its prices, by name."""
    by_name = Order(articles.articles.c.name_key, articles.articles.c.id, descending=False)
    with ctx.store.read() as db:
        return by_name.page(db, given, lambda these: articles.listing(db, these))


@dataclass(frozen=True)
class ScheduleLine(recurring.Schedule):
    """`next_day` is when the next proposal arrives, and null once the schedule has ended."""

    next_day: date | None = None


@endpoints.get("/recurring")
def recurring_list(ctx: Context, given: Paging) -> Page[ScheduleLine]:
    """List recurring invoices."""
    oldest = Order(recurring.schedules.c.id, descending=False)
    with ctx.store.read() as db:
        found = oldest.page(db, given, lambda these: recurring.listing(db, these))
    return found.each(lambda schedule: ScheduleLine(**vars(schedule), next_day=schedule.next_day))


@endpoints.get("/company")
def company_show(ctx: Context, given: Arguments) -> Company:
    """Show the firm's own details, as they stand on invoices."""
    with ctx.store.read() as db:
        return Company.load(db)

"""`/invoices/check` and `/bills`."""

from dataclasses import dataclass

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.receiving import bills, examine, filing
from vieraugen.desks.invoicing.receiving.lines import BillLine, line_of
from vieraugen.desks.invoicing.receiving.python import Bills
from vieraugen.desks.invoicing.receiving.reading import EInvoice, Heading
from vieraugen.surfaces.api.arguments import ById, Uploaded
from vieraugen.surfaces.api.endpoints import Endpoints
from vieraugen.surfaces.api.paging import Order, Page, Paging
from vieraugen.surfaces.findings import FindingLine, finding_lines

endpoints = Endpoints()
_NEWEST = Order(bills.bills.c.id)


@dataclass(frozen=True, kw_only=True)
class InvoiceVerdict(Heading):
    """`valid` says whether it meets EN 16931 and its own profile's rules."""

    file: str
    valid: bool
    profile: str | None
    findings: list[FindingLine]


@endpoints.post("/invoices/check", "view", writes=False)
def invoices_check(ctx: Context, given: Uploaded) -> InvoiceVerdict:
    """Check an e-invoice, XML or PDF, against the official rules. Nothing is stored."""
    verdict = examine.examine(given.file.name, given.file.content, ctx.settings.kosit_folder)
    return InvoiceVerdict(
        **vars(verdict.heading),
        file=verdict.file,
        valid=verdict.valid,
        profile=verdict.profile,
        findings=finding_lines(verdict.findings, ctx.language),
    )


@endpoints.get("/bills")
def bills_list(ctx: Context, given: Paging) -> Page[BillLine]:
    """List the invoices that others sent, with their findings, newest first."""
    with ctx.store.read() as db:
        found = _NEWEST.page(db, given, lambda these: bills.newest(db, these))
        return found.each(lambda bill: line_of(db, bill, ctx.language))


class FiledBill(BillLine):
    new: bool


@endpoints.post("/bills", "propose", status=201)
def bills_add(ctx: Context, given: Uploaded) -> FiledBill:
    """File an e-invoice, a plain PDF bill or a scan. One that needs a look becomes a proposal."""
    filed = filing.receive(ctx, given.file.name, given.file.content)
    with ctx.store.read() as db:
        line = line_of(db, filed.bill, ctx.language)
    return FiledBill.model_construct(**dict(line), new=filed.is_new)


class WholeBill(BillLine):
    """`invoice` is what the bill's XML says, and null for a plain PDF."""

    invoice: EInvoice | None


@endpoints.get("/bills/{id}")
def bills_show(ctx: Context, given: ById) -> WholeBill:
    """Show a received bill, with its lines if it is an e-invoice."""
    with ctx.store.read() as db:
        line = line_of(db, bills.load(db, given.id), ctx.language)
    return WholeBill.model_construct(**dict(line), invoice=Bills(ctx).read(given.id))

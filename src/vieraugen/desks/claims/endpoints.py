"""`/claims`. To open or change one, propose `claim.create` or `claim.update`."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, get_type_hints

from pydantic import create_model

from vieraugen.core.context import Context
from vieraugen.core.records import Line
from vieraugen.desks.claims import history, indicators, listing, records, views
from vieraugen.desks.claims.drafts import Attached
from vieraugen.desks.claims.imports import importing
from vieraugen.desks.claims.imports.files import open_table
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.desks.claims.reports import saved
from vieraugen.surfaces.api.arguments import Arguments, UploadedFigures
from vieraugen.surfaces.api.endpoints import Endpoints
from vieraugen.surfaces.api.paging import Condition, Order, Page, Paging
from vieraugen.surfaces.api.proposals import file_paths
from vieraugen.surfaces.findings import FindingLine, finding_lines

endpoints = Endpoints()
_NEWEST = Order(*claims.c["received_at", "received_time", "id"])
_REPORTS = Order(saved.reports.c.id)

# What `views.as_json` gives: the time of receipt is joined to its date.
_FIELDS: dict[str, Any] = get_type_hints(Claim) | {"received_at": str | None}
del _FIELDS["received_time"]
ClaimLine: Any = create_model("ClaimLine", **_FIELDS)
WholeClaim = create_model(
    "WholeClaim", __base__=ClaimLine, indicators=list[FindingLine], documents=list[Attached]
)


class ClaimFilter(Paging):
    search: Line = ""
    """A claim's number, policy, plate or VIN, or words in its name or text."""
    status: Line = ""
    """One status, or `open`."""
    assignee: Line = ""
    since: date | None = None
    until: date | None = None


@endpoints.get("/claims", result=Page[ClaimLine])
def claims_list(ctx: Context, given: ClaimFilter) -> Page[dict[str, Any]]:
    """List or search claims, newest received first."""
    selection = listing.Selection(**given.model_dump(exclude=set(Paging.model_fields)))

    def load(these: Condition) -> list[dict[str, Any]]:
        rows = db.execute(records.WHOLE.where(these).order_by(*records.NEWEST_FIRST))
        return [views.as_json(Claim(*row)) for row in rows]

    with ctx.store.read() as db:
        return _NEWEST.page(db, given, load, *selection.conditions(db))


class ByReference(Arguments):
    claim: Line
    """A claim number, or `#12` for the claim with the id 12."""


@endpoints.get("/claims/{claim:path}", result=WholeClaim)
def claims_show(ctx: Context, given: ByReference) -> dict[str, Any]:
    """Show one claim, with its indicators and the ids of its files."""
    with ctx.store.read() as db:
        claim = records.find(db, given.claim)
        found = finding_lines(indicators.of(db, claim), ctx.language)
        attached = history.documents_of(db, claim.id)
    return views.as_json(claim) | {"indicators": found, "documents": attached}


class ClaimFile(UploadedFigures):
    sheet: Line | None = None
    dry_run: bool = False
    """Only say what would happen."""


@dataclass(frozen=True)
class ClaimsImported:
    """Every row is added, updated or unchanged. A conflict is one field of one claim."""

    source: str
    rows: int
    mapping: dict[str, str]
    kept_columns: list[str]
    added: int
    updated: int
    unchanged: int
    conflicts: int
    notes: list[str]


@endpoints.post("/claims/import", "approve")
def claims_import(ctx: Context, given: ClaimFile) -> ClaimsImported:
    """Import a CSV or Excel file, all or nothing. Known claim numbers are updated."""
    table = open_table(given.file, given.columns, given.conventions, given.sheet)
    summary = (importing.preview if given.dry_run else importing.run)(ctx, table)
    notes = [note(ctx.language) for note in summary.notes]
    fields: dict[str, Any] = {**vars(summary), "notes": notes}
    return ClaimsImported(**fields)


@dataclass(frozen=True)
class ReportLine:
    """`files` are paths in this API: the report as HTML, PDF and Excel."""

    id: int
    created_at: datetime
    claims: int
    selection: str
    files: list[str]


def _report_line(ctx: Context, report: saved.Report) -> ReportLine:
    files = file_paths(report.html, report.pdf, report.xlsx)
    selection = report.selection(ctx.language)
    return ReportLine(report.id, report.created_at, report.claims, selection, files)


@endpoints.get("/claims/reports")
def claims_reports(ctx: Context, given: Paging) -> Page[ReportLine]:
    """List saved reports on claims, newest first."""
    with ctx.store.read() as db:
        found = _REPORTS.page(db, given, lambda these: saved.where(db, these, None, 0))
    return found.each(lambda report: _report_line(ctx, report))


class ReportOrder(Arguments):
    status: Line = ""
    """One status, or `open`."""
    per: Line | None = None
    """A field or column to break down by."""


@endpoints.post("/claims/reports", "view", status=201)
def claims_report(ctx: Context, given: ReportOrder) -> ReportLine:
    """Make a report on claims as HTML, PDF and Excel."""
    with ctx.store.read() as db:
        query = saved.for_status(db, given.status, given.per)
    return _report_line(ctx, saved.make(ctx, query))

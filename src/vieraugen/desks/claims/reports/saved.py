"""Making a report and keeping it. A report changes nothing, so it needs no approval."""

from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core import audit
from vieraugen.core.actors import users
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.claims import export, listing
from vieraugen.desks.claims.reports import formats
from vieraugen.desks.claims.reports.content import Scope, compose
from vieraugen.errors import NotFound, Refused
from vieraugen.services import documents
from vieraugen.services.query import Query
from vieraugen.services.tables.writing import XLSX, workbook
from vieraugen.store.columns import Moment, has_id, id_column, metadata
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, say

# Writing more takes minutes, which nobody should wait for in a chat. `claims export` has no limit.
MOST_EXCEL_ROWS = 20_000

reports = sa.Table(
    "claim_reports",
    metadata,
    id_column(),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("user_id", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("query", sa.JSON, nullable=False),
    sa.Column("selection", sa.JSON, nullable=False),
    sa.Column("claims", sa.Integer, nullable=False),
    sa.Column("html", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("pdf", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("xlsx", sa.ForeignKey("documents.id"), nullable=False),
)


@dataclass(frozen=True)
class Report:
    """`html`, `pdf` and `xlsx` are stored documents."""

    id: int
    created_at: datetime
    by: str
    selection: Text
    claims: int
    html: int
    pdf: int
    xlsx: int

    @property
    def link(self) -> str:
        return f"/claims/reports/{self.id}"

    def files(self, ctx: Context) -> list[str]:
        """Writes copies into the home's `exports` folder."""
        return [str(documents.export(ctx, file)) for file in (self.html, self.pdf, self.xlsx)]


def make(ctx: Context, query: Query) -> Report:
    with ctx.store.read() as db:
        scope = Scope(ctx, db, query)
        content = compose(ctx, scope)
        if not content.count:
            raise Refused("report.nothing", selection=content.notes[0])
        cut = say("report.excel_cut", limit=Decimal(MOST_EXCEL_ROWS))
        noted = replace(content, notes=content.notes + [cut] * (content.count > MOST_EXCEL_ROWS))
        sheet = export.worksheet(db, scope.claims(MOST_EXCEL_ROWS))
        files = {"xlsx": (XLSX, formats.excel(noted, sheet, ctx.language))}
    files["html"] = "text/html", formats.html(content, ctx.language)
    files["pdf"] = "application/pdf", formats.pdf(content, ctx.language)
    stem = f"{content.title(ctx.language)} {ctx.today()}".replace(" ", "-")
    with ctx.store.write() as db:
        stored = {
            end: documents.add(ctx, db, f"{stem}.{end}", *file) for end, file in files.items()
        }
        asked = query.model_dump(mode="json", exclude_defaults=True)
        report_id = insert(
            db,
            reports,
            created_at=ctx.now(),
            user_id=ctx.actor.id,
            query=asked,
            selection=vars(content.notes[0]),
            claims=content.count,
            **stored,
        )
        audit.record(ctx, db, "report.saved", f"claim_report {report_id}", query=asked, **stored)
        return load(db, report_id)


def make_workbook(ctx: Context, query: Query) -> tuple[int, int]:
    """The selected claims alone. Returns the stored document, and how many it holds."""
    with ctx.store.read() as db:
        scope = Scope(ctx, db, query)
        count = scope.ask(show="count").matched
        if count > MOST_EXCEL_ROWS:
            raise Refused("report.excel_too_many", limit=Decimal(MOST_EXCEL_ROWS))
        content = workbook([export.worksheet(db, scope.claims(count))], ctx.language)
    with ctx.store.write() as db:
        return documents.add(ctx, db, f"claims-{ctx.today()}.xlsx", XLSX, content), count


def load(db: Db, report_id: int) -> Report:
    found = where(db, has_id(reports, report_id), 1, 0)
    if not found:
        raise NotFound("report.unknown", id=report_id)
    return found[0]


def newest(db: Db, limit: int | None = None, offset: int = 0) -> list[Report]:
    return where(db, sa.true(), limit, offset)


def where(db: Db, wanted: sa.ColumnElement[bool], limit: int | None, offset: int) -> list[Report]:
    query = sa.select(reports, users.c.name).join(users).where(wanted).order_by(reports.c.id.desc())
    return [
        Report(r.id, r.created_at, r.name, Text(**r.selection), r.claims, r.html, r.pdf, r.xlsx)
        for r in db.execute(query.limit(limit).offset(offset))
    ]


def for_status(db: Db, status: str, per: str | None) -> Query:
    """The query behind the report form and command. `status` is one status, or `open`."""
    statuses = listing.statuses_meant(db, status)
    filters = [{"field": "status", "test": "is", "values": statuses}] if status else []
    return parse(Query, {"show": "sum", "per": per or None, "filters": filters})

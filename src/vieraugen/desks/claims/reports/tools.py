"""The tools of `report_agent`, and the general agent's summary. None calls the model."""

import asyncio
from abc import abstractmethod

from vieraugen.core.blocks import Block, Paragraph, Table
from vieraugen.core.context import Context
from vieraugen.core.desk import GENERAL_AGENT
from vieraugen.core.tools import FunctionTool, Outcome, Tool
from vieraugen.core.turn import Turn
from vieraugen.desks.claims.dataset import claims_dataset, claims_query
from vieraugen.desks.claims.reports import saved
from vieraugen.services import documents
from vieraugen.services.query import Query, present, run
from vieraugen.store.database import Db
from vieraugen.texts import say

_REPORTS_LISTED = 20


class _FromQuery(Tool):
    """Works on the claims that `claims_data_agent` has just selected."""

    requests = ()  # the supervisor learns these tools from `PLANS`, after the query

    async def use(self, turn: Turn) -> Outcome:
        asked = [use.arguments for use in turn.earlier if use.name == claims_query.name]
        arguments = asked[-1] if asked else (await claims_query.use(turn)).arguments
        blocks = await asyncio.to_thread(self.write, turn.ctx, Query.model_validate(arguments))
        return Outcome(blocks, arguments)

    @abstractmethod
    def write(self, ctx: Context, query: Query) -> list[Block]: ...


class WriteReport(_FromQuery):
    name = "fs_write_report_html"
    cue = "report"
    agent = "report_agent"
    description = "Make a report on claims, with charts, as HTML or PDF."
    general = True

    def write(self, ctx: Context, query: Query) -> list[Block]:
        report = saved.make(ctx, query)
        return [
            Paragraph(say("report.saved", id=report.id, count=report.claims), link=report.link),
            Paragraph(say("report.copies", files="\n".join(report.files(ctx))), "quiet"),
        ]


class ExportToExcel(_FromQuery):
    name = "excel_export"
    cue = "excel"
    agent = GENERAL_AGENT
    description = "Export claims to an Excel file."

    def write(self, ctx: Context, query: Query) -> list[Block]:
        document, count = saved.make_workbook(ctx, query)
        return [
            Paragraph(say("report.exported", count=count), link=f"/files/{document}"),
            Paragraph(say("report.copies", files=documents.export(ctx, document)), "quiet"),
        ]


def reporting_list_reports(ctx: Context, db: Db) -> Block:
    """List the reports that were saved earlier."""
    found = saved.newest(db, _REPORTS_LISTED)
    if not found:
        return Paragraph(say("report.none"), link="/claims/reports")
    head = ("report.name", "report.made_at", "report.selection", "nav.claims")
    rows = ((say("report.numbered", id=r.id), r.created_at, r.selection, r.claims) for r in found)
    return Table.of(map(say, head), rows, [3], (report.link for report in found))


def cap_claims_list_summary(ctx: Context, db: Db) -> list[Block]:
    """General overview of all claims, with no filter or figure asked for."""
    dataset, query = claims_dataset(ctx, db), Query(show="sum", per="status")
    return present(dataset, query, run(db, dataset, query))


TOOLS = [
    WriteReport(),
    ExportToExcel(),
    FunctionTool(
        reporting_list_reports, GENERAL_AGENT, {"Welche Berichte gibt es schon?": {}}, general=True
    ),
    FunctionTool(
        cap_claims_list_summary,
        GENERAL_AGENT,
        {"Wie ist die Lage im Schadenbestand?": {}},
        general=True,
    ),
]
PLANS = {
    "Mach mir einen Bericht über die Schäden im März": [claims_query.name, WriteReport.name],
    "Create a PDF report of rejected claims": [claims_query.name, WriteReport.name],
    "Auswertung Schäden Juni": [claims_query.name, WriteReport.name],
    "Exportiere die Hagelschäden nach Excel": [claims_query.name, ExportToExcel.name],
}

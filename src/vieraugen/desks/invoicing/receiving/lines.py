"""Received bills as JSON, the same from commands, the HTTP API and the MCP server."""

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.receiving.bills import Bill, Figures, Status
from vieraugen.desks.invoicing.receiving.flags import flags
from vieraugen.store.database import Db
from vieraugen.surfaces.findings import FindingLine, finding_lines
from vieraugen.texts import Language


class BillLine(Figures):
    """`file` is the name of the stored file `document_id`. A plain PDF has no `profile`."""

    id: int
    file: str
    document_id: int
    status: Status
    profile: str | None
    valid: bool
    proposal: int | None
    findings: list[FindingLine]


def findings_of(db: Db, bill: Bill) -> list[Finding]:
    return [*flags(db, bill.id, bill.figures), *bill.findings]


def line_of(db: Db, bill: Bill, language: Language) -> BillLine:
    return BillLine.model_construct(
        **dict(bill.figures),
        id=bill.id,
        file=bill.file,
        document_id=bill.document_id,
        status=bill.status,
        profile=bill.profile,
        valid=bill.valid,
        proposal=bill.proposal_id,
        findings=finding_lines(findings_of(db, bill), language),
    )

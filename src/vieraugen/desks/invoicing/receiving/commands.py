"""`vieraugen invoice check` and `vieraugen bills`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.errors import BadInput
from vieraugen.surfaces.cli.shell import Json, Limit, emit, language, opened, show, tell
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.core.findings import Finding
    from vieraugen.desks.invoicing.receiving.bills import Bill
    from vieraugen.desks.invoicing.receiving.examine import Verdict
    from vieraugen.desks.invoicing.receiving.lines import BillLine

bills = typer.Typer(help="Invoices that others send you.", no_args_is_help=True)
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or folders of them.")]
Kosit = Annotated[
    Path | None,
    typer.Option(
        envvar="VIERAUGEN_KOSIT_FOLDER",
        exists=True,
        file_okay=False,
        help="A folder with KoSIT's stylesheets, which then judge XRechnung files.",
    ),
]


def check(files: Files, kosit: Kosit = None, as_json: Json = False) -> None:
    """Check e-invoices against the official rules. Needs no set-up, and stores nothing."""
    from vieraugen.desks.invoicing.receiving.batch import examine_files
    from vieraugen.services.extract import files_in
    from vieraugen.surfaces.findings import finding_lines

    count = invalid = 0
    for verdict in examine_files(files_in(files, (".xml", ".pdf")), kosit):
        count, invalid = count + 1, invalid + (not verdict.valid)
        if as_json:
            line = {"file": verdict.file, "valid": verdict.valid, **vars(verdict.heading)}
            findings = finding_lines(verdict.findings, language())
            emit(line | {"profile": verdict.profile, "findings": findings})
        else:
            _tell_verdict(verdict)
    if count > 1 and not as_json:
        tell(say("bill.checked", count=count, valid=count - invalid, invalid=invalid))
    if invalid:
        raise typer.Exit(1)


@bills.command()
def add(files: Files, as_json: Json = False) -> None:
    """File e-invoices, plain PDF bills or scans. Those that need a look become proposals."""
    from vieraugen.desks.invoicing.receiving.filing import receive
    from vieraugen.services.extract import files_in, read_file
    from vieraugen.services.extract.files import PICTURE_SUFFIXES

    refused = False
    with opened() as ctx:
        for path in files_in(files, (".xml", ".pdf", *PICTURE_SUFFIXES)):
            try:
                filed = receive(ctx, path.name, read_file(path))
            except BadInput as error:
                refused = True
                tell(say("bill.not_filed", file=path, cause=error.text), err=True)
                continue
            bill = filed.bill
            if as_json:
                emit(dict(_line(ctx, bill)) | {"new": filed.is_new})
                continue
            key = f"bill.filed_{bill.status}" if filed.is_new else "bill.filed_before"
            tell(say(key, file=path, id=bill.id, title=bill.title, proposal=bill.proposal_id))
            _tell_findings(_findings(ctx, bill))
    if refused:
        raise typer.Exit(1)


@bills.command("list")
def list_(limit: Limit = None, as_json: Json = False) -> None:
    """List received bills, newest first."""
    from vieraugen.core.blocks import Table
    from vieraugen.core.records import field_label
    from vieraugen.desks.invoicing.receiving.python import Bills

    with opened() as ctx:
        found = Bills(ctx).list(limit)
        if as_json:
            for bill in found:
                emit(_line(ctx, bill))
            return
    head = map(field_label, ("supplier", "number", "issue_date", "total_gross", "status"))
    rows = (
        (b.id, f.supplier or b.file, f.number, f.issue_date, total, say(f"bill.{b.status}_badge"))
        for b in found
        for f, total in [(b.figures, b.figures.in_currency(b.figures.total_gross))]
    )
    if found:
        show(Table.of([say("cli.column.id"), *head], rows, numeric=(0, 4)))
    else:
        tell(say("bill.none_cli"))


@bills.command("show")
def show_(id: int, as_json: Json = False) -> None:
    """Show a received bill readably, with its findings."""
    from vieraugen.desks.invoicing.receiving.action import facts_of
    from vieraugen.desks.invoicing.receiving.python import Bills
    from vieraugen.desks.invoicing.receiving.view import view_of

    with opened() as ctx:
        bill, invoice = Bills(ctx).get(id), Bills(ctx).read(id)
        if as_json:
            emit(dict(_line(ctx, bill)) | {"invoice": invoice})
        else:
            show(*(view_of(invoice).blocks if invoice else [facts_of(bill.figures)]))
            _tell_findings(_findings(ctx, bill))


def _findings(ctx: "Context", bill: "Bill") -> list["Finding"]:
    from vieraugen.desks.invoicing.receiving.lines import findings_of

    with ctx.store.read() as db:
        return findings_of(db, bill)


def _line(ctx: "Context", bill: "Bill") -> "BillLine":
    from vieraugen.desks.invoicing.receiving.lines import line_of

    with ctx.store.read() as db:
        return line_of(db, bill, ctx.language)


def _tell_verdict(verdict: "Verdict") -> None:
    from vieraugen.texts import join, money

    heading = verdict.heading
    total = None if heading.total_gross is None else money(heading.total_gross, heading.currency)
    profile = verdict.profile and say(f"profile.{verdict.profile}")
    result = say("bill.valid" if verdict.valid else "bill.invalid")
    facts = (result, profile, heading.number, heading.issue_date, total)
    tell(join([verdict.file, join(filter(None, facts))], ": "))
    _tell_findings(verdict.findings)


def _tell_findings(findings: Iterable["Finding"]) -> None:
    for finding in findings:
        severity = say(f"bill.{finding.severity}")(language())
        tell(f"  {severity} {finding.rule}: {finding.text(language())}")

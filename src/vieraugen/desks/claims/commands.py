"""`vieraugen claims …`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.desks.claims.triage.commands import mail
from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.options import ANY_FIELD, DateOrder, DecimalMark, Map, Sheet
from vieraugen.surfaces.cli.preferences import add_set_command
from vieraugen.surfaces.cli.proposals import propose
from vieraugen.surfaces.cli.shell import Json, Limit
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.services.tables import Table

app = typer.Typer()
claims = typer.Typer(help="Import, find and change claims.", no_args_is_help=True)
app.add_typer(claims, name="claims")
app.add_typer(mail, name="mail")

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would happen.")]
Search = Annotated[str, typer.Option(help="Words in number, name, policy, plate or text.")]
Status = Annotated[str, typer.Option(help="One status, or 'open'.")]
Reference = Annotated[str, typer.Argument(help="A claim number, or #ID.")]


@claims.command("import")
def import_(
    file: Path,
    maps: Map = None,
    decimal: DecimalMark = None,
    dates: DateOrder = None,
    sheet: Sheet = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Import a CSV or Excel file, all or nothing. Known claim numbers are updated."""
    from vieraugen.desks.claims.imports.files import open_table
    from vieraugen.services.tables import Conventions, parse_map

    with shell.opened() as ctx:
        table = open_table(file, parse_map(maps or ()), Conventions(decimal, dates), sheet)
        _import(ctx, table, dry_run, as_json)


@claims.command()
def refresh(
    url: Annotated[str | None, typer.Argument(help="Default: the one in the settings.")] = None,
    maps: Map = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Import from an OData v4 entity set, such as an SAP CAP service's."""
    from vieraugen.desks.claims.imports import odata
    from vieraugen.services.tables import parse_map

    with shell.opened() as ctx, odata.fetched(ctx, url, parse_map(maps or ())) as table:
        _import(ctx, table, dry_run, as_json)


def _import(ctx: "Context", table: "Table", dry_run: bool, as_json: bool) -> None:
    from vieraugen.desks.claims.imports import importing

    with shell.progress(say("claims.import.running", source=table.sheet.file), 1) as moved:
        summary = (importing.preview if dry_run else importing.run)(ctx, table, moved)
    if as_json:
        shell.emit(vars(summary) | {"notes": [note(ctx.language) for note in summary.notes]})
        return
    shell.tell(summary.headline("claims.import.would" if dry_run else "claims.import.done"))
    mapping = ", ".join(f"{field}={column}" for field, column in summary.mapping.items())
    shell.tell(say("claims.import.mapped", mapping=mapping, kept=len(summary.kept_columns)))
    for note in summary.notes:
        shell.tell(note)


@claims.command("list")
def list_(
    search: Search = "",
    status: Status = "",
    assignee: str = "",
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """List claims, newest received first."""
    from vieraugen.core.records import parse
    from vieraugen.desks.claims import listing, views

    selection = parse(listing.Selection, {"search": search, "status": status, "assignee": assignee})
    with shell.opened() as ctx, ctx.store.read() as db:
        found = listing.select(db, selection, limit)
        if as_json:
            for claim in found:
                shell.emit(views.as_json(claim))
        else:
            shell.show(*views.overview(db, list(found)))


@claims.command()
def show(claim: Reference, as_json: Json = False) -> None:
    """Show one claim, with its indicators."""
    from vieraugen.core.blocks import Paragraph
    from vieraugen.desks.claims import indicators, records, views

    with shell.opened() as ctx, ctx.store.read() as db:
        found = records.find(db, claim)
        findings = indicators.of(db, found)
        if as_json:
            named = [{"rule": f.rule, "message": f.text(ctx.language)} for f in findings]
            shell.emit(views.as_json(found) | {"indicators": named})
        else:
            reasons = (Paragraph(finding.text) for finding in findings)
            shell.show(views.facts(found), views.extra_facts(db, found), *reasons)


@claims.command(context_settings=ANY_FIELD)
def create(context: typer.Context, as_json: Json = False) -> None:
    """Propose a new claim: --claimant-name NAME --estimated-cost 1200.50 …"""
    with shell.opened() as ctx:
        propose(ctx, "claim.create", shell.pairs(context.args), as_json)


@claims.command(context_settings=ANY_FIELD)
def update(
    context: typer.Context,
    claim: Reference,
    clear: Annotated[list[str] | None, typer.Option(help="A field to empty.")] = None,
    as_json: Json = False,
) -> None:
    """Propose a change: --status Freigegeben --reserve 900 …"""
    draft = {**shell.pairs(context.args), "claim": claim, "clear": clear or []}
    with shell.opened() as ctx:
        propose(ctx, "claim.update", draft, as_json)


@claims.command()
def conflicts(as_json: Json = False) -> None:
    """List fields that both a person and an import have changed."""
    from vieraugen.desks.claims import history, views

    with shell.opened() as ctx, ctx.store.read() as db:
        found = history.open_conflicts(db)
    if as_json:
        shell.emit_all(found)
    else:
        shell.show(*views.conflicts(found))


@claims.command()
def export(file: Path, search: Search = "", status: Status = "", assignee: str = "") -> None:
    """Write claims to an Excel file."""
    from vieraugen.core.records import parse
    from vieraugen.desks.claims import listing
    from vieraugen.desks.claims.export import worksheet
    from vieraugen.services.tables.writing import workbook

    selection = parse(listing.Selection, {"search": search, "status": status, "assignee": assignee})
    with shell.opened() as ctx, ctx.store.read() as db:
        file.write_bytes(workbook([worksheet(db, listing.select(db, selection))], ctx.language))
    shell.tell(str(file))


@claims.command()
def report(
    status: Status = "",
    per: Annotated[str | None, typer.Option(help="A field or column to break down by.")] = None,
    as_json: Json = False,
) -> None:
    """Make a report as HTML, PDF and Excel, and print the files' paths."""
    from vieraugen.desks.claims.reports import saved

    with shell.opened() as ctx:
        with ctx.store.read() as db:
            query = saved.for_status(db, status, per)
        made = saved.make(ctx, query)
        if as_json:
            shell.emit({"id": made.id, "claims": made.claims, "files": made.files(ctx)})
        else:
            shell.tell("\n".join(made.files(ctx)))


@claims.command()
def reports(limit: Limit = None, as_json: Json = False) -> None:
    """List saved reports, newest first, and write their files into the exports folder."""
    from vieraugen.desks.claims.reports import saved

    with shell.opened() as ctx:
        with ctx.store.read() as db:
            found = saved.newest(db, limit)
        for made in found:
            selection, files = made.selection(ctx.language), made.files(ctx)
            if as_json:
                line = {"id": made.id, "created_at": made.created_at, "claims": made.claims}
                shell.emit(line | {"selection": selection, "files": files})
            else:
                shell.tell(f"{made.id}  {made.created_at:%Y-%m-%d}  {selection}  {files[0]}")
        if not found and not as_json:
            shell.tell(say("report.none"))


service = typer.Typer(help="The OData service that `claims refresh` reads.", no_args_is_help=True)
add_set_command(service, "claims_service")
claims.add_typer(service, name="service")

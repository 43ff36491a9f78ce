"""`vieraugen assets …`"""

from pathlib import Path
from typing import Annotated

import typer

from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.options import Map, Sheet
from vieraugen.surfaces.cli.shell import Json, Limit
from vieraugen.texts import join, say

assets = typer.Typer(help="The firm's systems, which exercises are about.", no_args_is_help=True)


@assets.command("import")
def import_(
    file: Path,
    maps: Map = None,
    sheet: Sheet = None,
    replace: Annotated[bool, typer.Option("--replace", help="Remove all other assets.")] = False,
    as_json: Json = False,
) -> None:
    """Import a CSV or Excel file, all or nothing. Known assets are updated."""
    from vieraugen.desks.exercises.inventory.changes import import_assets
    from vieraugen.services.tables import parse_map

    with shell.opened() as ctx:
        reading = import_assets(ctx, file, parse_map(maps or ()), sheet, replace)
    shell.tell_notes(reading.notes)
    if as_json:
        shell.emit_all(reading.assets)
    else:
        shell.tell(say("inventory.imported", count=len(reading.assets)))


@assets.command("list")
def list_(limit: Limit = None, as_json: Json = False) -> None:
    """List the assets."""
    from vieraugen.core.blocks import Table
    from vieraugen.core.records import field_label
    from vieraugen.desks.exercises.estate import load_assets

    with shell.opened() as ctx, ctx.store.read() as db:
        listed = load_assets(db)[:limit]
    if as_json:
        shell.emit_all(listed)
        return
    rows = (
        (a.label, say(f"choice.{a.kind}"), say(f"choice.{a.criticality}"), join(a.depends_on))
        for a in listed
    )
    head = (say("inventory.asset"), *map(field_label, ("kind", "criticality", "depends_on")))
    shell.show(Table.of(head, rows))

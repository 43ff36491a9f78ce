"""Backing up, restoring, and moving to PostgreSQL."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.surfaces.cli.shell import Json, emit, opened, progress, tell
from vieraugen.texts import join, say

if TYPE_CHECKING:
    from vieraugen.store.backup.archive import Manifest

app = typer.Typer()


@app.command()
def backup(file: Path, as_json: Json = False) -> None:
    """Write everything, documents too, to one file. The server may be running."""
    from vieraugen.services.backup.taking import back_up

    with opened() as ctx, progress(say("backup.writing")) as advance:
        manifest = back_up(ctx, file, advance)
    _report(manifest, "backup.written", as_json, file=file)


@app.command()
def restore(
    file: Path,
    check: Annotated[bool, typer.Option("--check", help="Only check the file.")] = False,
    as_json: Json = False,
) -> None:
    """Fill an empty home from a backup of either database."""
    from vieraugen.services.backup import restoring
    from vieraugen.store.backup.archive import Archive

    with progress(say("backup.checking")):
        archive = Archive(file)
    if check:
        _report(archive.manifest, "backup.whole", as_json, file=file)
        return
    with opened() as ctx, progress(say("backup.restoring")) as advance:
        in_doubt = restoring.restore(ctx, archive, advance)
    _report(archive.manifest, "backup.restored", as_json, home=ctx.settings.home, unknown=in_doubt)
    if in_doubt:
        tell(say("backup.in_doubt", ids=join(in_doubt)), err=as_json)


@app.command()
def move(
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://user@host/name")],
    as_json: Json = False,
) -> None:
    """Move this home from SQLite to PostgreSQL. Stop the server first."""
    from vieraugen.services.backup import moving

    with opened() as source:
        moving.require_movable(source, url)
        with opened(database_url=url, token="") as target, progress(say("move.moving")) as advance:
            manifest = moving.move(source, target, advance)
    old = moving.set_aside(source.store.file)
    _report(manifest, "move.moved", as_json, database=str(target.store.url), old=old)


def _report(manifest: "Manifest", message: str, as_json: bool, **more: object) -> None:
    label = manifest.label
    facts = {"taken_at": label.taken_at, "tables": len(manifest.tables), "rows": manifest.rows}
    if as_json:
        emit({**more, **facts, "audit_ok": label.audit_intact})
    else:
        tell(say(message, **facts, **more))
    if not label.audit_intact:
        tell(say("backup.audit_was_broken"), err=True)

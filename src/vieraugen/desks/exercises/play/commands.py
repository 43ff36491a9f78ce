"""`vieraugen exercise release`, `export` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.desks.exercises.exports import Format
from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.proposals import propose
from vieraugen.surfaces.cli.shell import Json

if TYPE_CHECKING:
    from vieraugen.services.documents import File

playing = typer.Typer()
Output = Annotated[Path, typer.Option("--output", "-o", help="A file, or a folder that exists.")]


@playing.command()
def release(id: int, as_json: Json = False) -> None:
    """Propose to release an exercise for play."""
    with shell.opened() as ctx:
        propose(ctx, "exercise.release", {"exercise_id": id}, as_json)


@playing.command()
def export(
    id: int, format: Format = "msel", output: Output = Path(), as_json: Json = False
) -> None:
    """Write an exercise's MSEL, handbook, guide, JSON, ATT&CK files or critic's log."""
    from vieraugen.desks.exercises.exports import files

    with shell.opened() as ctx:
        _write(files.export(ctx, id, format), output, as_json)


@playing.command()
def report(play: int, output: Output = Path(), as_json: Json = False) -> None:
    """Write the after-action report of a play as PDF."""
    from vieraugen.desks.exercises.play.report import report_file

    with shell.opened() as ctx:
        _write(report_file(ctx, play), output, as_json)


def _write(file: "File", output: Path, as_json: bool) -> None:
    path = output / file.name if output.is_dir() else output
    path.write_bytes(file.content)
    if as_json:
        shell.emit({"file": path})
    else:
        shell.tell(str(path))

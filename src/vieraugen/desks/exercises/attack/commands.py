"""`vieraugen attack …`"""

from pathlib import Path
from typing import Annotated

import typer

from vieraugen.desks.exercises.phases import Phase
from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.shell import Json
from vieraugen.texts import say

attack = typer.Typer(help="Search and import MITRE ATT&CK.", no_args_is_help=True)


@attack.command("import")
def import_(
    file: Annotated[Path | None, typer.Argument(help="Without one, it is downloaded.")] = None,
    as_json: Json = False,
) -> None:
    """Import MITRE's STIX bundle: all descriptions, and techniques newer than ours."""
    from vieraugen.desks.exercises.attack import bundle
    from vieraugen.services.search.meaning import catch_up_later

    with shell.opened() as ctx:
        found = bundle.import_file(ctx, file) if file else bundle.import_address(ctx)
        catch_up_later(ctx)
    retired = sum(technique.retired for technique in found)
    counts = {"current": len(found) - retired, "retired": retired}
    if as_json:
        shell.emit(counts)
    else:
        shell.tell(say("attack.imported", **counts))


@attack.command()
def search(
    query: Annotated[str, typer.Argument(help="Words in German or English, or an id.")] = "",
    phase: Annotated[Phase | None, typer.Option(case_sensitive=False)] = None,
    limit: Annotated[int, typer.Option(min=1)] = 5,
    as_json: Json = False,
) -> None:
    """Find techniques by meaning and by the phase of a crisis."""
    from vieraugen.desks.exercises.attack.finding import find

    with shell.opened() as ctx:
        found, note = find(ctx, query, phase)
    if note:
        shell.tell(note, err=True)
    for technique in found[:limit]:
        if as_json:
            phases = [each for each in Phase if technique.fits(each)]
            named = {"technique_id": technique.id, "mitre_id": technique.id, "name": technique.name}
            shell.emit({**named, "tactics": technique.tactics, "phase_mapping": phases})
        else:
            shell.tell(f"{technique.id:10} {technique.name} ({', '.join(technique.tactics)})")
    if not found and not as_json:
        shell.tell(say("attack.none"))

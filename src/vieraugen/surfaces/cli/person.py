"""`vieraugen person`: what is held about someone, a copy of it, and its erasure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.surfaces.cli.proposals import propose
from vieraugen.surfaces.cli.shell import Json, emit, emit_all, opened, show, tell
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.services.privacy.survey import Who

app = typer.Typer()
commands = typer.Typer(help="A person's data (GDPR Art. 15 and 17).", no_args_is_help=True)
app.add_typer(commands, name="person")

Name = Annotated[str, typer.Option(help="First and last name.")]
Email = Annotated[str, typer.Option(help="The person's address.")]
Also = Annotated[list[str] | None, typer.Option(help="Another address, name or spelling.")]


def _who(name: str, email: str, also: list[str] | None) -> "Who":
    from vieraugen.core.records import parse
    from vieraugen.services.privacy.survey import Who

    return parse(Who, {"name": name, "email": email, "also_known_as": also or []})


@commands.command("show")
def show_(name: Name = "", email: Email = "", also: Also = None, as_json: Json = False) -> None:
    """List each record that concerns the person, and what an erasure would do with it."""
    from vieraugen.services.privacy import plan
    from vieraugen.services.privacy.survey import survey

    with opened() as ctx, ctx.store.read() as db:
        found = survey(ctx, db, _who(name, email, also))
    items = [plan.item_of(holding, ctx.today()) for holding in found.holdings]
    if found.namesakes:
        tell(say("finding.erasure-namesake", records=plan.records(found.namesakes)), err=True)
    if as_json:
        emit_all(items)
    elif items:
        show(plan.overview(items), *plan.one_by_one(items, most=len(items)))
    else:
        tell(say("privacy.nothing"))


@commands.command("export")
def export_(
    file: Annotated[Path, typer.Argument(dir_okay=False, metavar="FILE.zip")],
    name: Name = "",
    email: Email = "",
    also: Also = None,
    as_json: Json = False,
) -> None:
    """Write a copy of the person's data."""
    from vieraugen.services.privacy import export
    from vieraugen.surfaces.cli.private_files import private_file

    with opened() as ctx, private_file(file) as stream:
        count = export.write(ctx, _who(name, email, also), stream)
    if as_json:
        emit({"file": file, "records": count})
    else:
        tell(say("privacy.exported", count=count, file=file))


@commands.command()
def erase(
    name: Name = "",
    email: Email = "",
    also: Also = None,
    keep: Annotated[list[str] | None, typer.Option(help='Keep this, as in "mail 12".')] = None,
    release: Annotated[
        list[str] | None, typer.Option(help="Erase this, though it is presumed to stay.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Propose the erasure. Nothing goes before that is approved."""
    overruled = {"records_to_keep": keep or [], "records_to_release": release or []}
    with opened() as ctx:
        propose(ctx, "person.erase", dict(_who(name, email, also)) | overruled, as_json)

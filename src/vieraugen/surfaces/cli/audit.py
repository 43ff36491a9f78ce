"""`vieraugen audit`: reading, exporting and verifying the audit log."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from vieraugen.surfaces.cli.shell import Json, Limit, emit, emit_all, opened, show, tell
from vieraugen.texts import say

app = typer.Typer()
commands = typer.Typer(help="The audit log.", no_args_is_help=True)
app.add_typer(commands, name="audit")

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="This day included.")]


@commands.command()
def verify(
    file: Annotated[
        Path | None,
        typer.Argument(exists=True, dir_okay=False, help="An export. Then no home is needed."),
    ] = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="An earlier checkpoint or export."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check that no entry has been changed, removed or reordered."""
    from vieraugen.core import audit
    from vieraugen.core.roles import OFFICE
    from vieraugen.services.audit_files import lines

    known = lines.read_checkpoint(checkpoint) if checkpoint else None
    if file:
        verdict = lines.verify(file, known)
    else:
        with opened() as ctx, ctx.store.read() as db:
            ctx.require(OFFICE, "view")
            verdict = audit.verify(db, known)
    if as_json:
        emit(vars(verdict) | {"problem": verdict.problem and verdict.problem.en})
    else:
        tell(verdict.problem or say("audit.intact", entries=verdict.entries))
        if verdict.erased:
            tell(say("cli.audit_erased", count=verdict.erased))
    raise typer.Exit(not verdict.ok)


@commands.command("checkpoint")
def checkpoint_(as_json: Json = False) -> None:
    """Print the chain's end as one line. Keep it where this installation cannot write."""
    from vieraugen.services.audit_files import lines

    with opened() as ctx:
        emit(lines.checkpoint_line(ctx))


@commands.command()
def export(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="Ends in .jsonl or .xlsx.")],
    since: Day = None,
    until: Day = None,
    as_json: Json = False,
) -> None:
    """Write the whole log as JSON Lines, or a period of it as a workbook."""
    from vieraugen.services.audit_files import lines, workbook
    from vieraugen.surfaces.cli.private_files import private_file

    kind = file.suffix.lower()
    if kind not in (".jsonl", ".xlsx"):
        raise typer.BadParameter("FILE ends in .jsonl or .xlsx")
    if kind == ".jsonl" and (since or until):
        raise typer.BadParameter("only the whole chain can be verified, so .jsonl takes no period")
    with opened() as ctx, private_file(file) as stream:
        if kind == ".jsonl":
            lines.write(ctx, stream)
        else:
            stream.write(workbook.make(ctx, since and since.date(), until and until.date()))
    if as_json:
        emit({"file": file})
    else:
        tell(str(file))


@commands.command("list")
def list_(
    event: Annotated[str, typer.Option(help="Such as proposal, or proposal.approved.")] = "",
    subject: Annotated[str, typer.Option(help='Such as "proposal 12".')] = "",
    user: Annotated[int | None, typer.Option(help="A user's id.")] = None,
    since: Day = None,
    until: Day = None,
    text: Annotated[str, typer.Option(help="Stands in the entry's content.")] = "",
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """List entries, newest first."""
    from vieraugen.core import audit
    from vieraugen.core.blocks import Table
    from vieraugen.core.records import parse
    from vieraugen.core.roles import OFFICE

    named = {"event": event, "subject": subject, "user": user, "text": text}
    wanted = parse(audit.Filter, {"since": since, "until": until, **named})
    with opened() as ctx, ctx.store.read() as db:
        ctx.require(OFFICE, "view")
        found = audit.find(db, wanted, limit)
        if as_json:
            emit_all(found)
        else:
            head = (say(f"audit.column_{n}") for n in ("seq", "at", "person", "event", "subject"))
            rows = ((e.seq, e.at, e.person, e.event, e.subject) for e in found)
            show(Table.of(head, rows, numeric=(0,)))

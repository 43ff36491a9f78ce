"""`vieraugen mail …`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.preferences import add_set_command
from vieraugen.surfaces.cli.proposals import propose
from vieraugen.surfaces.cli.shell import Json, Limit
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.desks.claims.triage.results import Triage
    from vieraugen.services.mail.mailbox import Mail

mail = typer.Typer(help="Import, fetch, read, triage and write mail.", no_args_is_help=True)
add_set_command(mail, "mail")
_AT_A_TIME = 500


@mail.command("import")
def import_(files: list[Path], as_json: Json = False) -> None:
    """Import .eml and .msg files, or folders of them. A mail that is known is not added again."""
    from vieraugen.desks.claims.triage import results
    from vieraugen.desks.claims.triage.lines import line_of
    from vieraugen.services.extract import files_in
    from vieraugen.services.mail import intake, mailbox

    paths = list(files_in(files, (".eml", ".msg")))
    new = known = 0
    with shell.opened() as ctx, shell.progress(say("triage.importing"), len(paths)) as moved:
        for done, result in enumerate(intake.import_files(ctx, paths), 1):
            moved(done)
            if result.mail_id is None:
                shell.tell(result.error or "", err=True)
                continue
            new, known = new + result.new, known + (not result.new)
            if as_json:
                with ctx.store.read() as db:
                    found = mailbox.load(db, result.mail_id)
                    triaged = results.of_mails(db, [found.id]).get(found.id)
                line = vars(line_of(found, triaged, ctx.language))
                shell.emit(line | {"file": result.file, "new": result.new})
    failed = len(paths) - new - known
    shell.tell(say("triage.imported", new=new, known=known, failed=failed), err=as_json)
    raise typer.Exit(1 if failed else 0)


@mail.command()
def fetch(as_json: Json = False) -> None:
    """Fetch new mail from the mailboxes in the settings. It stays unread there."""
    from vieraugen.services.mail import fetching

    with shell.opened() as ctx, shell.progress(say("triage.fetching")):
        states = fetching.fetch(ctx)
    for state in states:
        if as_json:
            error = state.error(ctx.language) if state.error else None
            shell.emit({"mailbox": state.mailbox, "new": state.new, "error": error})
        else:
            shell.tell(say("triage.fetched", mailbox=state.mailbox, new=state.new))
            if state.error:
                shell.tell(state.error, err=True)
    raise typer.Exit(1 if any(state.error for state in states) else 0)


@mail.command("list")
def list_(
    search: Annotated[str, typer.Option(help="Words in sender, subject, text or attachment.")] = "",
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """List the mail that came in, newest first."""
    from vieraugen.core.blocks import Table
    from vieraugen.desks.claims.triage.lines import line_of

    with shell.opened() as ctx:
        found = _listed(ctx, search, limit)
        if as_json:
            for each, result in found:
                shell.emit(line_of(each, result, ctx.language))
            return
        head = ("triage.number", "triage.date", "mail.from", "mail.subject", "triage.category")
        rows = [(m.id, m.date, m.sender, m.title, r and r.category_title) for m, r in found]
    if rows:
        shell.show(Table.of(map(say, head), rows, numeric=[0]))
    else:
        shell.tell(
            say("triage.none_fits", filters=search) if search else say("triage.mailbox_empty")
        )


@mail.command()
def show(id: int, as_json: Json = False) -> None:
    """Show one mail, with the text of its attachments and what triage found."""
    from vieraugen.desks.claims.triage import lines, results, views
    from vieraugen.services.mail import mailbox

    with shell.opened() as ctx, ctx.store.read() as db:
        found, result = mailbox.load(db, id), results.of_mails(db, [id]).get(id)
    if as_json:
        shell.emit(lines.whole(found, result, ctx.language))
    else:
        shell.show(views.head(found, result), *views.contents(found), *views.evidence(result))


@mail.command()
def triage(
    ids: Annotated[list[int] | None, typer.Argument(help="Default: all not yet triaged.")] = None,
    in_background: Annotated[
        bool, typer.Option("--background", help="Leave it to `serve` or `worker`.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Sort mail, find its claim, and propose new claims, updates and replies."""
    from vieraugen.desks.claims.triage import background, sorting, views
    from vieraugen.desks.claims.triage.lines import line_of
    from vieraugen.services.mail import mailbox

    with shell.opened() as ctx:
        with ctx.store.read() as db:
            chosen = [mailbox.load(db, id).id for id in ids or ()] or background.untriaged(db)
        if in_background or not chosen:
            background.start(ctx, chosen)
            told = say("triage.queued", count=len(chosen)) if chosen else say("triage.all_done")
            shell.tell(told, err=as_json)
            return
        with shell.progress(say("status.triage_mail"), len(chosen)) as moved:
            for done, mail_id in enumerate(chosen, 1):
                result = sorting.triage(ctx, mail_id)
                moved(done)
                with ctx.store.read() as db:
                    found = mailbox.load(db, mail_id)
                    if as_json:
                        shell.emit(line_of(found, result, ctx.language))
                    else:
                        shell.show(*views.outcome(db, found, result))
                        shell.tell("")


@mail.command()
def send(
    to: Annotated[list[str] | None, typer.Option()] = None,
    cc: Annotated[list[str] | None, typer.Option()] = None,
    subject: str = "",
    body: str = "",
    attach: Annotated[list[Path] | None, typer.Option(exists=True, dir_okay=False)] = None,
    answers: Annotated[int | None, typer.Option(help="The id of the mail to reply to.")] = None,
    as_json: Json = False,
) -> None:
    """Propose a mail. It goes out when the proposal is approved."""
    import mimetypes

    from vieraugen.errors import BadInput
    from vieraugen.services import documents
    from vieraugen.services.mail.checks import LARGEST_MEGABYTES

    if sum(file.stat().st_size for file in attach or ()) > LARGEST_MEGABYTES * 1_000_000:
        raise BadInput("finding.mail-too-large", limit=LARGEST_MEGABYTES)
    with shell.opened() as ctx:
        stored = []
        with ctx.store.write() as db:
            for file in attach or ():
                kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
                stored.append(documents.add(ctx, db, file.name, kind, file.read_bytes()))
        recipients = {"to": ", ".join(to or ()), "cc": ", ".join(cc or ())}
        draft = {"subject": subject, "body": body, "attachments": stored, "answers": answers}
        propose(ctx, "mail.send", {**recipients, **draft}, as_json)


def _listed(
    ctx: "Context", search: str, limit: int | None
) -> Iterator[tuple["Mail", "Triage | None"]]:
    from vieraugen.desks.claims.triage import results
    from vieraugen.services.mail import mailbox
    from vieraugen.services.mail.mailbox import mails

    with ctx.store.read() as db:
        ids = mailbox.newest_ids(db, mailbox.containing(search.split()), limit=limit)
        for start in range(0, len(ids), _AT_A_TIME):
            some = ids[start : start + _AT_A_TIME]
            triaged = results.of_mails(db, some)
            yield from ((m, triaged.get(m.id)) for m in mailbox.newest(db, mails.c.id.in_(some)))

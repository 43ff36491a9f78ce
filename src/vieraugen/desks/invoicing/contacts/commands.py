"""`vieraugen contacts`."""

from typing import Annotated

import typer

from vieraugen.surfaces.cli.options import ANY_FIELD, File, Map, Sheet
from vieraugen.surfaces.cli.proposals import propose
from vieraugen.surfaces.cli.shell import (
    Json,
    Limit,
    emit,
    emit_all,
    opened,
    pairs,
    show,
    tell,
    tell_notes,
)
from vieraugen.texts import say

app = typer.Typer()
commands = typer.Typer(help="Customers and suppliers.", no_args_is_help=True)
app.add_typer(commands, name="contacts")

_FIELDS = "[--FIELD VALUE]..."


@commands.command("import")
def import_(
    file: File,
    columns: Map = None,
    overwrite: Annotated[bool, typer.Option(help="Let the file change known contacts.")] = False,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Import contacts from a CSV, Excel or vCard file. Importing twice adds nothing."""
    from vieraugen.desks.invoicing.contacts.importing import import_contacts
    from vieraugen.desks.invoicing.contacts.python import Contacts
    from vieraugen.services.tables import parse_map

    with opened() as ctx:
        done = import_contacts(
            ctx, file, parse_map(columns or []), overwrite=overwrite, sheet=sheet
        )
        for contact in Contacts(ctx).list() if as_json else ():
            if contact.id in done.ids:
                emit(contact)
    tell_notes(done.notes)
    tell(done.text, err=as_json)


@commands.command("list")
def list_(search: str = "", limit: Limit = None, as_json: Json = False) -> None:
    """List contacts by name."""
    from vieraugen.desks.invoicing.contacts.actions import as_table
    from vieraugen.desks.invoicing.contacts.python import Contacts

    with opened() as ctx:
        found = Contacts(ctx).list(search, limit)
    if as_json:
        emit_all(found)
    elif found:
        show(as_table(found))
    else:
        tell(say("contact.no_hits" if search else "contact.none_yet_cli"))


@commands.command("show")
def show_(name: str, as_json: Json = False) -> None:
    """Show one contact, by name or id."""
    from vieraugen.desks.invoicing.contacts.actions import facts
    from vieraugen.desks.invoicing.contacts.python import Contacts

    with opened() as ctx:
        contact = Contacts(ctx).get(name)
    if as_json:
        emit(contact)
    else:
        show(facts(contact))


@commands.command(context_settings=ANY_FIELD, options_metavar=_FIELDS)
def add(invocation: typer.Context, as_json: Json = False) -> None:
    """Propose a new contact: --name, --email, --street, --postcode, --city, --vat-id and so on."""
    with opened() as ctx:
        propose(ctx, "contact.create", pairs(invocation.args), as_json)


@commands.command(context_settings=ANY_FIELD)
def update(
    invocation: typer.Context,
    contact: Annotated[str, typer.Argument(metavar=f"CONTACT {_FIELDS}")],
    as_json: Json = False,
) -> None:
    """Propose a change to a contact, with the fields of `add`. An empty value clears a field."""
    given = pairs(invocation.args)
    changes = {name: value for name, value in given.items() if value}
    draft = {"contact": contact, "clear": sorted(set(given) - set(changes)), **changes}
    with opened() as ctx:
        propose(ctx, "contact.update", draft, as_json)


@commands.command()
def merge(keep: str, duplicate: str, as_json: Json = False) -> None:
    """Propose to merge two contacts. Where they differ, the first one's details hold."""
    with opened() as ctx:
        propose(ctx, "contact.merge", {"keep": keep, "duplicate": duplicate}, as_json)


@commands.command()
def duplicates(as_json: Json = False) -> None:
    """List contacts that share a name, VAT id, e-mail address or number."""
    from vieraugen.desks.invoicing.contacts.python import Contacts

    with opened() as ctx:
        groups = Contacts(ctx).duplicates()
    for twins in groups:
        if as_json:
            emit(twins)
        else:
            tell(twins.text)
    if not (groups or as_json):
        tell(say("contact.no_duplicates"))

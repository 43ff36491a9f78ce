"""`/contacts`. To add or change one, propose `contact.create` or `contact.update`."""

from dataclasses import dataclass

from vieraugen.core.context import Context
from vieraugen.core.records import Line
from vieraugen.desks.invoicing.contacts.importing import import_contacts
from vieraugen.services.contacts import Contact, table
from vieraugen.surfaces.api.arguments import ById, UploadedTable
from vieraugen.surfaces.api.endpoints import Endpoints
from vieraugen.surfaces.api.paging import Condition, Order, Page, Paging

endpoints = Endpoints()
_BY_NAME = Order(table.contacts.c.name_key, table.contacts.c.id, descending=False)


class ContactFilter(Paging):
    search: Line = ""
    """Each word begins a word of the name, person, town, e-mail address or customer number."""


@endpoints.get("/contacts")
def contacts_list(ctx: Context, given: ContactFilter) -> Page[Contact]:
    """List or search customers and suppliers, by name."""

    def load(these: Condition) -> list[Contact]:
        return table.by_name(db, these)

    with ctx.store.read() as db:
        return _BY_NAME.page(db, given, load, *table.searched(given.search))


@endpoints.get("/contacts/{id}")
def contacts_show(ctx: Context, given: ById) -> Contact:
    """Show one contact."""
    with ctx.store.read() as db:
        return table.load(db, given.id)


class ContactFile(UploadedTable):
    overwrite: bool = False
    """Let the file change known contacts."""
    sheet: Line | None = None


@dataclass(frozen=True)
class ContactsImported:
    added: int
    updated: int
    unchanged: int
    notes: list[str]


@endpoints.post("/contacts/import", "approve")
def contacts_import(ctx: Context, given: ContactFile) -> ContactsImported:
    """Import contacts from a CSV, Excel or vCard file. Importing twice adds nothing."""
    done = import_contacts(
        ctx, given.file, given.columns, overwrite=given.overwrite, sheet=given.sheet
    )
    notes = [note(ctx.language) for note in done.notes]
    return ContactsImported(done.added, done.updated, done.unchanged, notes)

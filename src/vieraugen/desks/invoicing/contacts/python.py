"""`office.contacts`. To add or change one, propose `contact.create` or `contact.update`."""

from collections.abc import Mapping, Sequence

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.contacts import duplicates, importing
from vieraugen.desks.invoicing.uploads import FileGiven
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact


class Contacts:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def list(self, search: str = "", limit: int | None = None) -> list[Contact]:
        with self._ctx.store.read() as db:
            return contacts.listing(db, search, limit)

    def get(self, name_or_id: str | int) -> Contact:
        with self._ctx.store.read() as db:
            return contacts.resolve(db, name_or_id)

    def duplicates(self) -> Sequence[duplicates.Twins]:
        with self._ctx.store.read() as db:
            return duplicates.all_twins(db)

    def import_file(
        self, file: FileGiven, mapping: Mapping[str, str] | None = None, *, overwrite: bool = False
    ) -> importing.ContactsImported:
        """From CSV, Excel or vCard. `mapping` names the column of a field."""
        return importing.import_contacts(self._ctx, file, mapping, overwrite=overwrite)

"""`office.invoices`: reading what was issued. Changes go through `office.proposals`."""

from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.desks.invoicing import invoices, listing
from vieraugen.desks.invoicing.listing import Listed
from vieraugen.desks.invoicing.snapshot import Issued
from vieraugen.services import documents


class Invoices:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def get(self, number: str) -> Issued:
        """Everything that stands on the invoice."""
        with self._ctx.store.read() as db:
            return invoices.load(db, invoices.by_number(db, number).id)

    def files(self, number: str) -> list[Path]:
        """Exported copies. The first is the e-invoice."""
        with self._ctx.store.read() as db:
            stored = invoices.files(db, invoices.by_number(db, number).id)
        return [documents.export(self._ctx, document) for document in stored]

    def list(self, search: str = "", limit: int | None = None) -> list[Listed]:
        """Newest first."""
        with self._ctx.store.read() as db:
            return listing.newest(db, self._ctx.today(), search, limit)

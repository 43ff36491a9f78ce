"""`office.books`. To book a payment, propose `payment.record`."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.books import open_items, overview, payments, reminders, takeover
from vieraugen.desks.invoicing.books.bank import importing
from vieraugen.desks.invoicing.books.exports import archive, datev, debtors
from vieraugen.desks.invoicing.uploads import FileGiven
from vieraugen.services.tables import Conventions
from vieraugen.services.tables.table import UNSTATED


class Books:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def open_items(
        self, *, overdue: bool = False, limit: int | None = None
    ) -> list[open_items.OpenItem]:
        wanted = [open_items.overdue_on(self._ctx.today())] if overdue else []
        with self._ctx.store.read() as db:
            return open_items.listing(db, *wanted, limit=limit)

    def payments(self, limit: int | None = None) -> list[payments.Payment]:
        with self._ctx.store.read() as db:
            return payments.newest(db, limit=limit)

    def overview(self) -> overview.Overview:
        with self._ctx.store.read() as db:
            return overview.overview(db, self._ctx.today())

    def import_statement(
        self,
        file: FileGiven,
        mapping: Mapping[str, str] | None = None,
        conventions: Conventions = UNSTATED,
    ) -> importing.StatementImported:
        return importing.import_statement(self._ctx, file, mapping, conventions)

    def import_invoices(
        self,
        file: FileGiven,
        mapping: Mapping[str, str] | None = None,
        conventions: Conventions = UNSTATED,
        assumed: takeover.Assumed = takeover.NOTHING_ASSUMED,
        *,
        trial: bool = False,
    ) -> takeover.TakenOver:
        return takeover.import_invoices(self._ctx, file, mapping, conventions, assumed, trial=trial)

    def propose_reminders(self) -> reminders.Reminded:
        return reminders.propose_due(self._ctx)

    def datev(self, first: date, last: date, *, with_payments: bool = True) -> datev.Batch:
        return datev.export(self._ctx, first, last, with_payments=with_payments)

    def datev_debtors(self) -> debtors.Debtors:
        return debtors.export(self._ctx)

    def archive(self, first: date, last: date, file: Path) -> archive.Archived:
        """Refuses to replace a file, and leaves none behind if it fails."""
        with file.open("x+b") as target:
            try:
                return archive.export(self._ctx, first, last, target)
            except BaseException:
                file.unlink()
                raise

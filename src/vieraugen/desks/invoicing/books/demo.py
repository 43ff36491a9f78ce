"""Payments for the demo's invoices: most paid on time, some late, and a statement to look at."""

from datetime import timedelta

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.amounts import cents
from vieraugen.desks.invoicing.books import open_items, payments
from vieraugen.desks.invoicing.books.bank.importing import import_statement
from vieraugen.desks.invoicing.books.settings import DatevSettings
from vieraugen.desks.invoicing.snapshot import ZERO
from vieraugen.services.tables import Upload


def fill(ctx: Context) -> None:
    # The numbers of DATEV's own sample client.
    DatevSettings(adviser_number=29098, client_number=55003).save(ctx)
    today = ctx.today()
    with ctx.store.write() as db:
        due = open_items.listing(db, open_items.overdue_on(today))
        if len(due) < 5:
            return
        *paid, in_part, on_time, _unpaid, on_statement = due
        del paid[-1]
        for item in [*paid, on_time, in_part]:
            amount = cents(item.open / 2) if item is in_part else item.open
            day = max(item.issue_date, item.due_date - timedelta(item.invoice_id % 6))
            details = {"paid_on": day, "method": "bank", "note": ""}
            payments.book(ctx, db, item.invoice_id, amount, ZERO, **details)
    rows = [
        "Buchungstag;Auftraggeber;Verwendungszweck;Betrag",
        f"{today};{on_statement.customer};Rechnung {on_statement.number};{on_statement.open}",
        f"{today};Stadtwerke Musterstadt;Guthaben Jahresabrechnung Strom;84.20",
    ]
    import_statement(ctx, Upload("Demo-Kontoauszug.csv", "\n".join(rows).encode()))

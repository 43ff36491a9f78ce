"""`office.bills`: received invoices from Python."""

from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.receiving import bills, enclosures, examine, filing, reading
from vieraugen.desks.invoicing.receiving.bills import Bill
from vieraugen.services.extract import read_file


class Bills:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def check(self, path: Path | str) -> examine.Verdict:
        """Judges a file without filing it."""
        return examine.examine(str(path), read_file(Path(path)), self._ctx.settings.kosit_folder)

    def add(self, path: Path | str) -> Bill:
        """Files a bill. If it needs a person's look, its `proposal_id` names the card."""
        return filing.receive(self._ctx, Path(path).name, read_file(Path(path))).bill

    def get(self, id: int) -> Bill:
        with self._ctx.store.read() as db:
            return bills.load(db, id)

    def read(self, id: int) -> reading.EInvoice | None:
        """What the bill's XML says; `None` for a plain PDF."""
        with self._ctx.store.read() as db:
            xml = enclosures.xml_of(db, bills.load(db, id))
        return reading.read(xml) if xml else None

    def list(self, limit: int | None = None) -> list[Bill]:
        """Newest first."""
        with self._ctx.store.read() as db:
            return bills.newest(db, limit=limit)

"""A firm with two customers and a clock that tests can move."""

from datetime import datetime, timedelta

import pytest

from vieraugen import Office
from vieraugen.core.records import parse
from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.drafts import InvoiceDraft
from vieraugen.desks.invoicing.issuing import complete
from vieraugen.services.tables import Upload

IBAN = "DE02120300000000202051"
COMPANY = {
    "name": "Beispiel Beratung GmbH",
    "street": "Hauptstraße 1",
    "postcode": "50667",
    "city": "Köln",
    "email": "buero@beratung.example.org",
    "vat_id": "DE136695976",
    "iban": IBAN,
}
CUSTOMERS = """name,email,street,postcode,city,country,vat_id
Müller GmbH,kasse@mueller.example.org,Ringweg 2,24103,Kiel,DE,
Müller Bau AG,bau@mueller.example.com,Am Wall 3,28195,Bremen,DE,
Alpen Soft GmbH,office@alpen.example.org,Murgasse 4,8010,Graz,AT,ATU13585627
"""


def upload(text, name="file.csv", encoding="utf-8"):
    return Upload(name, text.encode(encoding))


class Firm:
    def __init__(self, model):
        self.now = datetime(2026, 3, 2, 12).astimezone()
        self.office = Office.open(model=model, clock=lambda: self.now)
        self.books = self.office.books

    def wait(self, days):
        self.now += timedelta(days)

    def bill(self, *prices, buyer="Müller GmbH", **draft):
        """Books an invoice without making its files. A price may come with its VAT rate."""
        priced = [price if isinstance(price, tuple) else (price, None) for price in prices]
        lines = [{"description": "Beratung", "unit_price": p, "vat_rate": r} for p, r in priced]
        ctx = self.office.ctx
        with ctx.store.write() as db:
            filled = parse(InvoiceDraft, {"buyer": buyer, "lines": lines, **draft})
            booked = invoices.book(ctx, db, complete.invoice(db, filled), None)
            return invoices.entry(db, booked).number

    def approve(self, card_or_id):
        card = self.office.proposals.get(getattr(card_or_id, "id", card_or_id))
        return self.office.proposals.approve(card.id, revision=card.revision)

    def do(self, action, **draft):
        return self.approve(self.office.proposals.create(action, draft))

    def owed(self):
        return {item.number: str(item.open) for item in self.books.open_items()}


@pytest.fixture
def firm(database, model):
    firm = Firm(model)
    with firm.office:
        firm.office.configure("company", COMPANY)
        firm.office.contacts.import_file(upload(CUSTOMERS))
        yield firm


def doubts(card):
    return {finding.rule for finding in card.findings if finding.severity != "info"}

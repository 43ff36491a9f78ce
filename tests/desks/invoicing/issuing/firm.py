"""A firm that can issue invoices, its customers, and short ways to draft and approve."""

from vieraugen.desks.invoicing.output import xml
from vieraugen.desks.invoicing.receiving import reading
from vieraugen.desks.invoicing.rules.formats import parse
from vieraugen.services import contacts
from vieraugen.services.contacts import ContactDetails

COMPANY = {
    "name": "Beispiel Beratung GmbH",
    "street": "Musterstraße 7",
    "postcode": "60311",
    "city": "Frankfurt am Main",
    "email": "rechnung@beispiel.example.com",
    "phone": "+49 69 90009 100",
    "vat_id": "DE999000332",
    "iban": "DE89 3704 0044 0532 0130 00",
}
_ADDRESS = {"street": "Hauptstraße 12", "postcode": "50667", "city": "Köln"}
CUSTOMERS = [
    {"name": "Müller GmbH", "email": "rechnung@mueller.example.com", "vat_id": "DE999000332"},
    {"name": "Ohne Post KG"},
    {"name": "Stadt Musterstadt", "leitweg_id": "04011000-1234512345-06"},
    {"name": "Alpen AG", "country": "AT", "vat_id": "ATU13585627", "email": "a@example.org"},
    {"name": "Oakley Inc", "country": "US", "language": "en", "email": "o@example.org"},
]


def set_up(office):
    office.configure("company", COMPANY)
    with office.ctx.store.write() as db:
        contacts.add_all(db, [ContactDetails(**_ADDRESS, **customer) for customer in CUSTOMERS])


def line(price="800.00", quantity="1", **others):
    return {"description": "Schulung", "quantity": quantity, "unit_price": price, **others}


def draft(*lines, **others):
    return {"buyer": "Müller GmbH", "lines": list(lines) or [line(quantity="2")], **others}


def propose(office, *lines, **others):
    return office.proposals.create("invoice.issue", draft(*lines, **others))


def approve(office, card):
    done = office.proposals.approve(card.id, revision=card.revision)
    assert done.status == "done", done.result
    return done


def issue(office, *lines, **others):
    approve(office, propose(office, *lines, **others))
    return latest(office)


def latest(office):
    return office.invoices.get(max(office.invoices.list(), key=lambda entry: entry.id).number)


def cancel(office, number):
    return office.proposals.create("invoice.cancel", {"invoice": number})


def rules(card, severity="error"):
    return [finding.rule for finding in card.findings if finding.severity == severity]


def read_back(invoice):
    return reading.read(parse(xml.write(invoice)))

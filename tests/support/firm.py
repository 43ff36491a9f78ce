"""A small firm with customers, for tests of the core that need a real action."""

from vieraugen.services import contacts

COMPANY = {
    "name": "Beispiel Beratung GmbH",
    "street": "Hauptstraße 1",
    "postcode": "10115",
    "city": "Berlin",
    "vat_id": "DE136695976",
    "iban": "DE89370400440532013000",
    "email": "rechnung@beratung.example",
}
LINE = {"description": "Schulung", "quantity": "2", "unit_price": "800.00", "vat_rate": "19"}
DRAFT = {"buyer": "Müller GmbH", "lines": [LINE]}


def set_up(office):
    office.configure("company", COMPANY)
    with office.ctx.store.write() as db:
        for name, city in (("Müller GmbH", "Köln"), ("Müller Bau KG", "Bonn")):
            address = {"street": "Ring 2", "postcode": "50667", "city": city}
            email = f"{city[0].lower()}@mueller.example"
            contacts.add(db, contacts.ContactDetails(name=name, email=email, **address))

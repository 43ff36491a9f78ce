"""Contacts in a CSV or Excel file, under the headings of lexoffice, sevDesk, Outlook and others."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from vieraugen.desks.invoicing.contacts.entries import Entry, details_of
from vieraugen.errors import BadInput
from vieraugen.services.tables import Field, Row, Table
from vieraugen.services.tables.values import MISSING
from vieraugen.texts import say


def _field(name: str, aliases: str) -> Field:
    return Field(name, aliases=tuple(alias.strip() for alias in aliases.split(",")))


FIELDS = [
    _field(
        "company",
        """Firmenname, Firma, Organisation, Unternehmen, Company Name, Organization,
        Organization Name, Account Name, Firmenbezeichnung""",
    ),
    _field(
        "name",
        """Kundenname, Kunde, Customer Name, Customer, Client, Client Name, Display Name,
        Full Name, Anzeigename, Name/Firma, Firma/Name, Kontaktname, Contact Name, Lieferant""",
    ),
    _field("first_name", "Vorname, Given Name"),
    _field("last_name", "Nachname, Surname, Family Name, Familienname"),
    _field(
        "contact_person",
        "Ansprechpartner, Ansprechpartner 1, Ansprechpartnerin, Kontaktperson, Kontakt, Contact",
    ),
    _field(
        "email",
        """E-Mail 1, E-Mail-Adresse, E-mail Address, Mail, Mailadresse, Primary Email,
        E-mail 1 - Value, Rechnungs-E-Mail, Ansprechpartner 1 E-Mail""",
    ),
    _field(
        "phone",
        """Telefon, Telefon 1, Telefonnummer, Tel., Telefon geschäftlich, Business Phone,
        Phone Number, Telephone, Phone 1 - Value""",
    ),
    _field("mobile", "Mobil, Mobiltelefon, Handy, Mobile Phone"),
    _field(
        "street",
        """Straße, Straße 1, Straße geschäftlich, Business Street, Straße und Hausnummer,
        Straße/Nr., Straße/Hausnummer, Str., Street Address, Address Line 1, Address 1 - Street,
        Billing Street, Adresse, Anschrift, Address""",
    ),
    _field("house_number", "Hausnummer, Hausnr."),
    _field("address_line_2", "Adresszusatz, Adresszusatz 1, Address Line 2"),
    _field(
        "postcode",
        """PLZ, PLZ 1, Postleitzahl, Postleitzahl geschäftlich, Business Postal Code, Postal Code,
        ZIP, ZIP Code, Address 1 - Postal Code, Billing Postal Code""",
    ),
    _field(
        "city",
        """Ort, Ort 1, Stadt, Wohnort, Ort geschäftlich, Business City, Town, Address 1 - City,
        Billing City, PLZ/Ort""",
    ),
    _field(
        "country",
        """Land, Land 1, Land/Region geschäftlich, Business Country/Region, Country/Region,
        Country Code, Ländercode, Länderkürzel, Address 1 - Country, Billing Country""",
    ),
    _field("home_street", "Straße privat"),
    _field("home_postcode", "Postleitzahl privat, Home Postal Code"),
    _field("home_city", "Ort privat"),
    _field("home_country", "Land/Region privat, Home Country/Region"),
    _field(
        "vat_id",
        """USt-IdNr., USt-ID, Umsatzsteuer-ID, USt-ID-Nummer, Umsatzsteuer-Identifikationsnummer,
        USt-Identifikationsnummer, Umsatzsteuer-IdNr., UID, UID-Nummer, VAT Number, VAT No, VAT""",
    ),
    _field("leitweg_id", "Buyer Reference, Käuferreferenz"),
    _field("customer_number", "Kundennummer, Kunden-Nr., Kd-Nr., Customer No, Customer ID"),
    _field("payment_days", "Zahlungsziel, Zahlungsziel (Tage), Zahlungsziel Tage, Payment Terms"),
    _field("language", "Sprache"),
    _field(
        "debtor_account", "Debitorenkonto, Debitorennummer, Debitoren-Nr., Debitoren/Kreditoren-Nr."
    ),
    _field("notes", "Notizen, Notiz, Bemerkung, Bemerkungen, Beschreibung, Kommentar, Note"),
]
_NO_CELLS = {field.name: "" for field in FIELDS}
_ADDRESS = ("street", "postcode", "city", "country")
_DAYS = re.compile(
    r"[a-z ]*(\d+)(?:[.,]0+)? ?(?:tagen?|days?|t|d)?\.?,?(?: netto| net| ohne abzug)?", re.I
)
_NEVER_PROSE = (
    "email",
    "phone",
    "mobile",
    "vat_id",
    "leitweg_id",
    "payment_days",
    "debtor_account",
)
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_WHOLE_NUMBER = re.compile(r"([0-9]+)[.,]00?")
_NO_TERMS = {"sofort", "immediately", "due on receipt"}


def entries(table: Table) -> Iterator[Entry]:
    if not {"company", "last_name"} & set(table.mapping):
        table.require("name")
    filled: dict[str, None] = {}
    for row in table.rows():
        place = partial(say, "contact.at_row", file=table.sheet.file, row=row.number)
        filled |= dict.fromkeys(name for name, cell in row.extra.items() if cell)
        yield Entry(place, details_of(place, _values(table, row)))
    if filled:
        table.sheet.note("unused", say("contact.unused_columns", columns=", ".join(filled)))


def _values(table: Table, row: Row) -> dict[str, str]:
    cells = _NO_CELLS | {name: cell for name, cell in row.values.items() if cell}
    cells |= {name: "" for name in _NEVER_PROSE if cells[name].casefold() in MISSING}
    if not any(cells[part] for part in _ADDRESS[:3]):
        cells |= {part: cells[f"home_{part}"] or cells[part] for part in _ADDRESS}
    try:
        days = _days(cells["payment_days"])
    except BadInput as error:
        raise table.error(row.number, "payment_days", error.text) from None
    return cells | {
        "person": _person(cells),
        "street": f"{cells['street']} {cells['house_number']}\n{cells['address_line_2']}",
        "phone": cells["phone"] or cells["mobile"],
        "payment_days": days,
        "customer_number": customer_number(cells["customer_number"]),
    }


def customer_number(cell: str) -> str:
    """Without what a spreadsheet adds. A placeholder must not make strangers one customer."""
    if cell.casefold() in MISSING or _SPREADSHEET_ERROR.fullmatch(cell):
        return ""
    whole = _WHOLE_NUMBER.fullmatch(cell)
    return whole[1] if whole else cell


def _person(cells: Mapping[str, str]) -> str:
    """Beside "Vorname", a column "Name" holds the surname."""
    first, last, name = cells["first_name"], cells["last_name"], cells["name"]
    if first and not last and first not in name:
        last = name
    return f"{first} {last}".strip()


def _days(written: str) -> str:
    if written.lower() in _NO_TERMS:
        return "0"
    if not written:
        return ""
    if days := _DAYS.fullmatch(written):
        return days[1]
    raise BadInput("contact.bad_terms", value=written)

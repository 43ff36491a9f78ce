"""The customers behind the debtor accounts: DATEV's category 16, version 5."""

import re
from dataclasses import dataclass

import sqlalchemy as sa

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.desks.invoicing import vat
from vieraugen.desks.invoicing.books.exports import extf
from vieraugen.desks.invoicing.books.exports.accounts import Chart
from vieraugen.desks.invoicing.books.exports.extf import quoted
from vieraugen.desks.invoicing.books.settings import DatevSettings
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.errors import Refused
from vieraugen.services.contacts import Contact, contacts, table

_ADDRESS = """Konto; Name (Adressattyp Unternehmen); Unternehmensgegenstand;
    Name (Adressattyp natürl. Person); Vorname (Adressattyp natürl. Person);
    Name (Adressattyp keine Angabe); Adressattyp; Kurzbezeichnung; EU-Land; EU-UStID; Anrede;
    Titel/Akad. Grad; Adelstitel; Namensvorsatz; Adressart; Straße; Postfach; Postleitzahl; Ort;
    Land; Versandzusatz; Adresszusatz; Abweichende Anrede; Abw. Zustellbezeichnung 1;
    Abw. Zustellbezeichnung 2; Kennz. Korrespondenzadresse; Adresse Gültig von; Adresse Gültig bis;
    Telefon; Bemerkung (Telefon); Telefon GL; Bemerkung (Telefon GL); E-Mail; Bemerkung (E-Mail);
    Internet; Bemerkung (Internet); Fax; Bemerkung (Fax); Sonstige; Bemerkung (Sonstige)"""
_BANK = """Bankleitzahl {0}; Bankbezeichnung {0}; Bank-Kontonummer {0}; Länderkennzeichen {0};
    IBAN-Nr. {0}; Leerfeld; SWIFT-Code {0}; Abw. Kontoinhaber {0}; Kennz. Hauptbankverb. {0};
    Bankverb {0} Gültig von; Bankverb {0} Gültig bis"""
_TERMS = """Leerfeld; Briefanrede; Grußformel; Kundennummer; Steuernummer; Sprache; Ansprechpartner;
    Vertreter; Sachbearbeiter; Diverse-Konto; Ausgabeziel; Währungssteuerung; Kreditlimit (Debitor);
    Zahlungsbedingung; Fälligkeit in Tagen (Debitor); Skonto in Prozent (Debitor);
    Kreditoren-Ziel 1 Tg.; Kreditoren-Skonto 1 %; Kreditoren-Ziel 2 Tg.; Kreditoren-Skonto 2 %;
    Kreditoren-Ziel 3 Brutto Tg.; Kreditoren-Ziel 4 Tg.; Kreditoren-Skonto 4 %;
    Kreditoren-Ziel 5 Tg.; Kreditoren-Skonto 5 %; Mahnung; Kontoauszug; Mahntext 1; Mahntext 2;
    Mahntext 3; Kontoauszugstext; Mahnlimit Betrag; Mahnlimit %; Zinsberechnung; Mahnzinssatz 1;
    Mahnzinssatz 2; Mahnzinssatz 3; Lastschrift; Leerfeld; Mandantenbank; Zahlungsträger"""
_BILLING_ADDRESS = """Abweichende Anrede; Adressart; Straße; Postfach; Postleitzahl; Ort; Land;
    Versandzusatz; Adresszusatz; Abw. Zustellbezeichnung 1; Abw. Zustellbezeichnung 2;
    Adresse Gültig von; Adresse Gültig bis"""
_DUNNING = """Verknüpftes OPOS-Konto; Mahnsperre bis; Lastschriftsperre bis; Zahlungssperre bis;
    Gebührenberechnung; Mahngebühr 1; Mahngebühr 2; Mahngebühr 3; Pauschalenberechnung;
    Verzugspauschale 1; Verzugspauschale 2; Verzugspauschale 3; Alternativer Suchname; Status;
    Anschrift manuell geändert (Korrespondenzadresse); Anschrift individuell (Korrespondenzadresse);
    Anschrift manuell geändert (Rechnungsadresse); Anschrift individuell (Rechnungsadresse);
    Fristberechnung bei Debitor; Mahnfrist 1; Mahnfrist 2; Mahnfrist 3; Letzte Frist"""
_COLUMNS = [
    column.strip()
    for part in (
        _ADDRESS,
        *map(_BANK.format, range(1, 6)),
        _TERMS,
        *(f"Indiv. Feld {n}" for n in range(1, 16)),
        *(f"{name} (Rechnungsadresse)" for name in _BILLING_ADDRESS.split(";")),
        *map(_BANK.format, range(6, 11)),
        "Nummer Fremdsystem; Insolvent",
        *(f"SEPA-Mandatsreferenz {n}" for n in range(1, 11)),
        _DUNNING,
    )
    for column in part.split(";")
]


@dataclass(frozen=True)
class Debtors:
    name: str
    content: bytes
    count: int


def export(ctx: Context) -> Debtors:
    """Every contact that has an invoice and an account of its own."""
    ctx.require("invoicing", "view")
    billed = sa.exists().where(invoices.c.contact_id == contacts.c.id)
    with ctx.store.read() as db:
        settings = DatevSettings.load(db)
        customers = table.merged_too(db, billed, contacts.c.debtor_account.is_not(None))
    category, no_batch = '16;"Debitoren/Kreditoren";5', ';;"";"";;;;""'
    header = extf.header(settings, ctx.now(), category, ctx.today(), no_batch)
    if not customers:
        raise Refused("datev.no_debtors")
    rows = [header, ";".join(_COLUMNS), *(_row(c, Chart(settings)) for c in customers)]
    with ctx.store.write() as db:
        audit.record(ctx, db, "books.exported", "datev", debtors=len(customers))
    return Debtors(f"EXTF_Debitoren_{ctx.today():%Y%m%d}.csv", extf.content(rows), len(customers))


def _row(customer: Contact, chart: Chart) -> str:
    # A person's name is kept in one piece, so it goes where DATEV asks for no first name.
    named, kind = ("Unternehmen", 2) if customer.kind == "company" else ("keine Angabe", 0)
    vat_id = customer.vat_id if vat.in_eu(customer.country) else ""
    # DATEV takes only digits as a postcode, so any other stays in front of the town.
    postcode = customer.postcode if re.fullmatch(r"[0-9]{1,10}", customer.postcode) else ""
    town = customer.city if postcode else f"{customer.postcode} {customer.city}"
    filled = {
        "Konto": str(chart.debtor(customer.debtor_account)),
        f"Name (Adressattyp {named})": quoted(customer.name, 50),
        "Adressattyp": f'"{kind}"',
        "EU-Land": quoted(vat_id[:2], 2),
        "EU-UStID": quoted(vat_id[2:], 13),
        "Adressart": '"STR"',
        "Straße": quoted(customer.street, 36),
        "Postleitzahl": quoted(postcode, 10),
        "Ort": quoted(town, 30),
        "Land": quoted(customer.country, 2),
        "Telefon": quoted(re.sub(r"^\+", "00", customer.phone), 60),
        "E-Mail": quoted(customer.email, 60),
        "Kundennummer": quoted(customer.customer_number, 15),
        "Ansprechpartner": quoted(customer.contact_person, 40),
    }
    return ";".join(filled.get(column, "") for column in _COLUMNS)

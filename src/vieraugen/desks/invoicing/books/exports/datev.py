"""A DATEV Buchungsstapel: format EXTF 700, category 21, version 13."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.desks.invoicing.books.exports import bookings, extf
from vieraugen.desks.invoicing.books.exports.accounts import Chart
from vieraugen.desks.invoicing.books.exports.bookings import Booking
from vieraugen.desks.invoicing.books.settings import DatevSettings
from vieraugen.errors import BadInput, Refused
from vieraugen.texts import Text, say

MOST_BOOKINGS = 99_999
# The format's columns in their order. `#` marks those that are not text, and so not quoted.
_BEFORE = """#Umsatz (ohne Soll/Haben-Kz); Soll/Haben-Kennzeichen; WKZ Umsatz; #Kurs; #Basis-Umsatz;
    WKZ Basis-Umsatz; #Konto; #Gegenkonto (ohne BU-Schlüssel); BU-Schlüssel; #Belegdatum;
    Belegfeld 1; Belegfeld 2; #Skonto; Buchungstext; #Postensperre; Diverse Adressnummer;
    #Geschäftspartnerbank; #Sachverhalt; #Zinssperre; Beleglink"""
_BETWEEN = """KOST1 - Kostenstelle; KOST2 - Kostenstelle; #Kost-Menge;
    EU-Land u. UStID (Bestimmung); #EU-Steuersatz (Bestimmung); Abw. Versteuerungsart;
    #Sachverhalt L+L; #Funktionsergänzung L+L; #BU 49 Hauptfunktionstyp;
    #BU 49 Hauptfunktionsnummer; #BU 49 Funktionsergänzung"""
_AFTER = """#Stück; #Gewicht; #Zahlweise; Forderungsart; #Veranlagungsjahr; #Zugeordnete Fälligkeit;
    #Skontotyp; Auftragsnummer; Buchungstyp; #USt-Schlüssel (Anzahlungen); EU-Land (Anzahlungen);
    #Sachverhalt L+L (Anzahlungen); #EU-Steuersatz (Anzahlungen); #Erlöskonto (Anzahlungen);
    Herkunft-Kz; Buchungs GUID; #KOST-Datum; SEPA-Mandatsreferenz; #Skontosperre;
    Gesellschaftername; #Beteiligtennummer; Identifikationsnummer; Zeichnernummer;
    #Postensperre bis; Bezeichnung SoBil-Sachverhalt; #Kennzeichen SoBil-Buchung; #Festschreibung;
    #Leistungsdatum; #Datum Zuord. Steuerperiode; #Fälligkeit; Generalumkehr (GU); #Steuersatz;
    Land; Abrechnungsreferenz; #BVV-Position; EU-Land u. UStID (Ursprung);
    #EU-Steuersatz (Ursprung); #Abw. Skontokonto"""
_COLUMNS = [
    column.strip()
    for part in (
        _BEFORE,
        *(f"Beleginfo - Art {n}; Beleginfo - Inhalt {n}" for n in range(1, 9)),
        _BETWEEN,
        *(f"Zusatzinformation - Art {n}; Zusatzinformation- Inhalt {n}" for n in range(1, 21)),
        _AFTER,
    )
    for column in part.split(";")
]
_EMPTY_ROW = {column.lstrip("#"): "" if column[0] == "#" else '""' for column in _COLUMNS}


@dataclass(frozen=True)
class Batch:
    name: str
    content: bytes
    bookings: int
    notes: tuple[Text, ...]


def export(ctx: Context, first: date, last: date, *, with_payments: bool = True) -> Batch:
    """Leave the payments out if the adviser gets them from the bank, or they count twice."""
    with ctx.store.read() as db:
        settings = DatevSettings.load(db)
        header = _header(ctx, settings, first, last)
        chart = Chart(settings)
        paid = bookings.of_payments(db, chart, first, last) if with_payments else ()
        every = chain(bookings.of_invoices(db, chart, first, last), paid)
        booked = list(islice(every, MOST_BOOKINGS + 1))
    if not booked:
        raise Refused("datev.nothing", first=first, last=last)
    if len(booked) > MOST_BOOKINGS:
        raise Refused("datev.too_many", limit=MOST_BOOKINGS)
    rows = [header, ";".join(_EMPTY_ROW), *map(_row, booked)]
    with ctx.store.write() as db:
        audit.record(ctx, db, "books.exported", "datev", first=first, last=last, rows=len(booked))
    name = f"EXTF_Buchungsstapel_{first:%Y%m%d}_{last:%Y%m%d}.csv"
    return Batch(name, extf.content(rows), len(booked), tuple(_notes(booked)))


def _header(ctx: Context, settings: DatevSettings, first: date, last: date) -> str:
    if first > last:
        raise BadInput("books.bad_period", first=first, last=last)
    # A booking's date has no year: DATEV takes it from the header.
    fiscal_years = {extf.year_start(settings, day) for day in (first, last)}
    if len(fiscal_years) > 1 or first.year != last.year:
        raise BadInput("datev.two_years")
    batch = f'{first:%Y%m%d};{last:%Y%m%d};"Ausgangsrechnungen";"";1;0;0;"EUR"'
    return extf.header(settings, ctx.now(), '21;"Buchungsstapel";13', first, batch)


def _row(booking: Booking) -> str:
    filled = {
        "Umsatz (ohne Soll/Haben-Kz)": f"{abs(booking.amount):.2f}".replace(".", ","),
        "Soll/Haben-Kennzeichen": '"S"' if booking.amount > 0 else '"H"',
        "WKZ Umsatz": '"EUR"',
        "Konto": str(booking.debtor),
        "Gegenkonto (ohne BU-Schlüssel)": str(booking.account),
        "Belegdatum": f"{booking.day:%d%m}",
        "Belegfeld 1": extf.quoted(re.sub(r"[^A-Za-z0-9$&%*+/-]", "-", booking.number), 36),
        "Buchungstext": extf.quoted(booking.text, 60),
        "EU-Land u. UStID (Bestimmung)": extf.quoted(booking.vat_id, 15),
        # Left empty, DATEV locks the batch on import, before the adviser has seen it.
        "Festschreibung": "0",
        "Fälligkeit": f"{booking.due_date:%d%m%Y}" if booking.due_date else "",
    }
    return ";".join((_EMPTY_ROW | filled).values())


def _notes(booked: list[Booking]) -> Iterator[Text]:
    for turnover in ("other_rate", "reverse_charge"):
        if numbers := list(dict.fromkeys(b.number for b in booked if b.turnover == turnover)):
            yield say(f"datev.check.{turnover}", numbers=", ".join(numbers[:20]))

"""Statements as banks export them to CSV or Excel."""

from collections.abc import Mapping
from decimal import Decimal

from vieraugen.desks.invoicing.books.bank.lines import Statement, Transfer
from vieraugen.services import tables
from vieraugen.services.tables import Conventions, Field, Row, Table, Upload
from vieraugen.texts import say

_DAYS = ("Buchungstag", "Buchungsdatum", "Buchung", "Booking Date", "Datum", "Valutadatum")
_PAYERS = (
    "Zahlungspflichtige*r",
    "Zahlungspflichtiger",
    "Beguenstigter/Zahlungspflichtiger",
    "Name Zahlungsbeteiligter",
    "Auftraggeber/Empfänger",
    "Begünstigter/Auftraggeber",
    "Auftraggeber/Begünstigter",
    "Empfänger/Zahlungspflichtiger",
    "Empfänger/Auftraggeber",
    "Auftraggeber",
    "Partner Name",
    "Counterparty",
    "Counterparty Name",
    "Payee",
    "Name",
)
_PURPOSES = (
    "Verwendungszweck",
    "Vorgang/Verwendungszweck",
    "Payment Reference",
    "Reference",
    "Description",
    "Beschreibung",
    "Buchungstext",
)
_IBANS = ("IBAN Zahlungsbeteiligter", "Kontonummer/IBAN", "Partner IBAN", "IBAN")
FIELDS = [
    Field("date", "date", (*_DAYS, "Wertstellung", "Value Date", "Valuta"), required=True),
    Field("amount", "amount", ("Betrag", "Umsatz", "Total Amount")),
    Field("credit", "amount", ("Haben", "Betrag Haben", "Eingang", "Einnahmen", "Money In")),
    Field("debit", "amount", ("Soll", "Betrag Soll", "Ausgang", "Ausgaben", "Money Out")),
    Field("side", aliases=("Soll/Haben", "S/H", "Soll/Haben-Kennzeichen", "Debit/Credit")),
    Field("currency", aliases=("Währung", "WKZ")),
    Field("payer", aliases=_PAYERS),
    Field("payer_iban", aliases=_IBANS),
    Field("purpose", aliases=_PURPOSES, required=True),
    Field("status", aliases=("Info",)),
]
_DEBIT = ("s", "soll", "d", "debit", "dbit")
_PENDING = ("vorgemerkt", "pending")
_BALANCES = {"kontostand", "anfangssaldo", "endsaldo", "saldo"}


def read(file: Upload, mapping: Mapping[str, str] | None, conventions: Conventions) -> Statement:
    table = tables.read(file, FIELDS, mapping, conventions)
    if "credit" not in table.mapping:
        table.require("amount")
    transfers, notes = [], []
    for row in table.rows():
        currency = _text(row, "currency").upper() or "EUR"
        if any(word in _text(row, "status").lower() for word in _PENDING):
            notes.append(say("bank.pending", place=row.number))
        elif currency not in ("EUR", "€", "EURO"):
            notes.append(say("bank.foreign", place=row.number, currency=currency))
        elif _text(row, "purpose").lower() not in _BALANCES:
            transfers.append(_transfer(table, row))
    return Statement(transfers, table.notes + notes)


def _transfer(table: Table, row: Row) -> Transfer:
    amount, credit, debit = (row.values.get(name) for name in ("amount", "credit", "debit"))
    if not row.values["date"]:
        raise table.error(row.number, "date", say("books.empty_cell"))
    if amount is None and credit is None and debit is None and "amount" in table.mapping:
        raise table.error(row.number, "amount", say("books.empty_cell"))
    if amount is None:
        amount = (credit or Decimal(0)) - abs(debit or 0)
    elif _text(row, "side").lower() in _DEBIT:
        amount = -abs(amount)
    iban = _text(row, "payer_iban").replace(" ", "").upper()
    return Transfer(row.values["date"], amount, _text(row, "payer"), iban, _text(row, "purpose"))


def _text(row: Row, field: str) -> str:
    return " ".join((row.values.get(field) or "").split())

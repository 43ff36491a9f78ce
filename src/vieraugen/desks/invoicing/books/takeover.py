"""Invoices from the program that the firm used before: their figures, and what is still open."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.records import Record, parse
from vieraugen.core.team import policies
from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.amounts import CENT, cents
from vieraugen.desks.invoicing.books import balances
from vieraugen.desks.invoicing.books.payments import payments
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.contacts.spreadsheets import customer_number
from vieraugen.desks.invoicing.drafts import Percent
from vieraugen.desks.invoicing.snapshot import ZERO
from vieraugen.desks.invoicing.uploads import FileGiven, read_upload
from vieraugen.errors import BadInput, NotFound
from vieraugen.services import contacts, tables
from vieraugen.services.contacts import Contact, ContactDetails
from vieraugen.services.contacts.names import Name
from vieraugen.services.tables import Conventions, Field, Row, Table
from vieraugen.services.tables.table import UNSTATED
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, money, say

_NUMBERS = ("Rechnungsnummer", "Rechnungs-Nr.", "Belegnummer", "Beleg-Nr.", "Invoice Number")
_CUSTOMERS = ("Kunde", "Kundenname", "Customer Name", "Empfänger", "Kontakt", "Firma", "Client")
_GROSS = ("Brutto", "Bruttobetrag", "Betrag brutto", "Gesamtbetrag brutto", "Gesamtbetrag", "Total")
FIELDS = [
    Field("number", aliases=(*_NUMBERS, "Invoice No", "Invoice", "Nummer", "Nr."), required=True),
    Field("customer_number", aliases=("Kundennummer", "Kunden-Nr.")),
    Field("customer", aliases=(*_CUSTOMERS, "Name"), required=True),
    Field("date", "date", ("Rechnungsdatum", "Belegdatum", "Invoice Date", "Issue Date", "Datum")),
    Field("due_date", "date", ("Fällig am", "Fälligkeit", "Fälligkeitsdatum", "Fällig")),
    Field(
        "net",
        "amount",
        ("Netto", "Nettobetrag", "Betrag netto", "Gesamtbetrag netto", "Net Amount"),
    ),
    Field("vat", "amount", ("USt", "USt-Betrag", "MwSt", "Umsatzsteuer", "Steuerbetrag", "Tax")),
    Field("gross", "amount", (*_GROSS, "Gross Amount", "Rechnungsbetrag", "Betrag", "Amount")),
    Field("open", "amount", ("Offen", "Offener Betrag", "Restbetrag", "Amount Due", "Balance")),
    Field("paid", "amount", ("Bezahlter Betrag", "Gezahlt", "Zahlbetrag", "Amount Paid")),
    Field("paid_on", "date", ("Bezahlt am", "Zahlungsdatum", "Zahldatum", "Payment Date")),
    Field("status", aliases=("Zahlungsstatus", "Bezahlt")),
    Field("currency", aliases=("Währung",)),
]
_EARLIEST = date(1990, 1, 1)
_PAID = {"bezahlt", "paid", "ausgeglichen", "beglichen", "ja", "yes"}
_OPEN = {
    "offen",
    "open",
    "unpaid",
    "unbezahlt",
    "fällig",
    "überfällig",
    "due",
    "overdue",
    "nein",
    "no",
}
_VOID = {"entwurf", "draft", "storniert", "cancelled", "canceled", "void", "voided"}


class Assumed(Record):
    """What a person says about figures that the file does not give."""

    status: Literal["open", "paid"] | None = None
    vat_rate: Percent | None = None


@dataclass
class TakenOver:
    added: int = 0
    known: int = 0
    gross: Decimal = ZERO
    open: Decimal = ZERO
    new_contacts: list[str] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    trial: bool = False

    @property
    def text(self) -> Text:
        figures = {"gross": money(self.gross), "open": money(self.open)}
        counts = {"added": self.added, "known": self.known, "contacts": len(self.new_contacts)}
        return say("takeover.tried" if self.trial else "takeover.done", **figures, **counts)


NOTHING_ASSUMED = Assumed()


def import_invoices(
    ctx: Context,
    file: FileGiven,
    mapping: Mapping[str, str] | None = None,
    conventions: Conventions = UNSTATED,
    assumed: Assumed = NOTHING_ASSUMED,
    *,
    trial: bool = False,
) -> TakenOver:
    """All rows or none. Since an invoice can never be removed, a `trial` stores nothing."""
    policies.guard_import(ctx, "invoice.issue", "payment.record")
    table = tables.read(read_upload(file), FIELDS, mapping, conventions)
    table.require("date")
    if "net" not in table.mapping:
        table.require("gross")
    rows, result = list(table.rows()), TakenOver(trial=trial)
    with ctx.store.write() as db:
        importer = _Importer(ctx, db, table, assumed, result)
        for row in rows:
            importer.take(row)
        audit.record(
            ctx, db, "invoices.taken_over", "invoices", file=table.sheet.file, result=result
        )
        if trial:
            db.rollback()
    result.notes += table.notes
    return result


class _Importer:
    def __init__(self, ctx: Context, db: Db, table: Table, assumed: Assumed, result: TakenOver):
        self._ctx, self._db, self._table = ctx, db, table
        self._assumed, self._result = assumed, result
        self._usual_days = Company.load(db).due_in_days
        self._customers: dict[tuple[str, str], Contact] = {}

    def take(self, row: Row) -> None:
        values = row.values
        if (values.get("status") or "").lower() in _VOID:
            self._table.sheet.note("void", say("takeover.void", row=row.number))
            return
        for name in ("number", "customer", "date"):
            if not values[name]:
                raise self._fault(row, name, "books.empty_cell")
        if (values.get("currency") or "EUR").upper() not in ("EUR", "€", "EURO"):
            raise self._fault(row, "currency", "takeover.foreign")
        if not re.fullmatch(r".{1,60}", values["number"]):
            raise self._fault(row, "number", "takeover.bad_number")
        if not _EARLIEST <= values["date"] <= self._ctx.today():
            raise self._fault(row, "date", "takeover.bad_date", day=values["date"])
        net, gross = self._amounts(row)
        if self._is_known(row, gross):
            self._result.known += 1
            return
        self._book(row, self._customer(row), net, gross, self._open(row, gross))

    def _book(self, row: Row, buyer: Contact, net: Decimal, gross: Decimal, left: Decimal) -> None:
        issued: date = row.values["date"]
        days = self._usual_days if buyer.payment_days is None else buyer.payment_days
        due_date = row.values.get("due_date") or issued + timedelta(days)
        invoice_id = insert(
            self._db,
            invoices.invoices,
            kind="credit_note" if gross < 0 else "invoice",
            number=row.values["number"],
            contact_id=buyer.id,
            buyer_name=buyer.name,
            issue_date=issued,
            due_date=due_date,
            net=net,
            vat=gross - net,
            gross=gross,
            due=gross,
            created_at=self._ctx.now(),
        )
        self._db.execute(
            balances.balances.insert(), balances.opening(invoice_id, gross, left, due_date)
        )
        if left != gross:
            paid_on = row.values.get("paid_on") or min(due_date, self._ctx.today())
            paid = {"invoice_id": invoice_id, "paid_on": paid_on, "amount": gross - left}
            self._db.execute(
                payments.insert(), paid | {"skonto": 0, "method": "taken_over", "note": ""}
            )
        self._result.added += 1
        self._result.gross += gross
        self._result.open += left

    def _amounts(self, row: Row) -> tuple[Decimal, Decimal]:
        net, vat, gross = (row.values.get(name) for name in ("net", "vat", "gross"))
        rate = self._assumed.vat_rate
        if net is not None and gross is not None:
            if vat is not None and abs(net + vat - gross) > CENT:
                raise self._fault(row, "gross", "takeover.sum", sum=money(net + vat))
            return net, gross
        known = gross if net is None else net
        if known is None:
            raise self._fault(row, "gross", "books.empty_cell")
        if vat is None:
            if rate is None:
                raise self._fault(row, "vat", "takeover.no_vat")
            share = rate / (100 + rate if net is None else 100)
            vat = cents(known * share)
        return (known - vat, known) if net is None else (known, known + vat)

    def _open(self, row: Row, gross: Decimal) -> Decimal:
        stated: Decimal | None = row.values.get("open")
        paid: Decimal | None = row.values.get("paid")
        status = (row.values.get("status") or "").lower()
        if stated is not None:
            return stated
        if status in _PAID:
            return ZERO
        if paid is not None:
            return gross - paid
        if status in _OPEN:
            return gross
        if row.values.get("paid_on") and not status:
            return ZERO
        if self._assumed.status:
            return gross if self._assumed.status == "open" else ZERO
        # An empty cell says "nothing": nothing open, or nothing paid.
        if not status and {"open", "paid", "paid_on"} & set(row.values):
            return ZERO if "open" in row.values else gross
        raise self._fault(row, "status", "takeover.no_status")

    def _is_known(self, row: Row, gross: Decimal) -> bool:
        try:
            known = invoices.by_number(self._db, row.values["number"])
        except NotFound:
            return False
        if (known.issue_date, known.gross) != (row.values["date"], gross):
            details = {"day": known.issue_date, "gross": money(known.gross)}
            raise self._fault(
                row, "number", "takeover.number_taken", number=known.number, **details
            )
        return True

    def _customer(self, row: Row) -> Contact:
        number = customer_number(row.values.get("customer_number") or "")
        key = (" ".join(row.values["customer"].split()), number)
        if key not in self._customers:
            self._customers[key] = self._find_or_add(row, *key)
        return self._customers[key]

    def _find_or_add(self, row: Row, name: str, number: str) -> Contact:
        """Only a customer number or the very name counts: the link cannot be changed later."""
        columns = contacts.contacts.c
        found = contacts.table.where(self._db, columns.customer_number == number) if number else []
        found = found or contacts.table.where(self._db, columns.name_key == Name.read(name).key)
        if len(found) > 1:
            labels = "; ".join(contact.label for contact in found[:5])
            raise self._fault(row, "customer", "takeover.which_customer", candidates=labels)
        if found:
            return found[0]
        similar = contacts.match(self._db, name)
        if other := similar.contact or next(iter(similar.candidates), None):
            self._result.notes.append(say("takeover.similar", name=name, other=other.label))
        self._result.new_contacts.append(name)
        details = parse(ContactDetails, {"name": name, "customer_number": number})
        return contacts.load(self._db, contacts.add(self._db, details))

    def _fault(self, row: Row, name: str, key: str, **values: object) -> BadInput:
        return self._table.error(row.number, name, say(key, **values))

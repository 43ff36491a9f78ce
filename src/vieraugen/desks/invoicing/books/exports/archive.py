"""A period's invoicing for an auditor (§ 147 (6) AO): tables, original files and checksums."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZipExtFile, ZipFile

import sqlalchemy as sa

from vieraugen.core import audit, cards
from vieraugen.core.actors import users
from vieraugen.core.context import Context
from vieraugen.desks.invoicing.books.exports import gdpdu
from vieraugen.desks.invoicing.books.exports.gdpdu import Kind, Sheet
from vieraugen.desks.invoicing.books.payments import payments
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.invoices import invoice_files, invoices
from vieraugen.desks.invoicing.receiving.bills import bills
from vieraugen.desks.invoicing.snapshot import Issued
from vieraugen.errors import BadInput
from vieraugen.services import documents
from vieraugen.services.contacts import contacts
from vieraugen.store.database import Db
from vieraugen.texts import say

Condition = sa.ColumnElement[bool]
_KINDS: dict[type, Kind] = {sa.Date: "date", type(invoices.c.net.type): "amount"}


@dataclass(frozen=True)
class Archived:
    files: int
    log_intact: bool


def file_name(first: date, last: date) -> str:
    return f"Archiv_{first:%Y%m%d}_{last:%Y%m%d}.zip"


def export(ctx: Context, first: date, last: date, target: IO[bytes]) -> Archived:
    """Writes a ZIP archive. `target` must be open for reading too."""
    if first > last:
        raise BadInput("books.bad_period", first=first, last=last)
    with ctx.store.read() as db, ZipFile(target, "w", ZIP_DEFLATED) as archive:
        company, verdict = Company.load(db), audit.verify(db)
        originals = [_store(db, archive, *row) for row in _originals(db, first, last)]
        listed: dict[str, Kind] = {"Nummer": "text", "Datei": "text"}
        sheets = [*_sheets(db, first, last), Sheet("belege", listed, originals)]
        for sheet in sheets:
            gdpdu.write(sheet, archive.open(sheet.file, "w", force_zip64=True))
        archive.writestr("index.xml", gdpdu.index(sheets, company.name, company.city, first, last))
        log = verdict.problem or say("archive.log_intact", entries=verdict.entries)
        about = say("archive.readme", name=company.name, first=first, last=last, log=log)
        archive.writestr("LIESMICH.txt", f"{about.de}\n\n{about.en}\n")
        sums = [f"{_checksum(archive, name)}  {name}\n" for name in archive.namelist()]
        archive.writestr("SHA256SUMS", "".join(sums))
    with ctx.store.write() as db:
        audit.record(ctx, db, "books.exported", "archive", first=first, last=last)
    return Archived(len(originals), verdict.ok)


def _checksum(archive: ZipFile, name: str) -> str:
    with archive.open(name) as stream:
        return hashlib.file_digest(cast(ZipExtFile, stream), "sha256").hexdigest()


def _originals(db: Db, first: date, last: date) -> list[tuple[str, str, int]]:
    issued = (
        sa.select(invoices.c.number, invoice_files.c.document_id)
        .join_from(invoice_files, invoices)
        .where(invoices.c.issue_date.between(first, last))
        .order_by(invoice_files.c.document_id)
    )
    received = sa.select(bills.c.number, bills.c.document_id).where(_billed(first, last))
    return [
        (folder, number, document)
        for folder, query in (("ausgang", issued), ("eingang", received.order_by(bills.c.id)))
        for number, document in db.execute(query)
    ]


def _billed(first: date, last: date) -> Condition:
    """A bill whose date could not be read belongs to the day on which it came."""
    start, end = (datetime.combine(*at, UTC) for at in ((first, time.min), (last, time.max)))
    undated = bills.c.issue_date.is_(None) & bills.c.received_at.between(start, end)
    return bills.c.issue_date.between(first, last) | undated


def _store(db: Db, archive: ZipFile, folder: str, number: str, document_id: int) -> tuple[str, str]:
    document = documents.load(db, document_id)
    name = f"{folder}/{document.id}_{document.name}"
    archive.writestr(name, document.content)
    return number, name


def _sheets(db: Db, first: date, last: date) -> Iterator[Sheet]:
    issued = invoices.c.issue_date.between(first, last)
    paid = payments.c.paid_on.between(first, last)
    yield _selected(db, "rechnungen", _invoices(issued))
    columns: dict[str, Kind] = {"Nummer": "text", "Position": "text", "Beschreibung": "text"}
    columns |= {"Menge": "fine", "Einheit": "text", "Einzelpreis": "fine", "Netto": "amount"}
    yield Sheet("positionen", columns | {"Steuersatz": "amount"}, _positions(db, issued))
    columns = {"Nummer": "text", "Kategorie": "text", "Steuersatz": "amount", "Netto": "amount"}
    yield Sheet("steuer", columns | {"Umsatzsteuer": "amount"}, _taxes(db, issued))
    yield _selected(db, "zahlungen", _payments(paid))
    concerned = issued | invoices.c.id.in_(sa.select(payments.c.invoice_id).where(paid))
    yield _selected(db, "kunden", _customers(concerned))
    yield _selected(db, "eingangsrechnungen", _bills(_billed(first, last)))
    # All of it, and nothing that names a person: only a whole chain can be verified.
    yield _selected(db, "protokoll", audit.entries.select().order_by(audit.entries.c.seq))


def _selected(db: Db, name: str, query: sa.Select[*tuple[object, ...]]) -> Sheet:
    def rows() -> Iterator[Sequence[object]]:
        yield from db.execute(query.execution_options(yield_per=1000))

    kinds = {key: _KINDS.get(type(c.type), "text") for key, c in query.selected_columns.items()}
    return Sheet(name, kinds, rows())


def _named(**columns: sa.ColumnElement[object]) -> sa.Select[*tuple[object, ...]]:
    return sa.select(*(column.label(name) for name, column in columns.items()))


def _invoices(wanted: Condition) -> sa.Select[*tuple[object, ...]]:
    original, row = invoices.alias(), invoices.c
    query = _named(
        Nummer=row.number,
        Art=row.kind,
        Datum=row.issue_date,
        Faellig=row.due_date,
        Kunde=row.contact_id,
        Name=row.buyer_name,
        Netto=row.net,
        Umsatzsteuer=row.vat,
        Brutto=row.gross,
        Zahlbetrag=row.due,
        Bezug=original.c.number,
        Freigabe=users.c.name,
    )
    joined = (
        invoices.outerjoin(original, original.c.id == row.original_id)
        .outerjoin(cards.proposals, cards.proposals.c.id == row.proposal_id)
        .outerjoin(users, users.c.id == cards.proposals.c.decided_by)
    )
    return query.select_from(joined).where(wanted).order_by(row.id)


def _payments(wanted: Condition) -> sa.Select[*tuple[object, ...]]:
    row = payments.c
    query = _named(
        Zahlung=row.id,
        Nummer=invoices.c.number,
        Datum=row.paid_on,
        Betrag=row.amount,
        Skonto=row.skonto,
        Weg=row.method,
        Ruecknahme_von=row.reverses,
        Notiz=row.note,
    )
    return query.join_from(payments, invoices).where(wanted).order_by(row.id)


def _bills(wanted: Condition) -> sa.Select[*tuple[object, ...]]:
    row = bills.c
    query = _named(
        Nummer=row.number,
        Art=sa.case((row.is_credit, "credit_note"), else_="invoice"),
        Datum=row.issue_date,
        Lieferant=row.supplier,
        UStIdNr=row.vat_id,
        Waehrung=row.currency,
        Netto=row.total_net,
        Umsatzsteuer=row.total_vat,
        Brutto=row.total_gross,
        Erfasst=sa.case((row.recorded_at.is_(None), "nein"), else_="ja"),
    )
    return query.where(wanted).order_by(row.id)


def _customers(concerned: Condition) -> sa.Select[*tuple[object, ...]]:
    row = contacts.c
    query = _named(
        Kunde=row.id,
        Debitor=row.debtor_account,
        Name=row.name,
        Strasse=row.street,
        PLZ=row.postcode,
        Ort=row.city,
        Land=row.country,
        UStIdNr=row.vat_id,
    )
    theirs = sa.select(invoices.c.contact_id).where(concerned)
    return query.where(row.id.in_(theirs)).order_by(row.id)


def _snapshots(db: Db, wanted: Condition) -> Iterator[Issued]:
    query = sa.select(invoices.c.snapshot).where(wanted, invoices.c.snapshot.is_not(None))
    stored = db.scalars(query.order_by(invoices.c.id).execution_options(yield_per=200))
    return map(Issued.model_validate, stored)


def _positions(db: Db, wanted: Condition) -> Iterator[Sequence[object]]:
    for invoice in _snapshots(db, wanted):
        for place, line in enumerate(invoice.lines, 1):
            priced = (line.quantity, line.unit, line.unit_price, line.net, line.vat_rate)
            yield invoice.number, place, line.description, *priced


def _taxes(db: Db, wanted: Condition) -> Iterator[Sequence[object]]:
    for invoice in _snapshots(db, wanted):
        for share in invoice.booked:
            yield invoice.number, share.category, share.rate, share.net, share.vat

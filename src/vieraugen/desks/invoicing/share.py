"""What the books hold about a person. Most of it the law says to keep."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

import sqlalchemy as sa

from vieraugen.core import cards
from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Going, Holding, Keep, Mentions, Share, delete_rows
from vieraugen.desks.invoicing import recurring
from vieraugen.desks.invoicing.articles import articles
from vieraugen.desks.invoicing.books.bank.lines import bank_lines
from vieraugen.desks.invoicing.books.payments import payments
from vieraugen.desks.invoicing.company import Letterhead
from vieraugen.desks.invoicing.contacts.share import ContactShare, own_contacts
from vieraugen.desks.invoicing.invoices import invoice_files, invoices
from vieraugen.desks.invoicing.offers import offers
from vieraugen.desks.invoicing.receiving.bills import bills
from vieraugen.desks.invoicing.recurring import schedules
from vieraugen.services import contacts
from vieraugen.services.documents import documents
from vieraugen.services.privacy import files, retention
from vieraugen.services.privacy.office_share import cards_where
from vieraugen.services.search import share as index
from vieraugen.store.database import Db


class BooksShare(Share):
    """Issued invoices, payments and bank statements stay even after their period has ended."""

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        theirs = [id for own in own_contacts(db, person) for id in contacts.ids_of(db, own)]
        yield from _invoices(ctx, db, person, theirs)
        yield from _offers(ctx, db, person, theirs)
        yield from _bills(ctx, db, person)
        yield from _bank(db, person)

    def holds(self, ctx: Context, db: Db, found: Holding) -> Keep | None:
        if found.kind == "mail":
            carried = db.execute(bills.select().filter_by(mail_id=found.id)).all()
            return retention.invoice(db, max(map(_day_of, carried))) if carried else None
        if found.kind == "document":
            return _as_a_voucher(db, int(found.id))
        if found.kind == "proposal":
            card = cards.load(db, int(found.id))
            # Without its card, a received bill could not be booked, nor a failed invoice finished.
            waits = card.status == "open" and card.action == "bill.record"
            issued = sa.select(invoices.c.id).filter_by(proposal_id=card.id)
            if waits or (card.status == "failed" and db.scalar(issued)):
                return Keep("unfinished")
        return None

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        released: list[int] = []
        for table, kind in ((offers, "offer"), (bills, "bill")):
            for id in going[kind]:
                released += filter(
                    None, db.scalars(sa.select(table.c.document_id).filter_by(id=id))
                )
            delete_rows(db, table.c.id, going[kind])
        for id in going["mail"]:
            db.execute(bills.update().filter_by(mail_id=id).values(mail_id=None))
        return released

    def uses(self, db: Db, document_id: int) -> bool:
        return Letterhead.load(db).logo == document_id


def _addressed(db: Db, person: Person, theirs: list[int], table: sa.Table) -> Iterator[Any]:
    """Invoices or offers, each with whether it is made out to the person."""
    ids = person.keys(db, table.c.id, table.c.buyer_name, table.c.snapshot)
    ids |= set(db.scalars(sa.select(table.c.id).where(table.c.contact_id.in_(theirs))))
    for id in sorted(ids):
        row = db.execute(table.select().filter_by(id=id)).one()
        yield row, row.contact_id in theirs or person.named_in(row.buyer_name)


def _invoices(ctx: Context, db: Db, person: Person, theirs: list[int]) -> Iterator[Holding]:
    for row, own in _addressed(db, person, theirs, invoices):
        stored = db.scalars(sa.select(invoice_files.c.document_id).filter_by(invoice_id=row.id))
        content = sa.select(*invoices.c["number", "buyer_name", "issue_date", "gross", "snapshot"])
        paid = sa.select(*payments.c["paid_on", "amount", "method", "note"])
        yield Holding(
            "invoice",
            row.id,
            row.number,
            f"/invoices/{row.id}",
            own=own,
            keep=retention.invoice(db, row.issue_date, fixed=True),
            rows=(content.filter_by(id=row.id), paid.filter_by(invoice_id=row.id)),
            files=tuple(stored),
        )
        yield from cards_where(ctx, db, cards.proposals.c.id == row.proposal_id)


def _offers(ctx: Context, db: Db, person: Person, theirs: list[int]) -> Iterator[Holding]:
    for row, own in _addressed(db, person, theirs, offers):
        yield Holding(
            "offer",
            row.id,
            row.number,
            f"/offers/{row.id}",
            own=own,
            keep=retention.letter(row.issue_date),
            rows=(sa.select(offers.c.snapshot).filter_by(id=row.id),),
            files=(row.document_id,) if row.document_id else (),
        )
        made = cards.proposals.c.action == "offer.issue", cards.proposals.c.record_id == row.id
        yield from cards_where(ctx, db, *made)


def _bills(ctx: Context, db: Db, person: Person) -> Iterator[Holding]:
    ids = person.keys(db, bills.c.id, bills.c.supplier, bills.c.findings)
    for id in sorted(ids.union(index.ids_naming(db, person, "bills"))):
        row = db.execute(bills.select().filter_by(id=id)).one()
        figures = sa.select(*bills.c["supplier", "number", "issue_date", "total_gross", "ibans"])
        yield Holding(
            "bill",
            id,
            f"{row.supplier} {row.number}",
            f"/bills/{id}",
            own=person.named_in(row.supplier),
            keep=_keep_bill(ctx, db, row),
            rows=(figures.filter_by(id=id), index.text_query(id, "bills")),
            files=(row.document_id,),
        )
        yield from cards_where(ctx, db, cards.proposals.c.id == row.proposal_id)


def _keep_bill(ctx: Context, db: Db, bill: sa.Row[Any]) -> Keep:
    keep = retention.invoice(db, _day_of(bill))
    waits = bill.proposal_id and cards.load(db, bill.proposal_id).status == "open"
    return Keep("unfinished") if waits and not keep.stands(ctx.today()) else keep


def _day_of(bill: sa.Row[Any]) -> date:
    """The later day, since the date of issue may have been misread."""
    received: date = bill.received_at.astimezone().date()
    return max(bill.issue_date or received, received)


def _bank(db: Db, person: Person) -> Iterator[Holding]:
    for id in sorted(person.keys(db, bank_lines.c.id, bank_lines.c.payer, bank_lines.c.purpose)):
        query = sa.select(*bank_lines.c["booked_on", "amount", "payer", "iban", "purpose"])
        line = db.execute(query := query.filter_by(id=id)).one()
        keep = retention.voucher(db, line.booked_on, fixed=True)
        own = person.named_in(line.payer)
        yield Holding("bank_line", id, line.purpose, own=own, keep=keep, rows=(query,))
    statements = documents.c.id.in_(sa.select(bank_lines.c.statement))
    yield from (files.holding(db, id) for id in files.naming(db, person, statements))


def _as_a_voucher(db: Db, document_id: int) -> Keep | None:
    """A stored file that is also a bank statement, an issued invoice or a received one."""
    booked = sa.select(sa.func.max(bank_lines.c.booked_on)).filter_by(statement=document_id)
    issued = sa.select(invoices.c.issue_date).join(invoice_files).filter_by(document_id=document_id)
    if day := db.scalar(booked) or db.scalar(issued.limit(1)):
        return retention.voucher(db, day, fixed=True)
    bill = db.execute(bills.select().filter_by(document_id=document_id)).first()
    return retention.invoice(db, _day_of(bill)) if bill else None


class Schedules(Mentions):
    def holds(self, ctx: Context, db: Db, found: Holding) -> Keep | None:
        is_running = found.kind == "schedule" and recurring.load(db, int(found.id)).next_day
        return Keep("recurring") if is_running else None


SHARES = [
    ContactShare(),
    BooksShare(),
    Schedules("schedule", schedules, "buyer_name", "draft", "trouble"),
    Mentions("payment", payments, "note"),
    Mentions("article", articles, "details"),
]

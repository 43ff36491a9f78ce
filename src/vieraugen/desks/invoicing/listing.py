"""Invoices newest first, with where each stands. Every query here is served by an index."""

from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal
from typing import Literal

import sqlalchemy as sa

from vieraugen.core.blocks import Table
from vieraugen.desks.invoicing import numbering, wording
from vieraugen.desks.invoicing.books.balances import balances
from vieraugen.desks.invoicing.invoices import ENTRIES, Entry, invoices, is_cancelled
from vieraugen.services.contacts.names import Name
from vieraugen.services.contacts.table import begins_with, contact_words, contacts
from vieraugen.store.database import Db
from vieraugen.texts import money, say

State = Literal["open", "overdue", "settled", "to_refund", "cancelled", "offset"]
_FEW_CUSTOMERS = 30
_MOST_WORDS = 10


@dataclass(frozen=True)
class Listed(Entry):
    """A correction, credit note or cancellation is `offset` against its invoice's `open`."""

    open: Decimal | None
    state: State


_WITH_BALANCE = ENTRIES.add_columns(
    balances.c.open, balances.c.due_date.label("payable_by"), is_cancelled.label("cancelled")
).outerjoin(balances, balances.c.invoice_id == invoices.c.id)


def newest(
    db: Db, today: date, search: str = "", limit: int | None = None, offset: int = 0
) -> list[Listed]:
    """`search` is an invoice's number or its counter, or the start of a customer's words."""
    wanted = [matching(db, search.strip())] if search.strip() else []
    return select(db, today, *wanted, limit=limit, offset=offset)


def select(
    db: Db, today: date, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Listed]:
    query = _WITH_BALANCE.where(*wanted).order_by(
        invoices.c.issue_date.desc(), invoices.c.id.desc()
    )
    return [_listed(row, today) for row in db.execute(query.limit(limit).offset(offset))]


def one(db: Db, today: date, invoice_id: int) -> Listed:
    return _listed(db.execute(_WITH_BALANCE.where(invoices.c.id == invoice_id)).one(), today)


def as_table(found: list[Listed]) -> Table:
    names = ["number", "date", "kind", "customer", "amount", "open", "state"]
    rows = [
        (
            entry.number,
            entry.issue_date,
            wording.kind_name(entry.kind),
            entry.buyer_name,
            money(entry.due),
            money(entry.open) if entry.open else "",
            say(f"invoice.state.{entry.state}"),
        )
        for entry in found
    ]
    links = [f"/invoices/{entry.id}" for entry in found]
    return Table.of([say(f"invoice.column.{name}") for name in names], rows, (4, 5), links)


def matching(db: Db, search: str) -> sa.ColumnElement[bool]:
    numbered = numbering.named(invoices, search)
    if db.scalar(sa.select(sa.exists().where(numbered))):
        return numbered
    words = Name.read(search).words[:_MOST_WORDS]
    if not words:
        return sa.false()
    holders = (sa.select(contact_words.c.contact_id).where(begins_with(word)) for word in words)
    customers = sa.select(contacts.c.id).where(*(contacts.c.id.in_(query) for query in holders))
    few = db.scalars(customers.limit(_FEW_CUSTOMERS + 1)).all()
    if len(few) <= _FEW_CUSTOMERS:
        return invoices.c.contact_id.in_(few)
    # With so many, going through the newest invoices fills a page sooner than sorting theirs.
    theirs = contact_words.c.contact_id == invoices.c.contact_id
    return sa.and_(*(sa.exists().where(theirs, begins_with(word)) for word in words))


def _listed(row: sa.Row[*tuple[object, ...]], today: date) -> Listed:
    state: State
    if row.original_id:
        state = "offset"
    elif row.open and row.open < 0:
        state = "to_refund"
    elif row.cancelled:
        state = "cancelled"
    elif row.open:
        state = "overdue" if row.payable_by < today else "open"
    else:
        state = "settled"
    entry = {field.name: row._mapping[field.name] for field in fields(Entry)}
    return Listed(**entry, open=row.open, state=state)

"""Invoices that are not settled. A negative amount is the customer's credit."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core.blocks import Table
from vieraugen.desks.invoicing.books.balances import balances
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import money, say


@dataclass(frozen=True)
class OpenItem:
    invoice_id: int
    number: str
    contact_id: int
    customer: str
    issue_date: date
    due_date: date
    billed: Decimal
    open: Decimal

    def days_overdue(self, today: date) -> int:
        return max((today - self.due_date).days, 0) if self.open > 0 else 0

    @property
    def link(self) -> str:
        return f"/invoices/{self.invoice_id}"


UNSETTLED = balances.c.settled == sa.false()
_ITEMS = sa.select(
    balances.c.invoice_id,
    invoices.c.number,
    contacts.current_id(invoices.c.contact_id),
    *invoices.c["buyer_name", "issue_date"],
    *balances.c["due_date", "billed", "open"],
).join_from(balances, invoices)


def overdue_on(day: date) -> sa.ColumnElement[bool]:
    return (balances.c.due_date < day) & (balances.c.open > 0)


def listing(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[OpenItem]:
    """The longest overdue come first."""
    query = _ITEMS.where(UNSETTLED, *wanted).order_by(balances.c.due_date, balances.c.invoice_id)
    return [OpenItem(*row) for row in db.execute(query.limit(limit).offset(offset))]


def of_contact(db: Db, contact_id: int) -> list[OpenItem]:
    ids = contacts.ids_of(db, contact_id)
    theirs = sa.select(invoices.c.id).where(invoices.c.contact_id.in_(ids))
    return listing(db, balances.c.invoice_id.in_(theirs.correlate(None)))


def balance_of(db: Db, first_id: int) -> OpenItem:
    """Also of a settled invoice."""
    return OpenItem(*db.execute(_ITEMS.where(balances.c.invoice_id == first_id)).one())


def total(db: Db, *wanted: sa.ColumnElement[bool]) -> Decimal:
    amount = db.scalar(sa.select(sa.func.sum(balances.c.open)).where(UNSETTLED, *wanted))
    return amount or Decimal("0.00")


def as_table(items: Sequence[OpenItem], today: date) -> Table:
    head = ["invoice", "customer", "due", "days_overdue", "billed", "open"]
    rows = [
        (
            i.number,
            i.customer,
            i.due_date,
            i.days_overdue(today) or "",
            money(i.billed),
            money(i.open),
        )
        for i in items
    ]
    links = [item.link for item in items]
    return Table.of([say(f"books.{name}") for name in head], rows, [3, 4, 5], links)

"""What is open on each invoice, kept up to date so that no list has to add up all the books.

A balance belongs to the first invoice of a chain, and covers its corrections and credit notes.
"""

from datetime import date
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core import cards, proposals
from vieraugen.core.context import Context
from vieraugen.store.columns import Cents, metadata
from vieraugen.store.database import Db

balances = sa.Table(
    "invoice_balances",
    metadata,
    sa.Column("invoice_id", sa.ForeignKey("invoices.id"), primary_key=True),
    sa.Column("due_date", sa.Date, nullable=False),
    sa.Column("billed", Cents, nullable=False),
    sa.Column("open", Cents, nullable=False),
    sa.Column("settled", sa.Boolean, nullable=False),
    sa.Index(None, "settled", "due_date", "invoice_id", "open"),
)
reminders = sa.Table(
    "invoice_reminders",
    metadata,
    sa.Column("invoice_id", sa.ForeignKey("invoices.id"), primary_key=True),
    sa.Column("proposal_id", sa.ForeignKey("proposals.id"), primary_key=True),
)


def bill(ctx: Context, db: Db, first_id: int, amount: Decimal, due_date: date) -> None:
    """A further demand moves the due date; a credit does not."""
    known = db.execute(balances.select().where(balances.c.invoice_id == first_id)).first()
    if known is None:
        db.execute(balances.insert(), opening(first_id, amount, amount, due_date))
        return
    due_date = max(due_date, known.due_date) if amount > 0 else known.due_date
    _change(ctx, db, first_id, known.open + amount, billed=known.billed + amount, due_date=due_date)


def settle(ctx: Context, db: Db, first_id: int, amount: Decimal) -> None:
    before = db.execute(sa.select(balances.c.open).where(balances.c.invoice_id == first_id))
    _change(ctx, db, first_id, before.scalar_one() - amount)


def opening(first_id: int, billed: Decimal, left: Decimal, due_date: date) -> dict[str, object]:
    row = {"invoice_id": first_id, "due_date": due_date, "billed": billed}
    return row | {"open": left, "settled": not left}


def _change(ctx: Context, db: Db, first_id: int, left: Decimal, **others: object) -> None:
    this = balances.update().where(balances.c.invoice_id == first_id)
    db.execute(this.values(open=left, settled=not left, **others))
    _withdraw_reminders(ctx, db, first_id)


def _withdraw_reminders(ctx: Context, db: Db, first_id: int) -> None:
    """A reminder that still waits for approval would now demand a wrong amount."""
    waiting = (
        sa.select(reminders.c.proposal_id)
        .join(cards.proposals)
        .where(reminders.c.invoice_id == first_id, cards.proposals.c.status == "open")
    )
    for proposal_id in db.scalars(waiting).all():
        proposals.withdraw(ctx, db, proposal_id, invoice=first_id)

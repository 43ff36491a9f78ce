"""After a restore, only a person knows which numbers were spent since the backup.

§ 14 (4) no. 4 UStG: a number is given once. So the first card says which one it would get, and the
action `invoice.last_number` moves the series on and puts the gap on record.
"""

from collections.abc import Iterator, Sequence
from datetime import date

import sqlalchemy as sa

from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Facts, Paragraph
from vieraugen.core.cards import revisions
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Line, Record, field_label
from vieraugen.desks.invoicing import numbering
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.invoices import invoices, next_number
from vieraugen.desks.invoicing.numbering import IssuedSinceBackup
from vieraugen.desks.invoicing.snapshot import Invoice
from vieraugen.errors import BadInput
from vieraugen.services.backup.history import Restore, last_restore, was_waiting
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


def since_the_backup(db: Db, invoice: Invoice, today: date) -> Iterator[Finding]:
    restore = last_restore(db)
    if restore is None or invoice.kind == "offer":
        return
    if not _is_confirmed(db, restore):
        number = next_number(db, invoice.issue_date or today).number
        yield Finding.warning("number-restored", when=restore.taken_at, number=number)
    stored = revisions.c.payload
    same_buyer = stored["buyer", "id"].as_integer() == invoice.buyer.id
    same_amount = stored["amount_due"].as_string() == str(invoice.amount_due)
    if was_waiting(db, restore, "invoice.issue", same_buyer, same_amount):
        yield Finding.warning("invoice-restored", when=restore.taken_at)


def _is_confirmed(db: Db, restore: Restore) -> bool:
    """A person has stated the last number, or approved an invoice with the warning."""
    last_booked = sa.select(invoices.c.created_at).where(invoices.c.counter.is_not(None))
    confirmations = (
        db.scalar(last_booked.order_by(invoices.c.id.desc()).limit(1)),
        IssuedSinceBackup.load(db).stated_at,
    )
    return any(at and at >= restore.restored_at for at in confirmations)


class LastNumber(Record):
    last_number: Line


class Gap(LastNumber):
    """`known` is the last counter of the series that the books hold."""

    series: str
    counter: int
    known: int

    @property
    def missing(self) -> int:
        return self.counter - self.known


class StateLastNumber(Action[LastNumber, Gap]):
    name = "invoice.last_number"
    in_menu = False
    draft = LastNumber
    payload = Gap

    def complete(self, ctx: Context, db: Db, draft: LastNumber) -> Gap:
        number_format = Company.load(db).number_format
        last = numbering.read(number_format, draft.last_number)
        if last is None:
            raise BadInput("last_number.unlike", number=draft.last_number, format=number_format)
        known = numbering.last_counter(db, invoices, last.series) or 0
        return Gap(last_number=last.number, series=last.series, counter=last.counter, known=known)

    def check(self, ctx: Context, db: Db, payload: Gap) -> Iterator[Checked]:
        yield ran("number-restored", _fits_the_books(db, payload))

    def summary(self, payload: Gap) -> Text:
        return say("last_number.summary", number=payload.last_number)

    def preview(self, payload: Gap) -> Sequence[Block]:
        facts = Facts.of(
            (field_label("last_number"), payload.last_number),
            (say("last_number.missing"), max(payload.missing, 0)),
        )
        return [facts, Paragraph(say("last_number.about"), "quiet")]

    def book(self, ctx: Context, db: Db, payload: Gap, proposal_id: int) -> int:
        counters = IssuedSinceBackup.load(db).counters | {payload.series: payload.counter}
        stated = IssuedSinceBackup(counters=counters, stated_at=ctx.now())
        stated.store(ctx, db, proposal=proposal_id)
        return proposal_id

    def deliver(self, ctx: Context, payload: Gap, record_id: int) -> Delivery:
        return Delivery(say("last_number.done", number=payload.last_number))


def _fits_the_books(db: Db, gap: Gap) -> Iterator[Finding]:
    if last_restore(db) is None:
        yield Finding.error("number-no-restore")
    elif gap.missing < 0:
        yield Finding.error("number-too-low", "last_number")
    elif gap.missing:
        yield Finding.warning("number-gap", "last_number", count=gap.missing)

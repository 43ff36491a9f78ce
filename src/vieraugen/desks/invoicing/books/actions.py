"""The actions `payment.record` and `payment.reverse`."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from vieraugen.core.actions import Action, Delivery, Stakes
from vieraugen.core.blocks import Block, Facts
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Line, Record
from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.amounts import cents
from vieraugen.desks.invoicing.books import open_items, payments
from vieraugen.desks.invoicing.books.bank import lines
from vieraugen.desks.invoicing.books.payments import Payment
from vieraugen.desks.invoicing.drafts import Day, NameOrId
from vieraugen.store.database import Db
from vieraugen.texts import Text, money, say

Amount = Annotated[Decimal, Field(gt=-(10**12), lt=10**12, decimal_places=2)]
_SUGGESTED = 500


class PaymentDraft(Record):
    """Left out, the amount is what is open and the day is today, or both are the bank line's."""

    invoice: NameOrId
    amount: Amount | None = None
    paid_on: Day | None = None
    skonto: Annotated[Amount, Field(ge=0)] | None = None
    method: Literal["bank", "cash"] = "bank"
    note: Line = ""
    bank_line: Annotated[int | None, Field(json_schema_extra={"widget": "hidden"})] = None


class Received(Record):
    invoice_id: int
    invoice: str
    customer: str
    amount: Decimal
    skonto: Decimal
    paid_on: date
    method: Literal["bank", "cash"]
    note: str
    bank_line: lines.BankLine | None
    open_before: Decimal

    @property
    def open_after(self) -> Decimal:
        return self.open_before - self.amount - self.skonto


class ReversalDraft(Record):
    payment: int
    reason: Line = ""


class Reversal(Record):
    payment: Payment
    reason: str


class RecordPayment(Action[PaymentDraft, Received]):
    name = "payment.record"
    draft = PaymentDraft
    payload = Received

    def complete(self, ctx: Context, db: Db, draft: PaymentDraft) -> Received:
        item = open_items.balance_of(db, invoices.by_number(db, draft.invoice).first_id)
        line = lines.load(db, draft.bank_line) if draft.bank_line else None
        paid_on = draft.paid_on or (line.booked_on if line else ctx.today())
        amount, skonto = draft.amount, draft.skonto
        if amount is None:
            amount = lines.unassigned(db, line) if line else item.open - (skonto or 0)
        if skonto is None:
            skonto = payments.skonto_taken(db, item, amount, paid_on)
        return Received(
            invoice_id=item.invoice_id,
            invoice=item.number,
            customer=item.customer,
            amount=cents(amount),
            skonto=cents(skonto),
            paid_on=paid_on,
            method=draft.method,
            note=draft.note,
            bank_line=line,
            open_before=item.open,
        )

    def check(self, ctx: Context, db: Db, payload: Received) -> Iterator[Checked]:
        yield ran("payment-amount", _fits_the_invoice(db, payload))
        yield ran("payment-date", _plausible_day(ctx, db, payload))
        yield ran("payment-once", _booked_once(db, payload))

    def stakes(self, ctx: Context, db: Db, payload: Received) -> Iterator[Stakes]:
        yield Stakes(abs(payload.amount) + payload.skonto)

    def summary(self, payload: Received) -> Text:
        key = "payment.refund_summary" if payload.amount < 0 else "payment.summary"
        amount = money(abs(payload.amount))
        return say(key, amount=amount, customer=payload.customer, invoice=payload.invoice)

    def preview(self, payload: Received) -> Sequence[Block]:
        facts = Facts.of(
            (say("books.invoice"), payload.invoice),
            (say("books.customer"), payload.customer),
            (say("books.paid_on"), payload.paid_on),
            (say("books.method"), say(f"choice.{payload.method}")),
            (say("payment.open_before"), money(payload.open_before)),
            (say("books.payment"), money(payload.amount)),
            (say("field.skonto"), money(payload.skonto) if payload.skonto else None),
            (say("payment.open_after"), money(payload.open_after)),
            (say("books.note"), payload.note),
        )
        return [facts, payload.bank_line.facts()] if payload.bank_line else [facts]

    def book(self, ctx: Context, db: Db, payload: Received, proposal_id: int) -> int:
        return payments.book(
            ctx,
            db,
            payload.invoice_id,
            payload.amount,
            payload.skonto,
            paid_on=payload.paid_on,
            method=payload.method,
            note=payload.note,
            bank_line=payload.bank_line and payload.bank_line.id,
            proposal_id=proposal_id,
        )

    def deliver(self, ctx: Context, payload: Received, record_id: int) -> Delivery:
        key = "payment.booked_partly" if payload.open_after else "payment.booked"
        text = say(key, invoice=payload.invoice, open=money(payload.open_after))
        return Delivery(text, link="/books/payments")

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return {"invoice": [item.number for item in open_items.listing(db, limit=_SUGGESTED)]}


def _fits_the_invoice(db: Db, paid: Received) -> Iterator[Finding]:
    values = {"invoice": paid.invoice, "open": money(abs(paid.open_after))}
    if not paid.amount:
        rule = "payment-zero" if paid.open_before else "payment-settled"
        yield Finding.error(rule, "amount", **values)
    elif paid.skonto and (paid.open_after < 0 or paid.amount < 0):
        yield Finding.error("payment-skonto-too-large", "skonto")
    elif paid.open_after < 0 < paid.amount:
        yield Finding.warning("payment-too-much", "amount", **values)
    elif paid.amount < 0 < paid.open_after:
        yield Finding.warning("payment-reopens", "amount", **values)
    elif paid.open_after > 0:
        yield Finding.info("payment-partial", "amount", **values)
    item = open_items.balance_of(db, paid.invoice_id)
    if paid.skonto and paid.skonto != payments.skonto_taken(db, item, paid.amount, paid.paid_on):
        yield Finding.warning("payment-skonto-not-agreed", "skonto", skonto=money(paid.skonto))


def _plausible_day(ctx: Context, db: Db, paid: Received) -> Iterator[Finding]:
    issued = invoices.entry(db, paid.invoice_id).issue_date
    if paid.paid_on > ctx.today():
        yield Finding.error("payment-in-future", "paid_on", day=paid.paid_on)
    elif paid.paid_on < issued:
        yield Finding.warning("payment-before-invoice", "paid_on", day=issued)


def _booked_once(db: Db, paid: Received) -> Iterator[Finding]:
    if paid.bank_line and not 0 < paid.amount <= (left := lines.unassigned(db, paid.bank_line)):
        yield Finding.error("payment-line-used", "amount", left=money(left))
    earlier = payments.newest(db, payments.payments.c.invoice_id == paid.invoice_id)
    undone = {payment.reverses for payment in earlier}
    for other in earlier:
        if (other.amount, other.paid_on) == (paid.amount, paid.paid_on) and other.id not in undone:
            yield Finding.warning("payment-twice", "amount", id=other.id)


class ReversePayment(Action[ReversalDraft, Reversal]):
    name = "payment.reverse"
    in_menu = False
    draft = ReversalDraft
    payload = Reversal

    def complete(self, ctx: Context, db: Db, draft: ReversalDraft) -> Reversal:
        return Reversal(payment=payments.load(db, draft.payment), reason=draft.reason)

    def check(self, ctx: Context, db: Db, payload: Reversal) -> Iterator[Checked]:
        wrong = payload.payment
        undone = wrong.reverses or payments.newest(db, payments.payments.c.reverses == wrong.id)
        yield ran(
            "payment-once", [Finding.error("payment-reversed", id=wrong.id)] if undone else []
        )

    def stakes(self, ctx: Context, db: Db, payload: Reversal) -> Iterator[Stakes]:
        yield Stakes(abs(payload.payment.amount) + abs(payload.payment.skonto))

    def summary(self, payload: Reversal) -> Text:
        wrong = payload.payment
        return say("payment.reverse_summary", amount=money(wrong.amount), invoice=wrong.number)

    def preview(self, payload: Reversal) -> Sequence[Block]:
        wrong = payload.payment
        return [
            Facts.of(
                (say("books.invoice"), wrong.number),
                (say("books.customer"), wrong.customer),
                (say("books.paid_on"), wrong.paid_on),
                (say("books.payment"), money(wrong.amount)),
                (say("field.skonto"), money(wrong.skonto) if wrong.skonto else None),
                (say("books.note"), payload.reason),
            )
        ]

    def book(self, ctx: Context, db: Db, payload: Reversal, proposal_id: int) -> int:
        """Dated today, since the payment's own month may be with the tax adviser already."""
        wrong = payload.payment
        return payments.book(
            ctx,
            db,
            wrong.invoice_id,
            -wrong.amount,
            -wrong.skonto,
            paid_on=ctx.today(),
            method=wrong.method,
            note=payload.reason,
            bank_line=wrong.bank_line,
            reverses=wrong.id,
            proposal_id=proposal_id,
        )

    def deliver(self, ctx: Context, payload: Reversal, record_id: int) -> Delivery:
        text = say("payment.reversed", invoice=payload.payment.number)
        return Delivery(text, link="/books/payments")

"""Setting up a recurring invoice, and ending one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta

from vieraugen.core.actions import Action, Delivery, Stakes
from vieraugen.core.blocks import Block, Facts, Paragraph
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Record, field_label
from vieraugen.desks.invoicing import recurring
from vieraugen.desks.invoicing.drafts import Day, InvoiceDraft, SaleDraft
from vieraugen.desks.invoicing.issuing import card, complete
from vieraugen.desks.invoicing.issuing.actions import IssueInvoice
from vieraugen.desks.invoicing.recurring import Every
from vieraugen.desks.invoicing.snapshot import Invoice
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, money, say

_FURTHEST_BACK = timedelta(days=366)


class Rhythm(Record):
    """The first period begins on `first_day`, and none begins after `last_day`."""

    every: Every = "month"
    first_day: Day
    last_day: Day | None = None
    in_arrears: bool = False


class RecurringDraft(Rhythm, SaleDraft):
    pass


class Recurring(Rhythm):
    """`first` is the invoice of the first period, as it would be today."""

    draft: InvoiceDraft
    first: Invoice


class StopDraft(Record):
    schedule: int


class Stop(StopDraft):
    buyer_name: str
    every: Every


class StartRecurring(Action[RecurringDraft, Recurring]):
    name = "recurring.start"
    draft = RecurringDraft
    payload = Recurring

    def complete(self, ctx: Context, db: Db, draft: RecurringDraft) -> Recurring:
        start, end = recurring.period(draft.every, draft.first_day, 0)
        sale = InvoiceDraft(**draft.model_dump(include=set(SaleDraft.model_fields)))
        first = complete.invoice(db, sale).model_copy(
            update={"supply_date": start, "supply_end": end}
        )
        return Recurring(
            **draft.model_dump(include=set(Rhythm.model_fields)),
            # By id, so that it outlives a change of name.
            draft=sale.model_copy(update={"buyer": f"#{first.buyer.id}"}),
            first=first,
        )

    def check(self, ctx: Context, db: Db, payload: Recurring) -> Iterable[Checked]:
        yield ran("schedule", _sensible(payload, ctx.today()))
        yield from IssueInvoice().check(ctx, db, payload.first)

    def stakes(self, ctx: Context, db: Db, payload: Recurring) -> Iterator[Stakes]:
        return IssueInvoice().stakes(ctx, db, payload.first)

    def summary(self, payload: Recurring) -> Text:
        every, amount = say(f"choice.{payload.every}"), money(payload.first.amount_due)
        return say("recurring.summary", buyer=payload.first.buyer.name, every=every, amount=amount)

    def preview(self, payload: Recurring) -> Sequence[Block]:
        rhythm = Facts.of(
            (field_label("every"), say(f"choice.{payload.every}")),
            (field_label("first_day"), payload.first_day),
            (field_label("last_day"), payload.last_day),
            (field_label("in_arrears"), payload.in_arrears),
        )
        return [rhythm, Paragraph(say("recurring.first"), "quiet"), *card.preview(payload.first)]

    def book(self, ctx: Context, db: Db, payload: Recurring, proposal_id: int) -> int:
        return insert(
            db,
            recurring.schedules,
            **payload.model_dump(include=set(Rhythm.model_fields)),
            buyer_name=payload.first.buyer.name,
            draft=payload.draft.model_dump(mode="json"),
            proposed=0,
            stopped=False,
        )

    def deliver(self, ctx: Context, payload: Recurring, record_id: int) -> Delivery:
        with ctx.store.read() as db:
            schedule = recurring.load(db, record_id)
        recurring.catch_up(ctx, schedule)
        return Delivery(
            say("recurring.started", buyer=schedule.buyer_name), link="/invoices/recurring"
        )

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return IssueInvoice().suggestions(ctx, db)


class StopRecurring(Action[StopDraft, Stop]):
    name = "recurring.stop"
    in_menu = False
    draft = StopDraft
    payload = Stop

    def complete(self, ctx: Context, db: Db, draft: StopDraft) -> Stop:
        schedule = recurring.load(db, draft.schedule)
        return Stop(schedule=schedule.id, buyer_name=schedule.buyer_name, every=schedule.every)

    def check(self, ctx: Context, db: Db, payload: Stop) -> Iterable[Checked]:
        ended = recurring.load(db, payload.schedule).next_day is None
        yield ran("schedule", [Finding.error("schedule-ended")] if ended else [])

    def summary(self, payload: Stop) -> Text:
        return say("recurring.stop", buyer=payload.buyer_name, every=say(f"choice.{payload.every}"))

    def preview(self, payload: Stop) -> Sequence[Block]:
        return [Paragraph(self.summary(payload)), Paragraph(say("recurring.waiting"), "quiet")]

    def book(self, ctx: Context, db: Db, payload: Stop, proposal_id: int) -> int:
        recurring.update(db, payload.schedule, stopped=True)
        return payload.schedule

    def deliver(self, ctx: Context, payload: Stop, record_id: int) -> Delivery:
        return Delivery(
            say("recurring.stopped", buyer=payload.buyer_name), link="/invoices/recurring"
        )


def _sensible(rhythm: Rhythm, today: date) -> Iterator[Finding]:
    if rhythm.last_day and rhythm.last_day < rhythm.first_day:
        yield Finding.error("schedule-never", field="last_day")
    if rhythm.first_day < today - _FURTHEST_BACK:
        yield Finding.error("schedule-too-old", field="first_day")
    elif recurring.period(rhythm.every, rhythm.first_day, 0)[1] < today:
        yield Finding.warning("schedule-catches-up", field="first_day", date=rhythm.first_day)

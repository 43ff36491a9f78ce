"""Reminders: one proposed mail for each customer, with all that is overdue. Code writes it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from vieraugen.core import cards, proposals
from vieraugen.core.cards import Origin, Source
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding, ran
from vieraugen.desks.invoicing.books import letters, open_items
from vieraugen.desks.invoicing.books.balances import reminders
from vieraugen.desks.invoicing.books.open_items import OpenItem
from vieraugen.desks.invoicing.books.settings import ReminderSettings
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.snapshot import total
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact
from vieraugen.services.mail.drafts import MailDraft
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, money, say

LAST_LEVEL = 3


@dataclass(frozen=True)
class History:
    """An invoice's reminders: how many were approved and when last, and one that still waits."""

    sent: int = 0
    last: date | None = None
    waiting: int | None = None

    def is_within(self, days: int, today: date) -> bool:
        return self.last is not None and (today - self.last).days < days


@dataclass(frozen=True)
class Reminded:
    proposals: tuple[int, ...]
    notes: tuple[Text, ...]

    @property
    def text(self) -> Text:
        return say(
            "reminder.proposed" if self.proposals else "reminder.none", n=len(self.proposals)
        )


def history(db: Db, invoice_id: int) -> History:
    return histories(db, [invoice_id])[0]


def histories(db: Db, invoice_ids: list[int]) -> list[History]:
    proposal = cards.proposals.c
    made = db.execute(
        sa.select(reminders.c.invoice_id, proposal.id, proposal.status, proposal.decided_at)
        .join_from(reminders, cards.proposals)
        .where(reminders.c.invoice_id.in_(invoice_ids), proposal.status != "rejected")
    ).all()

    def of(invoice_id: int) -> History:
        its = [row for row in made if row.invoice_id == invoice_id]
        sent = [row.decided_at.astimezone().date() for row in its if row.status == "done"]
        waiting = next((row.id for row in its if row.status != "done"), None)
        return History(len(sent), max(sent, default=None), waiting)

    return [of(invoice_id) for invoice_id in invoice_ids]


def propose_due(ctx: Context) -> Reminded:
    made = []
    with ctx.store.write() as db:
        owing, notes = due(ctx, db)
        for contact, items in owing:
            prepared = proposals.prepare(ctx, db, "mail.send", draft(ctx, db, contact, items))
            made.append(proposals.add(ctx, db, prepared, Origin(_sources(items)), None))
            note_proposal(db, made[-1], items)
    return Reminded(tuple(made), tuple(notes))


def due(ctx: Context, db: Db) -> tuple[list[tuple[Contact, list[OpenItem]]], list[Text]]:
    """Whom to remind of what, and why others are left out who might have been."""
    settings, today, paying = ReminderSettings.load(db), ctx.today(), being_paid(db)
    late = open_items.overdue_on(today - timedelta(settings.remind_after_days - 1))
    by_contact: dict[int, list[OpenItem]] = defaultdict(list)
    notes = []
    for item in open_items.listing(db, late):
        past = history(db, item.invoice_id)
        if past.waiting or past.is_within(settings.remind_every_days, today):
            continue
        if item.invoice_id in paying:
            notes.append(say("reminder.being_paid", invoice=item.number))
        elif past.sent >= LAST_LEVEL:
            notes.append(say("reminder.exhausted", invoice=item.number, n=past.sent))
        else:
            by_contact[item.contact_id].append(item)
    owing = [(contacts.load(db, contact_id), items) for contact_id, items in by_contact.items()]
    notes += [say("reminder.no_email", name=c.name) for c, _ in owing if not c.email]
    return [(contact, items) for contact, items in owing if contact.email], notes


def being_paid(db: Db) -> set[int]:
    """Invoices for which a payment waits for approval."""
    return {card.payload["invoice_id"] for card in cards.open_for(db, "payment.record")}


def note_proposal(db: Db, proposal_id: int, items: Sequence[OpenItem]) -> None:
    rows = [{"invoice_id": item.invoice_id, "proposal_id": proposal_id} for item in items]
    db.execute(reminders.insert(), rows)


def origin(ctx: Context, db: Db, items: Sequence[OpenItem]) -> Origin:
    """For a reminder that somebody asked for, whether or not one is due."""
    pause, paying = ReminderSettings.load(db).remind_every_days, being_paid(db)
    doubts = []
    for item in items:
        past = history(db, item.invoice_id)
        if past.waiting or past.is_within(pause, ctx.today()):
            doubts.append(Finding.warning("reminder-again", invoice=item.number))
        if item.invoice_id in paying:
            doubts.append(Finding.warning("reminder-being-paid", invoice=item.number))
    return Origin(_sources(items), (ran("reminder-due", doubts),))


def _sources(items: Sequence[OpenItem]) -> tuple[Source, ...]:
    return tuple(Source(say("books.source", number=item.number), item.link) for item in items)


def draft(ctx: Context, db: Db, contact: Contact, items: Sequence[OpenItem]) -> MailDraft:
    company, language = Company.load(db), contact.language
    level = min(max(history(db, item.invoice_id).sent for item in items) + 1, LAST_LEVEL)
    listed = [
        say(
            "reminder.item",
            number=i.number,
            issued=i.issue_date,
            due=i.due_date,
            open=money(i.open),
        )
        for i in items
    ]
    demand = say(
        "reminder.demand",
        total=money(total(item.open for item in items)),
        deadline=ctx.today() + timedelta(ReminderSettings.load(db).days_to_pay),
    )
    account = (
        [say("reminder.account", name=company.name, iban=company.iban)] if company.iban else []
    )
    paragraphs = [
        say(f"reminder.opening.{level}"),
        join(listed, "\n"),
        join([demand, *account], "\n"),
        say(f"reminder.closing.{level}"),
    ]
    numbers = ", ".join(item.number for item in items[:3]) + (", …" if items[3:] else "")
    files = [file for item in items for file in letters.current_files(db, item.invoice_id)]
    return MailDraft(
        to=[contact.email],
        subject=say(f"reminder.subject.{level}", numbers=numbers)(language),
        body=letters.framed(company, contact, join(paragraphs, "\n\n")(language), language),
        attachments=files[:100],
    )

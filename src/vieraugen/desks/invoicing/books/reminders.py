"""Reminders: one proposed mail for each customer, with all that is overdue. Code writes it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from vieraugen.core import cards, proposals
from vieraugen.core.cards import Origin, Source
from vieraugen.core.context import Context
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
    proposal = cards.proposals.c
    made = db.execute(
        sa.select(proposal.id, proposal.status, proposal.decided_at)
        .join_from(reminders, cards.proposals)
        .where(reminders.c.invoice_id == invoice_id, proposal.status != "rejected")
    ).all()
    sent = [row.decided_at.astimezone().date() for row in made if row.status == "done"]
    waiting = next((row.id for row in made if row.status != "done"), None)
    return History(len(sent), max(sent, default=None), waiting)


def propose_due(ctx: Context) -> Reminded:
    """Leaves out whoever was reminded lately, has a reminder waiting, or seems to have paid."""
    made, notes = [], []
    with ctx.store.write() as db:
        settings, today = ReminderSettings.load(db), ctx.today()
        late = open_items.overdue_on(today - timedelta(settings.remind_after_days - 1))
        paying = being_paid(db)
        by_contact: dict[int, list[OpenItem]] = defaultdict(list)
        for item in open_items.listing(db, late):
            past = history(db, item.invoice_id)
            recently = past.last and (today - past.last).days < settings.remind_every_days
            if past.waiting or recently:
                continue
            if item.invoice_id in paying:
                notes.append(say("reminder.being_paid", invoice=item.number))
            elif past.sent >= LAST_LEVEL:
                notes.append(say("reminder.exhausted", invoice=item.number, n=past.sent))
            else:
                by_contact[item.contact_id].append(item)
        for contact_id, items in by_contact.items():
            contact = contacts.load(db, contact_id)
            if not contact.email:
                notes.append(say("reminder.no_email", name=contact.name))
                continue
            prepared = proposals.prepare(ctx, db, "mail.send", draft(ctx, db, contact, items))
            made.append(proposals.add(ctx, db, prepared, origin(items), None))
            note_proposal(db, made[-1], items)
    return Reminded(tuple(made), tuple(notes))


def being_paid(db: Db) -> set[int]:
    """Invoices for which a payment waits for approval."""
    waiting = cards.newest(db, "open")
    return {card.payload["invoice_id"] for card in waiting if card.action == "payment.record"}


def note_proposal(db: Db, proposal_id: int, items: Sequence[OpenItem]) -> None:
    rows = [{"invoice_id": item.invoice_id, "proposal_id": proposal_id} for item in items]
    db.execute(reminders.insert(), rows)


def origin(items: Sequence[OpenItem]) -> Origin:
    return Origin(tuple(Source(say("books.source", number=i.number), i.link) for i in items))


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
        body=letters.framed(company, contact, join(paragraphs, "\n\n")(language)),
        attachments=files[:100],
    )

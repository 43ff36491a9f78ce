"""What has happened with a contact, newest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.books import payments
from vieraugen.desks.invoicing.offers import offers
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact
from vieraugen.services.mail import outbox
from vieraugen.services.mail.mailbox import MAILBOX_AREA, mails
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


@dataclass(frozen=True)
class Happening:
    day: date
    text: Text
    link: str
    amount: Decimal | None = None


def timeline(ctx: Context, db: Db, contact: Contact, limit: int) -> list[Happening]:
    ids = contacts.ids_of(db, contact.id)
    happened = [
        *_mails(ctx, db, contact.email.lower(), limit),
        *_books(db, ids, limit),
        *_offers(db, ids, limit),
    ]
    return sorted(happened, key=lambda happening: happening.day, reverse=True)[:limit]


def _books(db: Db, contact_ids: list[int], limit: int) -> Iterator[Happening]:
    columns = invoices.invoices.c
    theirs = columns.contact_id.in_(contact_ids)
    for paid in payments.newest(db, theirs, limit=limit):
        key = "timeline.payment" if paid.amount > 0 else "timeline.repayment"
        link = f"/invoices/{paid.invoice_id}"
        yield Happening(paid.paid_on, say(key, number=paid.number), link, paid.amount)
    latest = invoices.ENTRIES.where(theirs).order_by(columns.issue_date.desc(), columns.id.desc())
    for entry in invoices.entries(db, latest.limit(limit)):
        text = say("timeline.document", kind=say(f"choice.{entry.kind}"), number=entry.number)
        yield Happening(entry.issue_date, text, f"/invoices/{entry.id}", entry.due)


def _offers(db: Db, contact_ids: list[int], limit: int) -> Iterator[Happening]:
    made = sa.select(*offers.c["id", "number", "issue_date", "gross"])
    made = made.where(offers.c.contact_id.in_(contact_ids)).order_by(offers.c.id.desc())
    for offer in db.execute(made.limit(limit)):
        text = say("timeline.offer", number=offer.number)
        yield Happening(offer.issue_date, text, f"/offers/{offer.id}", offer.gross)


def _mails(ctx: Context, db: Db, address: str, limit: int) -> Iterator[Happening]:
    if not address:
        return
    recipients = sa.cast(outbox.outgoing.c.recipients, sa.Text)
    to_them = recipients.icontains(f'"{address}"', autoescape=True)
    for sent in outbox.newest(db, to_them, outbox.visible(ctx), limit=limit):
        key = "timeline.mail_sent" if sent.status == "sent" else "timeline.mail_unsent"
        day = sent.approved_at.astimezone().date()
        yield Happening(day, say(key, subject=sent.subject), f"/proposals/{sent.proposal_id}")
    if not ctx.may(MAILBOX_AREA, "view"):
        return
    received = sa.select(*mails.c["id", "subject", "date", "received_at"]).where(
        mails.c.sender == address
    )
    for mail in db.execute(received.order_by(mails.c.id.desc()).limit(limit)):
        day = (mail.date or mail.received_at).astimezone().date()
        yield Happening(day, say("timeline.mail_in", subject=mail.subject), f"/mail/{mail.id}")

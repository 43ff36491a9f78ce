"""What the mailbox and the outbox hold about a person."""

from collections.abc import Iterable, Iterator
from datetime import date

import sqlalchemy as sa

from vieraugen.core import cards
from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Going, Holding, Keep, Share, delete_rows
from vieraugen.services import contacts
from vieraugen.services.mail import mailbox, outbox
from vieraugen.services.mail.mailbox import attachments, mails, mentions
from vieraugen.services.mail.outbox import outgoing
from vieraugen.services.privacy import retention
from vieraugen.store.database import Db

_CONTENT = mails.c["subject", "sender", "sender_name", "reply_to", "to", "cc", "text", "html"]


class MailShare(Share):
    """A mail goes whole, with its original file, also where it only mentions the person."""

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        ids = person.keys(db, mails.c.id, *_CONTENT)
        ids |= person.keys(db, attachments.c.mail_id, attachments.c.name, attachments.c.text)
        yield from (received(db, person, id) for id in sorted(ids))
        yield from _sent(db, person)

    def holds(self, ctx: Context, db: Db, found: Holding) -> Keep | None:
        """The card behind a mail whose fate is open is the only place to settle that."""
        if found.kind == "proposal":
            status = db.scalar(sa.select(outgoing.c.status).filter_by(proposal_id=found.id))
            return Keep("unfinished") if status == "unknown" else None
        return None

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        files = [file for id in going["mail"] for file in _files(mailbox.load(db, id))]
        for id in going["sent_mail"]:
            files += db.scalars(sa.select(outgoing.c.original).filter_by(id=id))
        for card in (cards.load(db, id) for id in going["proposal"]):
            if card.action == "mail.send" and not card.erased:
                files += card.draft["attachments"]
        for key in (attachments.c.mail_id, mentions.c.mail_id, mails.c.id):
            delete_rows(db, key, going["mail"])
        delete_rows(db, outgoing.c.id, going["sent_mail"])
        return files


def received(db: Db, person: Person, mail_id: int) -> Holding:
    mail = mailbox.load(db, mail_id)
    own, day = person.named_in(mail.author), mail.received_at.astimezone().date()
    attached = sa.select(attachments.c.name, attachments.c.text).filter_by(mail_id=mail.id)
    return Holding(
        "mail",
        mail.id,
        f"{mail.sender}: {mail.subject}",
        mail.link,
        own=own,
        keep=None if own else _letter_of_another(db, [mail.sender], day),
        dated=day,
        rows=(sa.select(mails.c.date, *_CONTENT).filter_by(id=mail.id), attached),
        files=_files(mail),
    )


def _sent(db: Db, person: Person) -> Iterator[Holding]:
    ids = person.keys(db, outgoing.c.id, outgoing.c.recipients, outgoing.c.subject)
    # A sent mail's text is searched on its card, where it is not encoded.
    letters = sa.select(outgoing.c.id, cards.revisions.c.payload).join(
        cards.revisions, cards.revisions.c.proposal_id == outgoing.c.proposal_id
    )
    letter = letters.subquery()
    ids |= person.keys(db, letter.c.id, letter.c.payload)
    for id in sorted(ids):
        [mail] = outbox.newest(db, outgoing.c.id == id)
        own, day = person.named_in(mail.recipients), mail.approved_at.astimezone().date()
        row = sa.select(*outgoing.c["approved_at", "recipients", "subject", "status"])
        keep = None if own else _letter_of_another(db, mail.recipients, day)
        yield Holding(
            "sent_mail",
            id,
            mail.subject,
            f"/proposals/{mail.proposal_id}",
            own=own,
            keep=Keep("unfinished") if mail.status in ("queued", "sending", "unknown") else keep,
            dated=day,
            rows=(row.filter_by(id=id),),
            files=(mail.original,),
        )


def _letter_of_another(db: Db, addresses: list[str], day: date) -> Keep | None:
    """Mail with a customer or supplier may be that party's commercial letter."""
    known = any(contacts.by_email(db, address) for address in addresses)
    return retention.letter(day, presumed=True) if known else None


def _files(mail: mailbox.Mail) -> tuple[int, ...]:
    return (mail.original, *(file.document_id for file in mail.attachments))

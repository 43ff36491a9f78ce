"""Approved mail, from the approval to the server. Only a person can have it sent twice."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from vieraugen.core import cards, proposals
from vieraugen.core.actions import Delivery, Uncertain
from vieraugen.core.context import Context
from vieraugen.services import documents
from vieraugen.services.mail.compose import compose, new_message_id
from vieraugen.services.mail.drafts import Letter
from vieraugen.services.mail.settings import MailError, MailSettings
from vieraugen.store.columns import Moment, id_column, metadata
from vieraugen.store.database import Db, insert
from vieraugen.store.faults import fault_point
from vieraugen.texts import Text, join, say

Status = Literal["queued", "sending", "sent", "saved", "failed", "unknown"]

outgoing = sa.Table(
    "mail_outgoing",
    metadata,
    id_column(),
    sa.Column("proposal_id", sa.ForeignKey("proposals.id"), nullable=False, unique=True),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("message_id", sa.String, nullable=False, index=True),
    sa.Column("thread", sa.String, nullable=False, index=True),
    sa.Column("recipients", sa.JSON, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("original", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("approved_at", Moment, nullable=False),
)


@dataclass(frozen=True)
class Outgoing:
    id: int
    proposal_id: int
    status: Status
    message_id: str
    thread: str
    recipients: list[str]
    subject: str
    original: int
    approved_at: datetime


def newest(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Outgoing]:
    query = outgoing.select().where(*wanted).order_by(outgoing.c.id.desc())
    return [Outgoing(**row._mapping) for row in db.execute(query.limit(limit).offset(offset))]


def visible(ctx: Context) -> sa.ColumnElement[bool]:
    """A mail that went out belongs to the desk of its card."""
    return outgoing.c.proposal_id.in_(sa.select(cards.proposals.c.id).where(proposals.visible(ctx)))


def queue(ctx: Context, db: Db, letter: Letter, proposal_id: int) -> int:
    """The bytes are fixed here, so every attempt sends the same message under the same id."""
    message_id = new_message_id(letter)
    files = [documents.load(db, file.id) for file in letter.attachments]
    message = compose(letter, files, message_id, ctx.now())
    return insert(
        db,
        outgoing,
        proposal_id=proposal_id,
        status="queued",
        message_id=message_id,
        thread=letter.answers.thread if letter.answers else message_id,
        recipients=letter.recipients,
        subject=letter.subject,
        original=documents.add(ctx, db, f"mail-{proposal_id}.eml", "message/rfc822", message),
        approved_at=ctx.now(),
    )


def deliver(ctx: Context, letter: Letter, outgoing_id: int) -> Delivery:
    ctx.require_person()
    with ctx.store.read() as db:
        [mail] = newest(db, outgoing.c.id == outgoing_id)
        settings = MailSettings.load(db)
        message = documents.load(db, mail.original).content
    sent = say("mail.sent", to=join(mail.recipients))
    if mail.status == "sent":
        return Delivery(sent, "sent", (mail.original,))
    if mail.status in ("sending", "unknown"):
        _mark(ctx, mail, "unknown")
        raise Uncertain("mail.interrupted")
    if mail.status == "saved" or not (letter.route and settings.route):
        _mark(ctx, mail, "saved")
        return Delivery(say("mail.saved"), "saved", (mail.original,))
    _mark(ctx, mail, "sending")
    fault_point("mail.marked_sending")
    try:
        _transmit(settings, letter, message)
    except (MailError, Uncertain) as error:
        _mark(ctx, mail, "failed" if isinstance(error, MailError) else "unknown")
        raise
    except Exception as error:
        _mark(ctx, mail, "unknown")
        raise Uncertain("mail.connection_lost", host=settings.route, cause=repr(error)) from error
    fault_point("mail.handed_over")
    _mark(ctx, mail, "sent")
    return Delivery(
        join([sent, *_file_copy(settings, mail, message)], " "), "sent", (mail.original,)
    )


def set_status(db: Db, outgoing_id: int, status: Status) -> None:
    """Sent is final, so trying a card again can never repeat a mail that is known to be out."""
    unsent = (outgoing.c.id == outgoing_id, outgoing.c.status != "sent")
    db.execute(outgoing.update().where(*unsent).values(status=status))


def doubt(db: Db, outgoing_id: int) -> bool:
    """For a mail from a backup, which may have gone out after the backup was taken."""
    [mail] = newest(db, outgoing.c.id == outgoing_id)
    if mail.status in ("sent", "saved") or not MailSettings.load(db).route:
        return False
    set_status(db, outgoing_id, "unknown")
    return True


def _mark(ctx: Context, mail: Outgoing, status: Status) -> None:
    with ctx.store.write() as db:
        set_status(db, mail.id, status)


def _transmit(settings: MailSettings, letter: Letter, message: bytes) -> None:
    if settings.smtp_host:
        from vieraugen.services.mail.servers import smtp

        smtp.send(settings, letter.sender, letter.recipients, message)
    else:
        from vieraugen.services.mail.servers import graph

        graph.send(settings, letter.sender, message)


def _file_copy(settings: MailSettings, mail: Outgoing, message: bytes) -> list[Text]:
    """The mail is out, so a failure here is only worth a remark."""
    if settings.smtp_host and settings.imap_host:
        from vieraugen.services.mail.servers import imap

        try:
            imap.file_as_sent(settings, mail.message_id, message)
        except MailError as error:
            return [say("mail.no_copy", cause=error.text)]
    return []

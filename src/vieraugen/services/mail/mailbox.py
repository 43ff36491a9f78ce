"""The mail that has come in, as it is stored and read."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.errors import NotFound
from vieraugen.services.documents import documents
from vieraugen.store.columns import Moment, has_id, id_column, metadata
from vieraugen.store.database import Db
from vieraugen.texts import Text, say, verbatim

# Mail that has come in is read at this desk, and by nobody who has no role there.
MAILBOX_AREA = "claims"

mails = sa.Table(
    "mails",
    metadata,
    id_column(),
    sa.Column("fingerprint", sa.String, nullable=False, unique=True),
    sa.Column("mailbox", sa.String, nullable=False),
    sa.Column("message_id", sa.String, nullable=False, index=True),
    sa.Column("thread", sa.String, nullable=False, index=True),
    sa.Column("references", sa.JSON, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("sender", sa.String, nullable=False),
    sa.Column("sender_name", sa.String, nullable=False),
    sa.Column("reply_to", sa.JSON, nullable=False),
    sa.Column("to", sa.JSON, nullable=False),
    sa.Column("cc", sa.JSON, nullable=False),
    sa.Column("date", Moment),
    sa.Column("received_at", Moment, nullable=False, index=True),
    sa.Column("original", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("announced", sa.Boolean, nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("html", sa.Text, nullable=False),
)
attachments = sa.Table(
    "mail_attachments",
    metadata,
    sa.Column("mail_id", sa.ForeignKey("mails.id"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("document_id", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("content_id", sa.String, nullable=False),
    sa.Column("unread", sa.JSON(none_as_null=True)),
    sa.Column("text", sa.Text, nullable=False),
)
# Addresses and IBANs in a mail or its attachments, so that a card can say where one came from.
mentions = sa.Table(
    "mail_mentions",
    metadata,
    sa.Column("value", sa.String, primary_key=True),
    sa.Column("mail_id", sa.ForeignKey("mails.id"), primary_key=True),
    sa.Column("attachment", sa.String, nullable=False),
)


@dataclass(frozen=True)
class Attachment:
    """`unread` says why there is no text, where the file may well hold some."""

    document_id: int
    name: str
    media_type: str
    content_id: str
    text: str
    unread: Text | None


@dataclass(frozen=True)
class Mail:
    """`date` is the mail's own, if it has one. `received_at` always exists, and orders the list."""

    id: int
    mailbox: str
    message_id: str
    thread: str
    references: list[str]
    subject: str
    sender: str
    sender_name: str
    reply_to: list[str]
    to: list[str]
    cc: list[str]
    date: datetime | None
    received_at: datetime
    original: int
    text: str
    html: str
    attachments: list[Attachment]

    @property
    def title(self) -> Text:
        return verbatim(self.subject) if self.subject else say("mail.no_subject")

    @property
    def author(self) -> str:
        """Always with the address, since anyone can choose any name."""
        if self.sender_name and self.sender:
            return f"{self.sender_name} <{self.sender}>"
        return self.sender or self.sender_name

    @property
    def label(self) -> Text:
        return say("mail.label", id=self.id, subject=self.title, sender=self.sender or "?")

    @property
    def link(self) -> str:
        return f"/mail/{self.id}"

    def shows_inline(self, file: Attachment) -> bool:
        return is_inline(file.content_id, self.html)


@dataclass(frozen=True)
class Imported:
    """What became of one file: a mail, new or known, or the reason why not."""

    file: str
    mail_id: int | None = None
    new: bool = False
    error: Text | None = None


def is_inline(content_id: str, html: str) -> bool:
    """A picture within the text, such as a logo."""
    return bool(content_id) and f"cid:{content_id}" in html


_MAIL = sa.select(*(c for c in mails.c if c.name not in ("fingerprint", "announced"))).order_by(
    mails.c.received_at.desc(), mails.c.id.desc()
)


def load(db: Db, mail_id: int) -> Mail:
    found = newest(db, has_id(mails, mail_id))
    if not found:
        raise NotFound("mail.unknown", id=mail_id)
    return found[0]


def newest(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Mail]:
    query = _MAIL.where(*wanted).limit(limit).offset(offset)
    files = _attachments(db, query.with_only_columns(mails.c.id))
    return [Mail(**row._mapping, attachments=files.get(row.id, [])) for row in db.execute(query)]


def newest_ids(db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None) -> list[int]:
    return list(db.scalars(_MAIL.with_only_columns(mails.c.id).where(*wanted).limit(limit)))


def count(db: Db, *wanted: sa.ColumnElement[bool]) -> int:
    return db.scalar(sa.select(sa.func.count()).select_from(mails).where(*wanted)) or 0


def containing(words: Sequence[str]) -> sa.ColumnElement[bool]:
    """Every word stands in the sender, the subject, the text or an attachment."""

    def anywhere(word: str) -> sa.ColumnElement[bool]:
        own = mails.c["subject", "sender", "sender_name", "text"]
        attached = sa.exists().where(
            attachments.c.mail_id == mails.c.id,
            sa.or_(*(c.icontains(word, autoescape=True) for c in attachments.c["name", "text"])),
        )
        return sa.or_(*(column.icontains(word, autoescape=True) for column in own), attached)

    return sa.and_(sa.true(), *map(anywhere, words))


def whereabouts(ctx: Context, db: Db, value: str, first_in: int | None = None) -> Text:
    """Where an address or IBAN that is not ours came from."""
    query = mentions.select().where(mentions.c.value == value)
    order = ((mentions.c.mail_id == (first_in or 0)).desc(), mentions.c.mail_id)
    found = db.execute(query.order_by(*order).limit(1)).first()
    if found is None:
        return say("mail.origin.draft")
    if not ctx.may(MAILBOX_AREA, "view"):
        return say("mail.origin.unseen")
    key = "mail.origin.attachment" if found.attachment else "mail.origin.mail"
    return say(key, mail=load(db, found.mail_id).label, name=found.attachment)


def _attachments(db: Db, mail_ids: sa.Select[int]) -> dict[int, list[Attachment]]:
    query = (
        sa.select(attachments, documents.c.media_type)
        .join(documents)
        .where(attachments.c.mail_id.in_(mail_ids))
        .order_by(attachments.c.position)
    )
    found: dict[int, list[Attachment]] = {}
    for row in db.execute(query):
        unread = Text(**row.unread) if row.unread else None
        found.setdefault(row.mail_id, []).append(
            Attachment(row.document_id, row.name, row.media_type, row.content_id, row.text, unread)
        )
    return found

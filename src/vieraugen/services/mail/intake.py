"""Stores incoming mail, from files and from servers. The same mail is stored once."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa
from pydantic_core import to_json, to_jsonable_python

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.decoding import OLE
from vieraugen.errors import BadInput
from vieraugen.services import documents
from vieraugen.services.extract import extract
from vieraugen.services.mail import arrivals
from vieraugen.services.mail.addresses import addresses_in, ibans_in
from vieraugen.services.mail.formats import eml, msg
from vieraugen.services.mail.formats.eml import Body, Head, Part
from vieraugen.services.mail.mailbox import (
    MAILBOX_AREA,
    Imported,
    attachments,
    is_inline,
    mails,
    mentions,
)
from vieraugen.services.mail.outbox import outgoing
from vieraugen.services.mail.servers.fetched import LARGEST_BYTES, LARGEST_MEGABYTES
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, join, say

MOST_ATTACHMENTS = 200
_NEXT_IN_MBOX = re.compile(rb"\n\r?\nFrom \S+ +\w{3} \w{3} ")
_HEADER_END = re.compile(rb"\n\r?\n")
_LONGEST_HEADERS = 200_000


@dataclass(frozen=True)
class _Read:
    head: Head
    body: Body
    original: Part


def import_files(ctx: Context, files: Iterable[Path | tuple[str, bytes]]) -> Iterator[Imported]:
    """A file that cannot be read does not stop the others."""
    ctx.require_person()
    ctx.require(MAILBOX_AREA, "propose")
    for file in files:
        name = str(file) if isinstance(file, Path) else file[0]
        try:
            content = _content_of(file) if isinstance(file, Path) else file[1]
            yield Imported(name, *_store(ctx, _read(name, content), "", None))
        except BadInput as error:
            yield Imported(name, error=error.text)
    arrivals.announce(ctx)


def take_fetched(ctx: Context, mailbox: str, content: bytes, received_at: datetime | None) -> bool:
    """Whether it is new. One that cannot be read is listed all the same, with the reason."""
    try:
        read = _read("mail.eml", content)
    except BadInput as error:
        headers = _HEADER_END.split(content[:_LONGEST_HEADERS], maxsplit=1)[0]
        kept = content if len(content) <= LARGEST_BYTES else headers
        notice = say("mail.not_read", cause=error.text)(ctx.language)
        head = eml.head_of(eml.parse(headers))
        read = _Read(head, Body([notice]), Part("mail.eml", eml.MEDIA_TYPE, kept))
    return _store(ctx, read, mailbox, received_at)[1]


def _content_of(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise BadInput("mail.cannot_open", file=file, cause=error.strerror) from None


def _read(name: str, content: bytes) -> _Read:
    if len(content) > LARGEST_BYTES:
        raise BadInput("mail.too_large", file=name, limit=LARGEST_MEGABYTES)
    if content.startswith(b"From ") and _NEXT_IN_MBOX.search(content):
        raise BadInput("mail.several", file=name)
    from_outlook = content.startswith(OLE)
    try:
        message = eml.parse(msg.as_eml(content) if from_outlook else content)
        head, body = eml.head_of(message), eml.body_of(message)
    except Exception as error:  # the parsers name no exception of their own for damaged input
        raise BadInput("mail.damaged", file=name) from error
    if not eml.is_mail(message):
        raise BadInput("mail.not_a_mail", file=name)
    if len(body.parts) > MOST_ATTACHMENTS:
        raise BadInput("mail.too_many_parts", file=name, limit=MOST_ATTACHMENTS)
    kind = "application/vnd.ms-outlook" if from_outlook else eml.MEDIA_TYPE
    return _Read(head, body, Part(Path(name).name, kind, content))


def _fingerprint(read: _Read) -> str:
    """Servers add headers, so the bytes of one mail differ by the way that it took.

    The id alone would not do: a sender could reuse one to have a later mail dropped.
    """
    head, body = read.head, read.body
    if not head.message_id:
        return hashlib.sha256(read.original.content.replace(b"\r\n", b"\n")).hexdigest()
    digest = hashlib.sha256(to_json([head.message_id, head.sender, head.subject]))
    digest.update("".join(body.text.split()).encode())
    for part in body.parts:
        digest.update(part.content.replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _store(
    ctx: Context, read: _Read, mailbox: str, received_at: datetime | None
) -> tuple[int, bool]:
    head, body, fingerprint = read.head, read.body, _fingerprint(read)
    same = sa.select(mails.c.id).where(mails.c.fingerprint == fingerprint)
    with ctx.store.read() as db:
        if known := db.scalar(same):
            return known, False
    contents = [_attachment_text(part, body.html) for part in body.parts]
    mentioned = _mentioned(read, [text for text, _ in contents])
    with ctx.store.write() as db:
        if known := db.scalar(same):
            return known, False
        mail_id = insert(
            db,
            mails,
            **vars(head),
            fingerprint=fingerprint,
            mailbox=mailbox,
            thread=_thread(db, head) or fingerprint,
            # A date in the future must not keep a mail at the top of the list.
            received_at=received_at or min(head.date or ctx.now(), ctx.now()),
            original=_keep(ctx, db, read.original),
            announced=False,
            text=body.text,
            html=body.html,
        )
        for position, (part, (text, unread)) in enumerate(zip(body.parts, contents, strict=True)):
            row = attachments.insert().values(
                mail_id=mail_id,
                position=position,
                document_id=_keep(ctx, db, part),
                name=part.name,
                content_id=part.content_id,
                text=text,
                unread=to_jsonable_python(unread),
            )
            db.execute(row)
        if mentioned:
            rows = [{"value": value, "attachment": place} for value, place in mentioned.items()]
            db.execute(mentions.insert().values(mail_id=mail_id), rows)
        audit.record(ctx, db, "mail.received", f"mail {mail_id}", fingerprint=fingerprint)
    return mail_id, True


def _keep(ctx: Context, db: Db, part: Part) -> int:
    return documents.add(ctx.within(MAILBOX_AREA), db, part.name, part.media_type, part.content)


def _attachment_text(part: Part, html: str) -> tuple[str, Text | None]:
    if is_inline(part.content_id, html):
        return "", None
    notes = [say("mail.cut", file=part.name)] if part.cut else []
    try:
        found = extract(part.name, part.content)
        text, notes = found.text, [*notes, *found.notes]
    except BadInput as error:
        text, notes = "", [*notes, error.text]
    except Exception:  # such as a damaged mail within the mail
        text, notes = "", [*notes, say("mail.damaged", file=part.name)]
    return text, join(notes, " ") if notes else None


def _mentioned(read: _Read, attachment_texts: list[str]) -> dict[str, str]:
    """Each address and IBAN, with the attachment that has it first; none for the mail itself."""
    head = read.head
    own = [head.sender, *head.reply_to, *head.to, *head.cc, head.subject, read.body.text]
    names = [part.name for part in read.body.parts]
    found: dict[str, str] = {}
    for place, text in [("", "\n".join(own)), *zip(names, attachment_texts, strict=True)]:
        for value in addresses_in(text) + ibans_in(text):
            found.setdefault(value, place)
    return found


def _thread(db: Db, head: Head) -> str:
    """That of a mail that this one refers to, ours or theirs; else the first that it names."""
    for table in (mails, outgoing):
        referred = sa.select(table.c.thread).where(table.c.message_id.in_(head.references))
        if thread := db.scalar(referred.limit(1)):
            return str(thread)
    return next(iter(head.references), head.message_id)

"""A mail to be sent: what is filled in, and what code makes of it."""

import re
from email.utils import getaddresses
from typing import Annotated

from pydantic import Field, field_validator

from vieraugen.core.context import Context
from vieraugen.core.records import Line, Prose, Record
from vieraugen.services import documents
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.addresses import deliverable
from vieraugen.services.mail.mailbox import Mail
from vieraugen.services.mail.settings import MailSettings
from vieraugen.store.database import Db
from vieraugen.texts import Language, say

Recipients = Annotated[list[Line], Field(max_length=100)]
Documents = Annotated[list[int], Field(max_length=100, json_schema_extra={"widget": "document"})]
_PLAIN_NAME = re.compile(r"[^\W\d][\w.-]{0,30}( [^\W\d][\w.-]{0,30}){1,2}")


class MailDraft(Record):
    """With `answers`, the id of a mail that came in, recipient and subject may be left empty."""

    to: Recipients = Field(default_factory=list)
    cc: Recipients = Field(default_factory=list)
    subject: Line = ""
    body: Prose = ""
    attachments: Documents = Field(default_factory=list)
    answers: Annotated[int | None, Field(json_schema_extra={"widget": "hidden"})] = None

    @field_validator("to", "cc", mode="before")
    @classmethod
    def _several_in_one_line(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        found = [address for _, address in getaddresses([value.replace(";", ",")]) if address]
        return found or value.split()


class Enclosure(Record):
    id: int
    name: str
    size: int


class Answered(Record):
    id: int
    subject: str
    thread: str
    references: list[str]


class Letter(Record):
    """`route` is the server that will carry the mail; without one, it is only saved."""

    sender: str
    sender_name: str
    to: list[str]
    cc: list[str]
    subject: str
    body: str
    attachments: list[Enclosure]
    answers: Answered | None
    route: str

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys(self.to + self.cc))


def complete(ctx: Context, db: Db, draft: MailDraft) -> Letter:
    settings, company = MailSettings.load(db), company_details(ctx, db)
    answered = None if draft.answers is None else mailbox.load(db, draft.answers)
    to, subject = draft.to, draft.subject
    senders = [settings.sender, *settings.mailboxes, company.get("email") or ""]
    if answered:
        to = to or answered.reply_to or [answered.sender]
        subject = subject or _reply_subject(answered.subject)
        if answered.mailbox in settings.mailboxes:
            senders.insert(0, answered.mailbox)
    return Letter(
        sender=next(filter(None, map(deliverable, senders)), ""),
        sender_name=settings.sender_name or company.get("name") or "",
        to=_bare(to),
        cc=_bare(draft.cc),
        subject=" ".join(subject.split()),
        body=draft.body,
        attachments=[_enclosure(db, document) for document in dict.fromkeys(draft.attachments)],
        answers=_answered(answered) if answered else None,
        route=settings.route,
    )


def framed(ctx: Context, db: Db, text: str, recipient: str, language: Language) -> str:
    """With a greeting and the firm's name below. Only what looks like a name is greeted."""
    name = f" {recipient}" if _PLAIN_NAME.fullmatch(recipient) else ""
    firm = MailSettings.load(db).sender_name or company_details(ctx, db).get("name") or ""
    return say("mail.frame", name=name, text=text, firm=firm)(language).strip()


def company_details(ctx: Context, db: Db) -> dict[str, str | None]:
    """Empty where the invoicing desk, which keeps them, is switched off."""
    company = ctx.registry.preferences.get("company")
    return company.load(db).model_dump(include={"name", "email", "iban"}) if company else {}


def _bare(recipients: list[str]) -> list[str]:
    return list(dict.fromkeys(deliverable(given) or given for given in recipients if given))


def _reply_subject(subject: str) -> str:
    return subject if subject.lower().startswith(("re:", "aw:")) else f"Re: {subject}"


def _enclosure(db: Db, document_id: int) -> Enclosure:
    document = documents.load(db, document_id)
    return Enclosure(id=document.id, name=document.name, size=len(document.content))


def _answered(mail: Mail) -> Answered:
    # RFC 5322, 3.6.4: the parent's references, then the parent itself.
    references = [*mail.references, mail.message_id] if mail.message_id else []
    return Answered(id=mail.id, subject=mail.subject, thread=mail.thread, references=references)

"""Mail as JSON, the same from commands, the HTTP API and the MCP server."""

from dataclasses import dataclass
from datetime import datetime

from vieraugen.desks.claims.triage.results import Category, Triage
from vieraugen.services.mail.mailbox import Mail
from vieraugen.texts import Language


@dataclass(frozen=True)
class FoundField:
    """A claim's field, with the passage that it came from."""

    field: str
    value: str
    passage: str


@dataclass(frozen=True)
class MailLine:
    """`attachments` are names. What follows them is null or empty until the mail is triaged."""

    id: int
    subject: str
    sender: str
    sender_name: str
    to: list[str]
    cc: list[str]
    date: datetime | None
    text: str
    attachments: list[str]
    category: Category | None
    summary: str | None
    claim_number: str | None
    proposals: tuple[int, ...] | None
    fields: list[FoundField]


@dataclass(frozen=True)
class WholeMail(MailLine):
    """`attachment_ids` are those of stored files."""

    attachment_texts: list[str]
    attachment_ids: list[int]


def line_of(mail: Mail, triage: Triage | None, language: Language) -> MailLine:
    traced = triage.fields if triage else ()
    return MailLine(
        id=mail.id,
        subject=mail.subject,
        sender=mail.sender,
        sender_name=mail.sender_name,
        to=mail.to,
        cc=mail.cc,
        date=mail.date,
        text=mail.text,
        attachments=[file.name for file in mail.attachments],
        category=triage.category if triage else None,
        summary=triage.summary if triage else None,
        claim_number=triage.claim_number if triage else None,
        proposals=triage.proposals if triage else None,
        fields=[FoundField(f.field, f.value(language), f.passage.text) for f in traced],
    )


def whole(mail: Mail, triage: Triage | None, language: Language) -> WholeMail:
    return WholeMail(
        **vars(line_of(mail, triage, language)),
        attachment_texts=[file.text for file in mail.attachments],
        attachment_ids=[file.document_id for file in mail.attachments],
    )

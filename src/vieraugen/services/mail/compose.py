"""Writes an approved letter as an Internet message."""

from collections.abc import Sequence
from datetime import datetime
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

from vieraugen.services.documents import Document
from vieraugen.services.mail.drafts import Letter

# 7 bits pass every server. Refolding would decode the headers that are encoded below.
_WIRE = policy.SMTP.clone(cte_type="7bit", refold_source="none")


def new_message_id(letter: Letter) -> str:
    """With the sender's domain, since the default would give away this machine's name."""
    return make_msgid(domain=letter.sender.rpartition("@")[2] or "vieraugen.invalid")


def compose(letter: Letter, files: Sequence[Document], message_id: str, now: datetime) -> bytes:
    message = EmailMessage(_WIRE)
    if letter.sender and letter.sender_name:
        message.set_raw("From", f"{_encoded(letter.sender_name)}\n <{letter.sender}>")
    elif letter.sender:
        message.set_raw("From", letter.sender)
    message.set_raw("To", ",\n ".join(letter.to))
    if letter.cc:
        message.set_raw("Cc", ",\n ".join(letter.cc))
    message.set_raw("Subject", _unstructured(letter.subject))
    message["Date"] = format_datetime(now)
    message.set_raw("Message-ID", message_id)
    if letter.answers and letter.answers.references:
        message.set_raw("In-Reply-To", letter.answers.references[-1])
        message.set_raw("References", "\n ".join(letter.answers.references))
    message.set_content(letter.body)
    for file in files:
        # RFC 2046 forbids base64 for these two, and only base64 keeps every byte.
        composite = file.media_type.startswith(("message/", "multipart/"))
        kind = "application/octet-stream" if composite else file.media_type
        maintype, _, subtype = kind.partition(";")[0].partition("/")
        message.add_attachment(file.content, maintype, subtype, filename=file.name)
    return message.as_bytes()


def _unstructured(text: str) -> str:
    """Text that looks like an encoded word is itself encoded, so that it arrives as typed."""
    if text.isascii() and "=?" not in text:
        return Header(text, header_name="Subject").encode()
    return _encoded(text)


def _encoded(text: str) -> str:
    return Header(text, "utf-8", header_name="Subject").encode()

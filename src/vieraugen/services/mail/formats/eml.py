"""Reads an Internet message (RFC 5322 and MIME), as real mail programs write it."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import errors, message_from_bytes, policy
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import cast

import webencodings

from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.decoding import decode
from vieraugen.services.mail.formats.html import text_of

MEDIA_TYPE = "message/rfc822"
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_MEDIA_TYPE = re.compile(r"[a-z0-9.+-]{1,60}/[a-z0-9.+-]{1,100}")
_MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "received")
_ENCODINGS = ("base64", "quoted-printable")
_PLAUSIBLE_YEARS = range(1971, 2200)
_LONGEST_HEADER = 20_000
_AS_RECEIVED = policy.default.clone(refold_source="none")


@dataclass(frozen=True)
class Part:
    """`cut` is set where the file ends in the middle of the part."""

    name: str
    media_type: str
    content: bytes
    content_id: str = ""
    cut: bool = False


@dataclass
class Body:
    texts: list[str] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, map(str.strip, self.texts)))

    @property
    def html(self) -> str:
        return "\n".join(self.pages)


@dataclass(frozen=True)
class Head:
    subject: str
    sender: str
    sender_name: str
    reply_to: list[str]
    to: list[str]
    cc: list[str]
    date: datetime | None
    message_id: str
    references: list[str]


def parse(content: bytes) -> Message:
    # A byte order mark or an empty first line would turn every header into text.
    return message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_AS_RECEIVED)


def is_mail(message: Message) -> bool:
    return any(name in message for name in _MAIL_HEADERS)


def head_of(message: Message) -> Head:
    name, sender = next(iter(_people(message, "from") or _people(message, "sender")), ("", ""))
    references = _ids(message, "references") + _ids(message, "in-reply-to")
    return Head(
        subject=_decoded(next(_raw(message, "subject"), "")),
        sender=sender,
        sender_name=name,
        reply_to=_addresses(message, "reply-to"),
        to=_addresses(message, "to"),
        cc=_addresses(message, "cc"),
        date=_date(next(_raw(message, "date"), "")),
        message_id=next(iter(_ids(message, "message-id")), ""),
        references=list(dict.fromkeys(references)),
    )


def body_of(message: Message, cut: bool = False) -> Body:
    if message.get_content_maintype() == "multipart" and message.is_multipart():
        return _multipart(message)
    kind = message.get_content_type()
    attached = message.get_content_disposition() == "attachment" or message.get_filename()
    # A multipart whose boundary never appears is left with nothing but its text.
    if attached or not kind.startswith(("text/plain", "text/html", "multipart/")):
        return Body(parts=[_part(message, cut)])
    text = _text(_content(message), message.get_content_charset())
    return Body([text_of(text)], [text]) if kind == "text/html" else Body([text])


def _multipart(message: Message) -> Body:
    children = cast(list[Message], message.get_payload())
    cut = any(isinstance(d, errors.CloseBoundaryNotFoundDefect) for d in message.defects)
    bodies = [body_of(child, cut and child is children[-1]) for child in children]
    parts = [part for body in bodies for part in body.parts]
    if message.get_content_subtype() != "alternative":
        texts = [text for body in bodies for text in body.texts]
        return Body(texts, [page for body in bodies for page in body.pages], parts)
    # RFC 2046, 5.1.4: the plainest alternative comes first, the richest last.
    worded = sorted((body for body in bodies if body.text), key=lambda body: bool(body.pages))
    pages = next((body.pages for body in reversed(bodies) if body.pages), [])
    return Body(worded[0].texts if worded else [], pages, parts)


def _part(message: Message, cut: bool) -> Part:
    kind = message.get_content_type()
    if not _MEDIA_TYPE.fullmatch(kind):
        kind = "application/octet-stream"
    name = message.get_filename() or f"attachment{mimetypes.guess_extension(kind) or ''}"
    content_id = next(_raw(message, "content-id"), "").strip("<> ")
    return Part(_printable(name), kind, _content(message), _printable(content_id), cut)


def _content(message: Message) -> bytes:
    label = next(_raw(message, "content-transfer-encoding"), "").lower()
    encoding = next((known for known in _ENCODINGS if known in label), None)
    if not message.is_multipart():
        if encoding:  # the library decodes only a label with no space or comment around it
            message.replace_header("Content-Transfer-Encoding", encoding)
        return cast(bytes | None, message.get_payload(decode=True)) or b""
    inner = cast(list[Message], message.get_payload())
    content = b"".join(part.as_bytes(policy=_AS_RECEIVED) for part in inner)
    if encoding != "base64":
        return content
    # Forbidden for an attached mail, yet common; the parser leaves it encoded.
    encoded = message_from_bytes(b"Content-Transfer-Encoding: base64\n\n" + content)
    return _content(encoded)


def _text(content: bytes, charset: str | None) -> str:
    """Labels mean what they mean to a browser. A claim to be ASCII says nothing about the rest."""
    labelled = webencodings.lookup(charset) if charset and "ascii" not in charset else None
    text = decode(content, labelled.codec_info.name if labelled else None).text
    return CONTROL_CHARACTERS.sub(" ", text).replace("\r\n", "\n").replace("\r", "\n")


def _raw(message: Message, name: str) -> Iterator[str]:
    """Unfolded, one character to a byte. The standard parsers fail on many real headers."""
    for found, value in message.raw_items():
        if found.lower() == name:
            octets = value[:_LONGEST_HEADER].encode("utf-8", "surrogateescape")
            yield b" ".join(octets.split()).decode("latin-1")


def _decoded(raw: str) -> str:
    pieces: list[tuple[bytes | str, str | None]] = [(raw, None)]
    with suppress(errors.HeaderParseError):
        pieces = list(decode_header(raw))
    words = (
        _text(piece.encode("latin-1") if isinstance(piece, str) else piece, charset)
        for piece, charset in pieces
    )
    return _printable("".join(words))


def _printable(text: str) -> str:
    return " ".join(CONTROL_CHARACTERS.sub(" ", text).split())


def _people(message: Message, header: str) -> list[tuple[str, str]]:
    """Names are decoded only after the split, so that a name cannot pose as an address."""
    found = getaddresses([value.replace(";", ",") for value in _raw(message, header)])
    people = [(_decoded(n), _printable(_text(a.encode("latin-1"), None))) for n, a in found]
    addressed = [(name, address.lower()) for name, address in people if "@" in address]
    return addressed or [(name or bare, "") for name, bare in people if name or bare]


def _addresses(message: Message, header: str) -> list[str]:
    return [address for _, address in _people(message, header) if address]


def _ids(message: Message, header: str) -> list[str]:
    return _MESSAGE_ID.findall(" ".join(_raw(message, header)))


def _date(raw: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(raw)
    except (ValueError, OverflowError):
        return None
    return date.replace(tzinfo=date.tzinfo or UTC) if date.year in _PLAUSIBLE_YEARS else None

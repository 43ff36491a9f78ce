"""Rewrites an Outlook .msg file ([MS-OXMSG]) as an Internet message."""

import mimetypes
from collections.abc import Iterator
from email import message_from_bytes, message_from_string, policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime
from io import BytesIO

import compressed_rtf
from olefile import OleFileIO
from oxmsg.properties import Properties
from oxmsg.storage import Storage
from striprtf.striprtf import rtf_to_text

# The size of the property stream's header differs by kind of storage ([MS-OXMSG] 2.4.1).
_TOP, _EMBEDDED, _CHILD = 32, 24, 8
_EMBEDDED_STORAGE = "__substg1.0_3701000D"

# Property ids from [MS-OXPROPS].
_SUBJECT, _SUBMIT_TIME, _DELIVERY_TIME, _TRANSPORT_HEADERS = 0x0037, 0x0039, 0x0E06, 0x007D
# On whose behalf the mail was sent comes before who sent it.
_FROM_NAMES, _FROM_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F, 0x0042)
_BODY, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_THREADING = {"Message-ID": 0x1035, "References": 0x1039, "In-Reply-To": 0x1042}
_RECIPIENT_TYPE, _DISPLAY_NAME, _ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003, 0x3001)
_RECIPIENT_TYPES = {"To": 1, "Cc": 2}
_DATA, _SHORT_NAME, _LONG_NAME, _MIME_TAG, _CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x370E, 0x3712
_AS_WRITTEN = policy.default.clone(refold_source="none")


def as_eml(content: bytes) -> bytes:
    with OleFileIO(BytesIO(content)) as container:
        return _message(Storage.from_ole(container), _TOP).as_bytes()


def _message(storage: Storage, header_size: int) -> EmailMessage:
    properties = Properties(storage, header_size)
    message = _signed_content(storage) or _content(storage, properties)
    # A mail that came over the Internet keeps its headers, with true addresses for Exchange's own.
    travelled = message_from_string(_string(properties, _TRANSPORT_HEADERS))
    for name, value in _headers(storage, properties):
        if name != "Subject" and "@" not in value:
            value = str(travelled[name] or value)
        if value := " ".join(value.split()):
            message.set_raw(name, value.encode().decode("ascii", "surrogateescape"))
    return message


def _signed_content(storage: Storage) -> EmailMessage | None:
    """Outlook keeps a signed mail's text and files as MIME, in its only attachment."""
    attached = [Properties(found, _CHILD) for found in storage.iter_attachment_storages()]
    if len(attached) != 1 or _string(attached[0], _MIME_TAG).lower() != "multipart/signed":
        return None
    signed = message_from_bytes(attached[0].binary_prop_value(_DATA) or b"", policy=_AS_WRITTEN)
    for name in {name.lower() for name in signed} - {"content-type"}:
        del signed[name]
    return signed if signed.is_multipart() else None


def _content(storage: Storage, properties: Properties) -> EmailMessage:
    message, html = EmailMessage(_AS_WRITTEN), _html(properties)
    message.set_content(_string(properties, _BODY) or ("" if html else _rtf_text(properties)))
    if html:
        message.add_alternative(html, subtype="html")
    for attachment in storage.iter_attachment_storages():
        _attach(message, attachment)
    return message


def _headers(storage: Storage, properties: Properties) -> Iterator[tuple[str, str]]:
    yield "Subject", _encoded(_string(properties, _SUBJECT))
    address = _address(properties, *_FROM_ADDRESSES)
    name = _encoded(_string(properties, *_FROM_NAMES))
    yield "From", f"{name} <{address}>" if address else name
    yield "Reply-To", ""
    recipients = [Properties(found, _CHILD) for found in storage.iter_recipient_storages()]
    for header, kind in _RECIPIENT_TYPES.items():
        # The upper bits are flags for resending ([MS-OXOMSG] 2.2.3.1).
        chosen = [r for r in recipients if (r.int_prop_value(_RECIPIENT_TYPE) or 0) & 3 == kind]
        addresses = (_address(recipient, *_ADDRESSES) for recipient in chosen)
        yield header, ", ".join(filter(None, addresses))
    date = properties.date_prop_value(_SUBMIT_TIME) or properties.date_prop_value(_DELIVERY_TIME)
    yield "Date", format_datetime(date) if date else ""
    for header, property_id in _THREADING.items():
        yield header, _string(properties, property_id)


def _html(properties: Properties) -> str:
    if octets := properties.binary_prop_value(_HTML):
        return octets.decode(properties.body_encoding, errors="replace")
    return _string(properties, _HTML)


def _rtf_text(properties: Properties) -> str:
    packed = properties.binary_prop_value(_RTF)
    rtf = compressed_rtf.decompress(packed).decode("latin-1") if packed else ""
    return str(rtf_to_text(rtf, errors="replace"))  # type: ignore[no-untyped-call]


def _attach(message: EmailMessage, storage: Storage) -> None:
    properties = Properties(storage, _CHILD)
    name = " ".join(_string(properties, _LONG_NAME, _SHORT_NAME, _DISPLAY_NAME).split())
    for inner in storage.storages:
        # The same storage holds other programs' objects too, which have no property stream.
        streams = {stream.name for stream in inner.streams}
        if inner.name == _EMBEDDED_STORAGE and "__properties_version1.0" in streams:
            stem = name.removesuffix(".msg") or "attachment"
            message.add_attachment(_message(inner, _EMBEDDED), filename=f"{stem}.eml")
            return
    kind = _string(properties, _MIME_TAG) or mimetypes.guess_type(name)[0] or ""
    if "/" not in kind or kind.startswith(("message/", "multipart/")):
        kind = "application/octet-stream"
    maintype, _, subtype = kind.partition("/")
    content_id = _string(properties, _CONTENT_ID)
    message.add_attachment(
        properties.binary_prop_value(_DATA) or b"",
        maintype,
        subtype,
        filename=name or None,
        cid=f"<{content_id}>" if content_id else None,
    )


def _string(properties: Properties, *property_ids: int) -> str:
    """The first of them that is set."""
    values = ((properties.str_prop_value(pid) or "").rstrip("\0") for pid in property_ids)
    return next(filter(None, values), "")


def _address(properties: Properties, *property_ids: int) -> str:
    """Exchange's own addresses (`/O=FIRM/CN=…`) are no use outside it."""
    return next((a for pid in property_ids if "@" in (a := _string(properties, pid))), "")


def _encoded(text: str) -> str:
    return Header(" ".join(text.split()), "utf-8").encode()

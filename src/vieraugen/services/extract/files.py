"""Tells what kind of file it is, by its content where that can say, and has it read."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePath

from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.decoding import OLE, ZIP, decode
from vieraugen.errors import BadInput
from vieraugen.services.extract import office, scans
from vieraugen.services.extract.pages import LARGEST_FILE, MOST_CHARACTERS, Extracted, Page
from vieraugen.texts import Text

Reader = Callable[[str, bytes], Iterator[Page | Text]]

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
SUFFIXES = (
    *(".pdf", ".docx", ".rtf", ".xlsx", ".xls", ".ods", ".txt", ".md", ".csv", ".html", ".htm"),
    *(".eml", ".msg", *PICTURE_SUFFIXES),
)
_PICTURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"II*\0": "image/tiff",
    b"MM\0*": "image/tiff",
}
_HTML = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")


def extract(name: str, content: bytes) -> Extracted:
    """Raises `BadInput` for a file that is too large, damaged, encrypted or of another kind."""
    if len(content) > LARGEST_FILE:
        raise BadInput("extract.too_large", file=name, limit=LARGEST_FILE // 1_000_000)
    if not content:
        raise BadInput("extract.empty", file=name)
    media_type, reader = _kind(name, content)
    pages, notes, size = [], [], 0
    for found in reader(name, content):
        if isinstance(found, Text):
            notes.append(found)
        elif text := _tidy(found.text):
            size += len(text)
            if size > MOST_CHARACTERS:
                raise BadInput("extract.too_long", file=name, limit=MOST_CHARACTERS // 1_000_000)
            pages.append(replace(found, text=text))
    return Extracted(media_type, tuple(pages), tuple(notes))


def read_file(path: Path) -> bytes:
    """Refuses a file past the limit before reading it."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise BadInput("extract.too_large", file=path, limit=LARGEST_FILE // 1_000_000)
        return path.read_bytes()
    except OSError as error:
        raise BadInput("extract.unopened", file=path, cause=error.strerror) from None


def files_in(paths: Iterable[Path], suffixes: tuple[str, ...] = SUFFIXES) -> Iterator[Path]:
    """The paths, with each folder replaced by its files of these kinds, hidden ones left out."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        found = (f for f in sorted(path.rglob("*")) if f.suffix.lower() in suffixes)
        files = [f for f in found if f.is_file() and not _is_hidden(f.relative_to(path))]
        if not files:
            raise BadInput("extract.empty_folder", folder=path, kinds=", ".join(suffixes))
        yield from files


def is_picture(content: bytes) -> bool:
    return content.startswith(tuple(_PICTURES))


def is_pdf(content: bytes) -> bool:
    """Readers accept the header anywhere in the first kilobyte."""
    return b"%PDF-" in content[:1024]


def is_web_page(content: bytes) -> bool:
    return _HTML.match(content) is not None


def _is_hidden(path: Path) -> bool:
    """Office marks an open file with a twin whose name begins with a tilde."""
    return any(part.startswith((".", "~")) for part in path.parts)


def _kind(name: str, content: bytes) -> tuple[str, Reader]:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".eml", ".msg"):
        return "application/vnd.ms-outlook" if content.startswith(OLE) else "message/rfc822", _mail
    if content.startswith(ZIP):
        return office.kind_of_package(name, content)
    if content.startswith(OLE):
        if suffix == ".xls":
            return "application/vnd.ms-excel", office.sheets
        # Office wraps a password-protected .docx or .xlsx in the old container.
        locked = "EncryptedPackage".encode("utf-16-le") in content
        raise BadInput("extract.encrypted" if locked else "extract.other_kind", file=name)
    if is_pdf(content):
        from vieraugen.services.extract import pdf

        return "application/pdf", pdf.pages
    for start, media_type in _PICTURES.items():
        if content.startswith(start):
            return media_type, scans.picture
    if suffix in (".pdf", ".docx", ".xlsx"):
        raise BadInput("extract.damaged", file=name)
    if content.startswith(b"{\\rtf"):
        return "application/rtf", _rich_text
    if suffix in (".html", ".htm") or is_web_page(content):
        return "text/html", _web_page
    return "text/plain", _plain


def _decode(name: str, content: bytes, *, is_html: bool = False) -> str:
    decoded = decode(content, is_html=is_html)
    if decoded.is_binary:
        raise BadInput("extract.other_kind", file=name)
    return decoded.text


def _plain(name: str, content: bytes) -> Iterator[Page]:
    yield Page(_decode(name, content))


def _web_page(name: str, content: bytes) -> Iterator[Page]:
    import html_text

    yield Page(html_text.extract_text(_decode(name, content, is_html=True)))


def _rich_text(name: str, content: bytes) -> Iterator[Page]:
    from striprtf.striprtf import rtf_to_text

    yield Page(rtf_to_text(_decode(name, content), errors="replace"))  # type: ignore[no-untyped-call]


def _mail(name: str, content: bytes) -> Iterator[Page | Text]:
    from vieraugen.services.mail.formats import eml, msg

    try:
        message = eml.parse(msg.as_eml(content) if content.startswith(OLE) else content)
        head, body = eml.head_of(message), eml.body_of(message)
    except Exception as error:  # the parsers name no exception of their own for damaged input
        raise BadInput("extract.damaged", file=name) from error
    if not eml.is_mail(message):
        raise BadInput("extract.damaged", file=name)
    yield Page("\n".join([head.subject, f"{head.sender_name} {head.sender}", "", *body.texts]))
    for part in body.parts:
        if part.content_id and part.media_type.startswith("image/"):
            continue  # A logo in the signature.
        try:
            attached = extract(part.name, part.content)
        except BadInput as error:
            yield error.text
        else:
            yield from (replace(page, part=part.name) for page in attached.pages)
            yield from attached.notes


def _tidy(text: str) -> str:
    lines = _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).splitlines()
    return CONTROL_CHARACTERS.sub(" ", "\n".join(line.rstrip() for line in lines)).strip()

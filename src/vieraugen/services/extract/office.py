"""Word documents and workbooks."""

import io
import zlib
from collections.abc import Callable, Iterator
from zipfile import BadZipFile, ZipFile

from lxml import etree

from vieraugen.errors import BadInput
from vieraugen.services.extract.pages import LARGEST_UNPACKED, Page

_OFFICE = "application/vnd.openxmlformats-officedocument"
_USUAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
# "Strict Open XML" has the same elements in another namespace.
_STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
_W = f"{{{_USUAL}}}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MARKS = {f"{_W}p": "\n", f"{_W}br": "\n", f"{_W}tab": " ", f"{_W}noBreakHyphen": "-"}
_BESIDE_THE_BODY = ("word/header", "word/footer", "word/footnotes", "word/endnotes")


def kind_of_package(
    name: str, content: bytes
) -> tuple[str, Callable[[str, bytes], Iterator[Page]]]:
    try:
        package = ZipFile(io.BytesIO(content))
    except BadZipFile:
        raise BadInput("extract.damaged", file=name) from None
    if sum(entry.file_size for entry in package.infolist()) > LARGEST_UNPACKED:
        raise BadInput("extract.unpacks_too_large", file=name, limit=LARGEST_UNPACKED // 1_000_000)
    if _word_body(package):
        return f"{_OFFICE}.wordprocessingml.document", word
    if any(entry.startswith("xl/") for entry in package.namelist()):
        return f"{_OFFICE}.spreadsheetml.sheet", sheets
    if name.lower().endswith(".ods"):
        return "application/vnd.oasis.opendocument.spreadsheet", sheets
    raise BadInput("extract.other_kind", file=name)


def word(name: str, content: bytes) -> Iterator[Page]:
    """Pages end where Word last laid them out or, in a file from elsewhere, at explicit breaks."""
    package = ZipFile(io.BytesIO(content))
    parser = etree.XMLParser(resolve_entities=False)
    parts = [_word_body(package), *filter(_is_beside_the_body, package.namelist())]
    try:
        sources = (package.read(p).replace(_STRICT.encode(), _USUAL.encode()) for p in parts)
        body, *others = (etree.fromstring(source, parser) for source in sources)
    except (BadZipFile, zlib.error, RuntimeError, etree.XMLSyntaxError):
        raise BadInput("extract.damaged", file=name) from None
    was_laid_out = body.find(f".//{_W}lastRenderedPageBreak") is not None
    for number, text in enumerate(_word_text(body, was_laid_out).split("\f"), 1):
        yield Page(text, number)
    yield Page("\n".join(dict.fromkeys(_word_text(part, True) for part in others)))


def sheets(name: str, content: bytes) -> Iterator[Page]:
    from vieraugen.services.tables.files import Upload, grids

    for grid in grids(Upload(name, content)):
        rows = (" | ".join(filter(None, row)) for row in grid.rows())
        yield Page("\n".join(filter(None, rows)), part=grid.title)


def _word_body(package: ZipFile) -> str:
    """Word for the web calls it document2.xml."""
    return next((part for part in package.namelist() if part.startswith("word/document")), "")


def _is_beside_the_body(part: str) -> bool:
    return part.startswith(_BESIDE_THE_BODY) and part.endswith(".xml")


def _word_text(root: etree._Element, was_laid_out: bool) -> str:
    """Takes in text boxes, content controls and tracked insertions; a table row is one line."""
    etree.strip_elements(root, _FALLBACK, f"{_W}moveFrom", f"{_W}pPr")
    pieces: list[str] = []
    for _, element in etree.iterwalk(root, events=("end",)):
        is_break = element.tag == f"{_W}br" and element.get(f"{_W}type") == "page"
        if element.tag == f"{_W}lastRenderedPageBreak" or (is_break and not was_laid_out):
            pieces.append("\f")
        elif element.tag == f"{_W}t":
            pieces.append(element.text or "")
        elif element.tag in (f"{_W}tc", f"{_W}tr") and pieces[-1:] in (["\n"], [" | "]):
            pieces[-1] = " | " if element.tag == f"{_W}tc" else "\n"
        elif element.tag in _MARKS:
            pieces.append(_MARKS[str(element.tag)])
    return "".join(pieces)

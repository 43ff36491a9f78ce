"""A PDF's text. A page that is only a picture, or only outlines, is read as a scan."""

import io
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from vieraugen.errors import BadInput
from vieraugen.services.extract import scans
from vieraugen.services.extract.pages import MOST_PAGES, MOST_SCANNED_PAGES, Page
from vieraugen.texts import Text, say

# PDFium may not be called from two threads at once, even for different documents.
_pdfium_lock = threading.RLock()
_SCAN_DPI, _LONGEST_SIDE = 300, 5_000
# Scanners and fax software stamp a line of real text on the picture.
_STAMP_CHARACTERS = 60
# Printer drivers may draw every letter as an outline. A frame or a rule takes fewer paths.
_OUTLINED_LETTERS = 40


def pages(name: str, content: bytes) -> Iterator[Page | Text]:
    document = _open(name, content)
    try:
        yield from _pages(name, document)
    except pdfium.PdfiumError:
        raise BadInput("extract.damaged", file=name) from None
    finally:
        with _pdfium_lock:
            document.close()


def _open(name: str, content: bytes) -> pdfium.PdfDocument:
    try:
        with _pdfium_lock:
            return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise BadInput("extract.encrypted" if locked else "extract.damaged", file=name) from None


def _pages(name: str, document: pdfium.PdfDocument) -> Iterator[Page | Text]:
    with _pdfium_lock:
        count = len(document)
    if count > MOST_PAGES:
        raise BadInput("extract.too_many_pages", file=name, limit=MOST_PAGES)
    scanned, unread = 0, []
    for number in range(1, count + 1):
        _flatten(document, number)
        text, is_scan = _text(document, number)
        if is_scan and scans.available() and scanned < MOST_SCANNED_PAGES:
            scanned += 1
            if recognised := scans.recognise(_picture(document, number)):
                yield Page(recognised, number, scanned=True)
                continue
        if is_scan:
            unread.append(number)
        yield Page(text, number)
    if unread:
        key = "extract.scans_unread" if scans.available() else "extract.scans_no_tesseract"
        yield say(key, file=name, count=len(unread), first=unread[0], limit=MOST_SCANNED_PAGES)


def _flatten(document: pdfium.PdfDocument, number: int) -> None:
    """What was typed into a form or onto the page becomes part of the page's own text."""
    with _pdfium_lock, closing(document[number - 1]) as page:
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)


def _text(document: pdfium.PdfDocument, number: int) -> tuple[str, bool]:
    with _pdfium_lock, closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
        # PDFium marks a hyphen at the end of a line with one of these.
        text = layer.get_text_bounded().replace("\x02", "").replace("\ufffe", "")
        if len(text.strip()) >= _STAMP_CHARACTERS:
            return text, False
        drawn = Counter(each.type for each in page.get_objects())
        is_outlined = not text.strip() and drawn[raw.FPDF_PAGEOBJ_PATH] >= _OUTLINED_LETTERS
        return text, is_outlined or raw.FPDF_PAGEOBJ_IMAGE in drawn


def _picture(document: pdfium.PdfDocument, number: int) -> bytes:
    file = io.BytesIO()
    with _pdfium_lock, closing(document[number - 1]) as page:
        scale = min(_SCAN_DPI / 72, _LONGEST_SIDE / max(page.get_size()))
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            bitmap.to_pil().save(file, "TIFF", dpi=(scale * 72, scale * 72))
    return file.getvalue()

"""Takes the XML out of a ZUGFeRD / Factur-X PDF."""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import pikepdf

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.rules.formats import LARGEST_XML, InvoiceXml, parse
from vieraugen.errors import BadInput

_NAMES = ("factur-x.xml", "xrechnung.xml", "zugferd-invoice.xml")
_OBJECT = re.compile(rb"\d \d{1,5} obj\b|\bendobj\b")


@dataclass(frozen=True)
class Hybrid:
    """`findings` are about the PDF around the XML. They do not decide whether it is valid."""

    invoice: InvoiceXml
    findings: tuple[Finding, ...]


def embedded_invoice(name: str, content: bytes) -> Hybrid | None:
    """`None` for a plain PDF."""
    # qpdf would repair a file that was cut short, and hide that pages are missing.
    if _is_cut_short(content):
        raise BadInput("extract.damaged", file=name)
    try:
        with pikepdf.open(io.BytesIO(content), inherit_page_attributes=False) as pdf:
            return _first_invoice(name, pdf)
    except pikepdf.PasswordError:
        raise BadInput("extract.encrypted", file=name) from None
    except (pikepdf.PikepdfError, zlib.error):
        raise BadInput("extract.damaged", file=name) from None


def _is_cut_short(content: bytes) -> bool:
    """Objects after the last end mark have lost their own. A portal may append its web page."""
    _, end_mark, rest = content.rpartition(b"%%EOF")
    return not end_mark or _OBJECT.search(rest) is not None


def _first_invoice(name: str, pdf: pikepdf.Pdf) -> Hybrid | None:
    files = [(_name_of(spec), spec) for spec in _attached(pdf)]
    for title, spec in sorted(files, key=lambda file: (*_NAMES, file[0]).index(file[0])):
        stream = spec.EF.get("/F") or spec.EF.get("/UF")
        if not (title.endswith(".xml") and isinstance(stream, pikepdf.Stream)):
            continue
        xml = _unpacked(name, stream)
        try:
            return Hybrid(parse(xml), tuple(_container_findings(pdf, title, spec)))
        except BadInput:
            # Any other XML file is just an enclosure.
            if title in _NAMES:
                raise
    return None


def _attached(pdf: pikepdf.Pdf) -> Iterator[pikepdf.Dictionary]:
    associated = pdf.Root.get("/AF")
    specs = [spec.obj for spec in pdf.attachments.values()]
    for spec in [*specs, *(associated if isinstance(associated, pikepdf.Array) else ())]:
        if isinstance(spec, pikepdf.Dictionary) and isinstance(spec.get("/EF"), pikepdf.Dictionary):
            yield spec


def _name_of(spec: pikepdf.Dictionary) -> str:
    return str(spec.get("/UF") or spec.get("/F")).lower()


def _unpacked(name: str, stream: pikepdf.Stream) -> bytes:
    """Measures a compressed stream before it is unpacked: a few kilobytes can hold gigabytes."""
    named = stream.get("/Filter")
    filters = list(named) if isinstance(named, pikepdf.Array) else [named]
    if filters[:1] == [pikepdf.Name.FlateDecode]:
        start = zlib.decompressobj().decompress(stream.read_raw_bytes(), LARGEST_XML + 1)
        if len(start) > LARGEST_XML:
            raise BadInput("extract.unpacks_too_large", file=name, limit=LARGEST_XML // 1_000_000)
    if filters.count(pikepdf.Name.FlateDecode) > 1:
        raise BadInput("extract.damaged", file=name)
    return stream.read_bytes()


def _container_findings(
    pdf: pikepdf.Pdf, title: str, spec: pikepdf.Dictionary
) -> Iterator[Finding]:
    metadata = pdf.Root.get("/Metadata")
    xmp = metadata.read_bytes() if isinstance(metadata, pikepdf.Stream) else b""
    if title not in _NAMES:
        yield Finding.warning("pdf-attachment-name", name=title)
    if "/AFRelationship" not in spec:
        yield Finding.warning("pdf-relationship")
    if b"DocumentFileName" not in xmp:
        yield Finding.warning("pdf-metadata")
    if pdf.is_encrypted or b"aiim.org/pdfa/ns/id" not in xmp:
        yield Finding.warning("pdf-not-archival")

"""ZUGFeRD 2 / Factur-X: the XML as an associated file of the PDF/A-3, declared in its XMP."""

import io
from datetime import date
from pathlib import Path

_FILE_NAME = "factur-x.xml"
_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "pdfaExtension": "http://www.aiim.org/pdfa/ns/extension/",
}
_SCHEMAS = ".//pdfaExtension:schemas/rdf:Bag"


def embed(pdf: bytes, xml: bytes, day: date) -> bytes:
    import pikepdf

    with pikepdf.open(io.BytesIO(pdf)) as document:
        attachment = pikepdf.AttachedFileSpec(
            document,
            xml,
            description="Factur-X/ZUGFeRD",
            filename=_FILE_NAME,
            mime_type="text/xml",
            creation_date=f"D:{day:%Y%m%d}000000Z",
            mod_date=f"D:{day:%Y%m%d}000000Z",
        )
        # Factur-X: in Germany the XML must be an alternative form of the page.
        attachment.relationship = pikepdf.Name.Alternative
        document.attachments[_FILE_NAME] = attachment
        document.Root.AF = pikepdf.Array([attachment.obj])
        document.Root.Metadata.write(_declared(document.Root.Metadata.read_bytes()))
        hybrid = io.BytesIO()
        document.save(hybrid, fix_metadata_version=False, deterministic_id=True)
    return hybrid.getvalue()


def _declared(xmp: bytes) -> bytes:
    """PDF/A allows one list of extension schemas, so ours joins the one that Typst wrote."""
    from lxml import etree

    packet = etree.fromstring(xmp)
    properties, schema = etree.parse(Path(__file__).with_name("zugferd.xmp")).getroot()
    packet.findall(_SCHEMAS, _NAMESPACES)[0].append(schema)
    packet.findall("rdf:RDF", _NAMESPACES)[0].append(properties)
    return etree.tostring(packet.getroottree(), encoding="utf-8")

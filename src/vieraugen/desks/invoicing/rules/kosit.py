"""KoSIT's own stylesheets from a folder, for users who want its newest release to judge."""

from pathlib import Path

from lxml import etree

from vieraugen.core.findings import Severity
from vieraugen.desks.invoicing.rules.breach import Breach
from vieraugen.desks.invoicing.rules.formats import InvoiceXml
from vieraugen.desks.invoicing.rules.saxon import Saxon
from vieraugen.desks.invoicing.rules.schematron import SVRL
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.errors import VieraugenError

_SEVERITIES: dict[str | None, Severity] = {"warning": "warning", "information": "info"}
_IMPORT = """<stylesheet version="3.0" xmlns="http://www.w3.org/1999/XSL/Transform">
<import href="{uri}"/><output omit-xml-declaration="yes" standalone="omit"/></stylesheet>"""


def national_rules(folder: Path, invoice: InvoiceXml, saxon: Saxon) -> list[Breach]:
    name = f"XRechnung-{invoice.syntax.upper()}-validation.xsl"
    file = max(folder.resolve().rglob(f"{name}*"), default=None)
    if file is None:
        raise VieraugenError("rules.kosit-missing", folder=folder, file=name)
    xml = etree.tostring(invoice.root, encoding="unicode")
    report = saxon.transform(str(file), lambda: importing(file), xml)
    root = Term(invoice.root, invoice.syntax == "ubl")
    return [
        Breach(
            failed.get("id", file.stem),
            root,
            _SEVERITIES.get(failed.get("flag"), "error"),
            " ".join(failed.findtext(f"{SVRL}text", "").split()),
        )
        for failed in etree.fromstring(report).iter(f"{SVRL}failed-assert")
    ]


def importing(file: Path) -> str:
    """A stylesheet that does what `file` does, and writes its report without a declaration."""
    return _IMPORT.format(uri=file.as_uri())

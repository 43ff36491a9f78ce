"""From XML to findings, each under the id of the official rule that it breaks."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lxml import etree

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.rules import published, schematron
from vieraugen.desks.invoicing.rules.formats import InvoiceXml, parse
from vieraugen.desks.invoicing.rules.saxon import Saxon, TransformFailed
from vieraugen.texts import label

_NAMESPACE = re.compile(r"Q?\{[^}]*\}")
_saxon = Saxon()
# An XMLSchema keeps the errors of its last run, so one thread uses it at a time.
_schema_lock = threading.Lock()


def check_xml(xml: bytes, *, in_pdf: bool = False) -> list[Finding]:
    """What the schema and the rules of the invoice's own profile find; an error makes it invalid.

    `in_pdf` says that the XML is part of a ZUGFeRD / Factur-X file, whose rules then apply.
    Raises `BadInput` if `xml` is not well-formed CII or UBL. Any thread may call it.
    """
    invoice = parse(xml)
    name = published.rule_set(invoice, in_pdf)
    return [*_schema_findings(invoice, name), *_rule_findings(invoice, name)]


def _schema_findings(invoice: InvoiceXml, name: str) -> list[Finding]:
    with _schema_lock:
        schema = _schema(published.schema_file(name, etree.QName(invoice.root).localname))
        schema.validate(invoice.root)
        return [
            Finding.error("XSD", line=error.line, cause=_NAMESPACE.sub("", error.message))
            for error in schema.error_log
        ]


@cache
def _schema(file: Path) -> etree.XMLSchema:
    return etree.XMLSchema(file=str(file))


@cache
def _assertions(name: str) -> list[schematron.Assertion]:
    return schematron.assertions_of(published.patterns(name))


def _rule_findings(invoice: InvoiceXml, name: str) -> Iterator[Finding]:
    xml = etree.tostring(invoice.root, encoding="unicode")
    try:
        output = _saxon.transform(
            name, lambda: schematron.stylesheet(published.patterns(name)), xml
        )
    except TransformFailed as error:
        yield Finding.error("rules-not-applicable", cause=" ".join(str(error).split())[:300])
        return
    for line in output.splitlines():
        number, _, path = line.partition(" ")
        failed = _assertions(name)[int(number)]
        place = _NAMESPACE.sub("", path).replace("[1]", "")
        yield Finding(failed.id, failed.severity, label(f"rule.{failed.id}", failed.message), place)

"""From XML to findings, each under the id of the official rule that it breaks."""

import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from lxml import etree

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.rules import extension, kosit, published, schematron
from vieraugen.desks.invoicing.rules.breach import Breach
from vieraugen.desks.invoicing.rules.formats import InvoiceXml, parse
from vieraugen.desks.invoicing.rules.peppol import peppol_rules
from vieraugen.desks.invoicing.rules.saxon import Saxon
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.desks.invoicing.rules.xrechnung import national_rules
from vieraugen.services.children.child import CallFailed

MOST_PER_RULE = 20
_NAMESPACE = re.compile(r"\{[^}]*\}")
_BEFORE_VERSION_3 = re.compile(r"xrechnung_[12]\.")
SHARED_SAXON = Saxon()
# An XMLSchema keeps the errors of its last run, so one thread uses it at a time.
_schema_lock = threading.Lock()


def check_xml(xml: bytes, *, in_pdf: bool = False, kosit: Path | None = None) -> list[Finding]:
    """What the schema and the rules of the invoice's own profile find; an error makes it invalid.

    `in_pdf` holds plain EN 16931 to Factur-X's stricter profile of it, as for a file that we write.
    With a `kosit` folder, KoSIT's stylesheets take the place of our XRechnung rules.
    Raises `BadInput` if `xml` is not well-formed CII or UBL. Any thread may call it.
    """
    return check(parse(xml), in_pdf, kosit)


def prepare(rule_set: str) -> None:
    """Lets a caller do other work while the rules compile, which only the first check waits for."""
    SHARED_SAXON.prepare(rule_set, partial(_stylesheet, rule_set))


def check(
    invoice: InvoiceXml, in_pdf: bool, kosit_folder: Path | None, saxon: Saxon = SHARED_SAXON
) -> list[Finding]:
    if invoice.syntax == "zugferd1":
        return []
    name = published.rule_set(invoice, in_pdf)
    findings, breaches = [], []
    try:
        breaches = _published_rules(invoice, name, saxon)
        if kosit_folder and invoice.is_xrechnung:
            breaches += kosit.national_rules(kosit_folder, invoice, saxon)
    except CallFailed as error:
        cause = " ".join(str(error).split())[:300]
        findings.append(Finding.error("rules-not-applicable", cause=cause))
    if invoice.is_earlier_factur_x:
        # The wheel has today's structure and code lists, which an earlier release did not know.
        breaches = [replace(b, severity="warning") if "FX-" in b.rule else b for b in breaches]
    if invoice.is_xrechnung:
        is_extension = invoice.profile == "xrechnung-extension"
        if not kosit_folder:
            breaches += _xrechnung_rules(invoice, is_extension)
        breaches = list(extension.regrade(breaches, invoice.specification, is_extension))
    return [*_schema_findings(invoice, name), *findings, *worded(breaches)]


def worded(breaches: Iterable[Breach]) -> Iterator[Finding]:
    """Each breach once, however many rule sets share the rule, and no rule without end."""
    counts: Counter[str] = Counter()
    for breach in {
        (b.rule, b.at, b.official if "FX-" in b.rule else ""): b for b in breaches
    }.values():
        counts[breach.rule] += 1
        if counts[breach.rule] <= MOST_PER_RULE:
            yield breach.finding()


def _xrechnung_rules(invoice: InvoiceXml, is_extension: bool) -> Iterator[Breach]:
    root = Term(invoice.root, invoice.syntax == "ubl")
    yield from national_rules(root, invoice.specification)
    if not _BEFORE_VERSION_3.search(invoice.specification):
        yield from peppol_rules(root)
    if is_extension:
        yield from extension.extension_rules(root)


def _schema_findings(invoice: InvoiceXml, name: str) -> list[Finding]:
    with _schema_lock:
        schema = _schema(published.schema_file(name, etree.QName(invoice.root).localname))
        schema.validate(invoice.root)
        return [
            Finding.error("XSD", line=error.line, cause=_NAMESPACE.sub("", error.message)[:500])
            for error in list(schema.error_log)[:MOST_PER_RULE]
        ]


@cache
def _schema(file: Path) -> etree.XMLSchema:
    return etree.XMLSchema(file=str(file))


@cache
def _assertions(name: str) -> list[schematron.Assertion]:
    return schematron.assertions_of(published.patterns(name))


def _stylesheet(name: str) -> str:
    return schematron.stylesheet(published.patterns(name))


def _published_rules(invoice: InvoiceXml, name: str, saxon: Saxon) -> list[Breach]:
    xml = etree.tostring(invoice.root, encoding="unicode")
    output = saxon.transform(name, partial(_stylesheet, name), xml)
    elements = list(invoice.root.iter(etree.Element)) if output else []
    breaches = []
    for line in output.splitlines():
        number, position = map(int, line.split())
        failed, at = _assertions(name)[number], Term(elements[position - 1], name == "ubl")
        breaches.append(Breach(failed.id, at, failed.severity, failed.message))
    return breaches

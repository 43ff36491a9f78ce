"""The verdict on a file that is meant to be an e-invoice. It needs no office and no database."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from vieraugen.core.findings import Finding, errors_in
from vieraugen.desks.invoicing.receiving import reading
from vieraugen.desks.invoicing.receiving.doubts import doubts
from vieraugen.desks.invoicing.receiving.reading import Heading
from vieraugen.desks.invoicing.rules.check import SHARED_SAXON, check
from vieraugen.desks.invoicing.rules.formats import InvoiceXml, Profile, parse
from vieraugen.desks.invoicing.rules.saxon import Saxon
from vieraugen.errors import BadInput
from vieraugen.services.extract import LARGEST_FILE
from vieraugen.services.extract.files import is_pdf, is_web_page
from vieraugen.texts import say

# § 14 (1) UStG asks for EN 16931, and these leave out details that it requires.
NOT_E_INVOICES: tuple[Profile, ...] = ("zugferd1", "minimum", "basic-wl")


@dataclass(frozen=True)
class Verdict:
    """Without `profile`, the file holds no invoice XML that could be read."""

    file: str
    findings: tuple[Finding, ...]
    profile: Profile | None = None
    heading: Heading = field(default_factory=Heading)

    @property
    def valid(self) -> bool:
        return not errors_in(self.findings)


def open_invoice(name: str, content: bytes) -> tuple[InvoiceXml | None, tuple[Finding, ...]]:
    """The XML, or `None` for a plain PDF, and what is wrong with the PDF around it."""
    if len(content) > LARGEST_FILE:
        raise BadInput("extract.too_large", file=name, limit=LARGEST_FILE // 1_000_000)
    if not content.strip():
        raise BadInput("extract.empty", file=name)
    if is_pdf(content):
        from vieraugen.desks.invoicing.receiving.hybrid import embedded_invoice

        hybrid = embedded_invoice(name, content)
        return (hybrid.invoice, hybrid.findings) if hybrid else (None, ())
    if is_web_page(content):
        raise BadInput("einvoice.web-page", file=name)
    if not is_xml(content):
        raise BadInput("einvoice.other-kind", file=name)
    return parse(content), ()


def is_xml(content: bytes) -> bool:
    return content[:1024].lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"<")


def examine(name: str, content: bytes, kosit: Path | None = None) -> Verdict:
    try:
        return judge(name, *open_invoice(name, content), kosit)
    except BadInput as error:
        return unreadable(name, error)


def judge(
    name: str,
    xml: InvoiceXml | None,
    container: Iterable[Finding],
    kosit: Path | None,
    saxon: Saxon = SHARED_SAXON,
) -> Verdict:
    if xml is None:
        return Verdict(name, (Finding.error("pdf-without-xml"),))
    invoice = reading.terms_of(xml)
    findings = [*check(xml, False, kosit, saxon), *container, *doubts(invoice, xml.is_xrechnung)]
    if xml.profile in NOT_E_INVOICES:
        findings.insert(0, Finding.error("not-an-e-invoice", profile=say(f"profile.{xml.profile}")))
    findings.sort(key=lambda finding: ("error", "warning", "info").index(finding.severity))
    return Verdict(name, tuple(findings), xml.profile, reading.heading(invoice))


def unreadable(name: str, error: BadInput) -> Verdict:
    return Verdict(name, (Finding("unreadable", "error", error.text),))

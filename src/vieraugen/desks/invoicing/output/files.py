"""Which files an invoice or offer consists of."""

from dataclasses import dataclass

from vieraugen.desks.invoicing.output import letter, xml, zugferd
from vieraugen.desks.invoicing.snapshot import Issued


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    content: bytes


def make(invoice: Issued, logo: bytes | None = None) -> list[File]:
    """The first is what the buyer gets. An XRechnung is followed by a PDF for people to read."""
    stem, pdf = invoice.number.replace("/", "-"), letter.render(invoice, logo)
    if invoice.kind != "offer" and invoice.format == "zugferd":
        pdf = zugferd.embed(pdf, xml.write(invoice), invoice.issue_date)
    readable = File(f"{stem}.pdf", "application/pdf", pdf)
    if invoice.format == "zugferd":
        return [readable]
    return [File(f"{stem}.xml", "application/xml", xml.write(invoice)), readable]

"""Which files an invoice or offer consists of."""

from vieraugen.desks.invoicing.output import letter, zugferd
from vieraugen.desks.invoicing.snapshot import Issued
from vieraugen.services.documents import File


def make(invoice: Issued, xml: bytes | None, logo: bytes | None) -> list[File]:
    """The first is what the buyer gets. An XRechnung is followed by a PDF for people to read.

    An offer has no `xml`.
    """
    stem, pdf = invoice.number.replace("/", "-"), letter.render(invoice, logo)
    if xml is None:
        return [_pdf(stem, pdf)]
    if invoice.format == "zugferd":
        return [_pdf(stem, zugferd.embed(pdf, xml, invoice.issue_date))]
    return [File(f"{stem}.xml", "application/xml", xml), _pdf(stem, pdf)]


def _pdf(stem: str, content: bytes) -> File:
    return File(f"{stem}.pdf", "application/pdf", content)

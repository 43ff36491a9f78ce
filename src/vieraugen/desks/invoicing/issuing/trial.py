"""Makes the files on trial, so that no number is spent on an invoice that cannot be made."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.desks.invoicing.output import files, xml
from vieraugen.desks.invoicing.snapshot import Invoice, Issued
from vieraugen.errors import BadInput
from vieraugen.services.documents import File
from vieraugen.texts import say

_RULE_SETS = {"zugferd": "en16931", "xrechnung_cii": "cii", "xrechnung_ubl": "ubl"}


@dataclass(frozen=True)
class Trial:
    checks: tuple[Checked, ...]
    files: list[File]


def specimen(invoice: Invoice, today: date) -> Issued:
    return invoice.issued(say("letter.draft")(invoice.language), today)


@lru_cache(maxsize=16)
def verdict(invoice: Issued, logo: bytes | None) -> tuple[Checked, ...]:
    """Remembered, since checks run once more inside the approval's transaction."""
    return run(invoice, logo).checks


def run(invoice: Issued, logo: bytes | None) -> Trial:
    """The official rules run in another process, so the page is set meanwhile."""
    written = rules = None
    with ThreadPoolExecutor(1) as beside:
        if invoice.kind != "offer":
            beside.submit(_prepare_rules, invoice)
            written = xml.write(invoice)
            rules = beside.submit(_official_rules, invoice, written)
        try:
            made, printable = files.make(invoice, written, logo), ran("printable")
        except BadInput as error:
            made, printable = [], ran("printable", [Finding("pdf", "error", error.text)])
        return Trial((rules.result(), printable) if rules else (printable,), made)


def _prepare_rules(invoice: Issued) -> None:
    from vieraugen.desks.invoicing.rules.check import prepare

    prepare(_RULE_SETS[invoice.format])


def _official_rules(invoice: Issued, written: bytes) -> Checked:
    from vieraugen.desks.invoicing.rules.check import check_xml

    return ran("official-rules", check_xml(written, in_pdf=invoice.format == "zugferd"))

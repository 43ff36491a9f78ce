"""Makes the files on trial, so that no number is spent on an invoice that cannot be made.

Verdicts are remembered, since checks run once more inside the approval's transaction.
"""

from datetime import date
from functools import lru_cache

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.output import letter, xml
from vieraugen.desks.invoicing.snapshot import Invoice, Issued
from vieraugen.errors import BadInput
from vieraugen.services import documents
from vieraugen.store.database import Db
from vieraugen.texts import say

_REMEMBERED = 32


def specimen(invoice: Invoice, today: date) -> Issued:
    return invoice.issued(say("letter.draft")(invoice.language), today)


def logo_of(db: Db, invoice: Invoice) -> bytes | None:
    return documents.load(db, invoice.seller.logo).content if invoice.seller.logo else None


@lru_cache(maxsize=_REMEMBERED)
def official_rules(invoice: Issued) -> tuple[Finding, ...]:
    from vieraugen.desks.invoicing.rules.check import check_xml

    return tuple(check_xml(xml.write(invoice)))


@lru_cache(maxsize=_REMEMBERED)
def printable(invoice: Issued, logo: bytes | None) -> tuple[Finding, ...]:
    try:
        letter.render(invoice, logo, sample=True)
    except BadInput as error:
        return (Finding("pdf", "error", error.text),)
    return ()

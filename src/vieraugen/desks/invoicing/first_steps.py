"""From an empty home to the first invoice."""

from vieraugen.core.context import Context
from vieraugen.core.steps import Step, has_rows
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.services.contacts.table import contacts
from vieraugen.store.database import Db


def _company_is_complete(_ctx: Context, db: Db) -> bool:
    """What § 14 (4) UStG asks of the seller, and the account that customers pay into."""
    us = Company.load(db)
    return all((us.name, us.street, us.postcode, us.city, us.vat_id or us.tax_number, us.iban))


# Invoices that were taken over from another program have no proposal.
_ISSUED_HERE = invoices.c.proposal_id.is_not(None)
STEPS = [
    Step("company", "settings", "/settings/company", _company_is_complete),
    Step("contacts", "work", "/contacts/import", has_rows(contacts)),
    Step("invoice", "work", "/new/invoice.issue", has_rows(invoices, _ISSUED_HERE)),
]

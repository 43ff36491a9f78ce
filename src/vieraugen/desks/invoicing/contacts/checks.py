"""What can be wrong with a contact's details."""

import re
from collections.abc import Iterator

from vieraugen.core.findings import Finding
from vieraugen.services.contacts import ContactDetails
from vieraugen.services.mail.addresses import deliverable

_GERMAN_VAT_ID = re.compile("DE[1-9][0-9]{8}")
_POSTCODES = {"DE": r"\d{5}", "AT": r"\d{4}", "CH": r"\d{4}"}


def well_formed(contact: ContactDetails) -> Iterator[Finding]:
    if contact.email and not deliverable(contact.email):
        yield Finding.error("contact-email", "email", email=contact.email)
    if contact.vat_id and not _is_vat_id(contact.vat_id):
        yield Finding.warning("contact-vat-id", "vat_id", vat_id=contact.vat_id)
    if contact.leitweg_id and not is_leitweg_id(contact.leitweg_id):
        yield Finding.warning("contact-leitweg-id", "leitweg_id", id=contact.leitweg_id)
    shape = _POSTCODES.get(contact.country)
    if contact.postcode and shape and not re.fullmatch(shape, contact.postcode):
        yield Finding.warning(
            "contact-postcode", "postcode", postcode=contact.postcode, country=contact.country
        )


def billable(contact: ContactDetails) -> Iterator[Finding]:
    """§ 14 (4) no. 1 UStG asks for the buyer's full address."""
    if not (contact.street and contact.postcode and contact.city):
        yield Finding.info("contact-address", "street")


def _is_vat_id(written: str) -> bool:
    """A German one needs only its check digit; stdnum's tidying would slow a large import."""
    from stdnum import vatin
    from stdnum.iso7064 import mod_11_10

    if _GERMAN_VAT_ID.fullmatch(written):
        return mod_11_10.is_valid(written[2:])
    return vatin.is_valid(written)


def is_leitweg_id(written: str) -> bool:
    from stdnum.de import leitweg

    return leitweg.is_valid(written)

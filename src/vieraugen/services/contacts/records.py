"""What is known about a company or a person."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from vieraugen.core.records import Line, Prose, Record
from vieraugen.services.contacts.countries import country_code
from vieraugen.texts import Language

DebtorAccount = Annotated[int, Field(ge=10_000, le=699_999_999)]
PaymentDays = Annotated[int, Field(ge=0, le=365)]


class ContactDetails(Record):
    """Text that is not known is empty. Without `payment_days`, the company's own terms apply."""

    name: Annotated[Line, Field(min_length=1)]
    kind: Literal["company", "person"] = "company"
    contact_person: Line = ""
    email: Line = ""
    phone: Line = ""
    street: Line = ""
    postcode: Line = ""
    city: Line = ""
    country: Line = "DE"
    vat_id: Line = ""
    leitweg_id: Line = ""
    customer_number: Line = ""
    payment_days: PaymentDays | None = None
    language: Language = "de"
    debtor_account: DebtorAccount | None = None
    notes: Prose = ""

    @field_validator("country")
    @classmethod
    def _as_code(cls, written: str) -> str:
        return country_code(written or "DE")

    @field_validator("vat_id")
    @classmethod
    def _compact(cls, written: str) -> str:
        return re.sub("[ .\xa0-]", "", written.upper())


class Contact(ContactDetails):
    id: int

    @property
    def details(self) -> ContactDetails:
        return ContactDetails.model_construct(**self.model_dump(exclude={"id"}))

    @property
    def label(self) -> str:
        """Tells two contacts of one name apart, and is understood by `match`."""
        return f"{self.name[:200]} ({', '.join(filter(None, [self.city[:60], f'#{self.id}']))})"

    @property
    def link(self) -> str:
        return f"/contacts/{self.id}"

"""Our own firm, as it stands on invoices."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, field_validator

from vieraugen.core.actions import Stakes
from vieraugen.core.context import Context
from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Code, Line, Prose
from vieraugen.core.team import policies
from vieraugen.desks.invoicing import numbering
from vieraugen.errors import BadInput, Refused
from vieraugen.services.contacts.countries import country_code
from vieraugen.store.database import Db

CHANGE_ACCOUNT = "company.iban"


class Company(Preferences):
    key = "company"

    name: Line = ""
    street: Line = ""
    postcode: Line = ""
    city: Line = ""
    country: Line = "DE"
    contact_person: Line = ""
    email: Line = ""
    phone: Line = ""
    website: Line = ""
    vat_id: Code = ""
    tax_number: Line = ""
    register_entry: Line = ""
    directors: Line = ""
    bank: Line = ""
    iban: Code = ""
    bic: Code = ""
    vat_case: Literal["standard", "small_business", "exempt"] = "standard"
    vat_rate: Annotated[Decimal, Field(gt=0, lt=100, decimal_places=2)] = Decimal(19)
    exemption_reason: Line = ""
    due_in_days: Annotated[int, Field(ge=0, le=365)] = 14
    number_format: Line = "RE-{YYYY}-{NNNN}"
    first_number: Annotated[int, Field(ge=1, le=10**9)] = 1
    offer_format: Line = "AN-{YYYY}-{NNNN}"
    standard_note: Prose = ""

    @field_validator("country")
    @classmethod
    def _a_country_code(cls, value: str) -> str:
        return country_code(value)

    @field_validator("number_format", "offer_format")
    @classmethod
    def _counts(cls, value: str) -> str:
        return numbering.checked_format(value)

    def guard(self, ctx: Context, db: Db) -> None:
        from stdnum import iban, vatin

        # Not in a validator: a home that holds a wrong number must still open.
        before = Company.load(db)
        if self.iban not in ("", before.iban) and not iban.is_valid(self.iban):
            raise BadInput("company.bad_iban", found=self.iban)
        if self.vat_id not in ("", before.vat_id) and not vatin.is_valid(self.vat_id):
            raise BadInput("company.bad_vat_id", found=self.vat_id)
        if self.iban != before.iban and policies.would_stop(
            db, CHANGE_ACCOUNT, "invoicing", Stakes(changed_iban=True)
        ):
            raise Refused("company.iban_needs_card")


class Letterhead(Preferences):
    """`logo` is a stored document. It is uploaded, so the settings form does not show it."""

    key = "letterhead"

    logo: int | None = None

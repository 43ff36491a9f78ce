"""What a person, a file or a model fills in for an invoice or an offer."""

from datetime import date
from decimal import Decimal
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from vieraugen.core.records import Code, Line, Prose, Record
from vieraugen.desks.invoicing.vat import VatCase
from vieraugen.errors import BadInput
from vieraugen.texts import Language

MOST_LINES = 2000

Format = Literal["zugferd", "xrechnung_cii", "xrechnung_ubl"]
Quantity = Annotated[Decimal, Field(gt=-(10**7), lt=10**7, decimal_places=4)]
Price = Annotated[Decimal, Field(gt=-(10**9), lt=10**9, decimal_places=4)]
Percent = Annotated[Decimal, Field(ge=0, le=100, decimal_places=2)]
Days = Annotated[int, Field(ge=0, le=365)]
Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2099, 12, 31))]
NameOrId = Annotated[
    Line, Field(min_length=1), BeforeValidator(lambda v: str(v) if type(v) is int else v)
]


class LineDraft(Record):
    """Without a price, the line is one of our articles, named by its name or number."""

    description: Annotated[str, Field(min_length=1, max_length=2000)]
    quantity: Quantity = Decimal(1)
    unit: Annotated[Line, Field(max_length=20)] = ""
    unit_price: Price | None = None
    vat_rate: Percent | None = None
    discount_percent: Percent | None = None


class SaleDraft(Record):
    """What invoices and offers share. What is left out comes from the contact or the company."""

    rarely_needed: ClassVar[tuple[str, ...]] = (
        "vat_case",
        "exemption_reason",
        "buyer_reference",
        "language",
    )

    buyer: NameOrId
    lines: Annotated[list[LineDraft], Field(min_length=1, max_length=MOST_LINES)]
    prices_are_gross: bool = False
    due_in_days: Days | None = None
    discount_percent: Percent | None = None
    discount_amount: Annotated[Decimal, Field(ge=0, lt=10**9, decimal_places=2)] | None = None
    skonto_percent: Percent | None = None
    skonto_days: Days | None = None
    note: Prose = ""
    vat_case: VatCase | None = None
    exemption_reason: Line = ""
    buyer_reference: Line = ""
    language: Language | None = None

    @model_validator(mode="after")
    def _whole_terms(self) -> Self:
        if self.discount_percent and self.discount_amount:
            raise BadInput("invoice.two_discounts")
        if bool(self.skonto_percent) != bool(self.skonto_days):
            raise BadInput("invoice.half_skonto")
        return self


class InvoiceDraft(SaleDraft):
    """Without `issue_date` the invoice is dated on approval; `supply_end` makes a period.

    A correction or credit note `refers_to` an invoice's number, a final invoice `deducts` its
    instalments' numbers, and `offer` is the number of the offer that was accepted.
    """

    rarely_needed = (
        *SaleDraft.rarely_needed,
        *("issue_date", "order_number", "kind", "refers_to", "deducts", "offer", "format", "iban"),
    )

    issue_date: Day | None = None
    supply_date: Day | None = None
    supply_end: Day | None = None
    order_number: Line = ""
    kind: Literal["invoice", "instalment", "final", "correction", "credit_note"] = "invoice"
    refers_to: Line = ""
    deducts: Annotated[list[Line], Field(max_length=100)] = Field(default_factory=list)
    offer: Line = ""
    format: Format | None = None
    iban: Code = ""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.supply_end and not (self.supply_date and self.supply_date <= self.supply_end):
            raise BadInput("invoice.bad_period")
        if self.kind == "correction" and not self.refers_to:
            raise BadInput("invoice.correction_of_what")
        if self.refers_to and self.kind not in ("correction", "credit_note"):
            raise BadInput("invoice.needless_reference")
        if self.kind != "correction" and bool(self.deducts) != (self.kind == "final"):
            raise BadInput("invoice.final_deducts")
        return self


class OfferDraft(SaleDraft):
    valid_days: Days = 30


class CancelDraft(Record):
    invoice: NameOrId
    reason: Line = ""

"""An invoice or offer with everything that stands on it, so that it never needs another record."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from vieraugen.core.records import Record
from vieraugen.desks.invoicing.drafts import Format
from vieraugen.desks.invoicing.vat import Category, VatCase
from vieraugen.texts import Language

Kind = Literal[
    "invoice", "instalment", "final", "correction", "credit_note", "cancellation", "offer"
]
CREDITS: tuple[Kind, ...] = ("cancellation", "credit_note")
ZERO = Decimal("0.00")


class Party(Record):
    name: str
    contact_person: str = ""
    street: str = ""
    postcode: str = ""
    city: str = ""
    country: str = "DE"
    email: str = ""
    vat_id: str = ""


class Buyer(Party):
    id: int
    leitweg_id: str = ""
    customer_number: str = ""


class Seller(Party):
    phone: str = ""
    website: str = ""
    tax_number: str = ""
    register_entry: str = ""
    directors: str = ""
    bank: str = ""
    iban: str = ""
    bic: str = ""
    logo: int | None = None


class Position(Record):
    """One line. `unit_price`, `discount` and `net` are without VAT.

    `quoted_price` and `quoted` are the price and the line's amount as they were entered, so with
    VAT where prices are gross. `deducts` is the number of the instalment that the line takes off.
    """

    description: str
    quantity: Decimal
    unit: str
    unit_price: Decimal
    discount_percent: Decimal | None
    discount: Decimal
    net: Decimal
    category: Category
    vat_rate: Decimal
    quoted_price: Decimal
    quoted: Decimal
    deducts: str = ""


class VatShare(Record):
    """One rate's part of the invoice. `net` is what is left after its part of the `discount`."""

    category: Category
    rate: Decimal
    net: Decimal
    vat: Decimal
    discount: Decimal = ZERO


class Earlier(Record):
    """An issued invoice that this one names."""

    id: int
    number: str
    issue_date: date
    vat: tuple[VatShare, ...]
    amount_due: Decimal


class Invoice(Record):
    """What a person approves. A date that is None means the day of approval.

    Amounts are as printed, so those of a cancellation or credit note are positive.
    """

    kind: Kind
    seller: Seller
    buyer: Buyer
    lines: tuple[Position, ...]
    vat: tuple[VatShare, ...]
    total_net: Decimal
    total_vat: Decimal
    total_gross: Decimal
    rounding: Decimal
    amount_due: Decimal
    currency: Literal["EUR"] = "EUR"
    prices_are_gross: bool = False
    discount_percent: Decimal | None = None
    discount_amount: Decimal | None = None
    vat_case: VatCase = "standard"
    exemption_reason: str = ""
    issue_date: date | None = None
    supply_date: date | None = None
    supply_end: date | None = None
    due_in_days: int
    skonto_percent: Decimal | None = None
    skonto_days: int | None = None
    valid_days: int | None = None
    buyer_reference: str = ""
    order_number: str = ""
    offer: str = ""
    refers_to: Earlier | None = None
    deducts: tuple[Earlier, ...] = ()
    note: str = ""
    language: Language = "de"
    format: Format = "zugferd"

    @property
    def credits(self) -> bool:
        """Whether the amounts are in the buyer's favour."""
        return self.kind in CREDITS

    @property
    def discount(self) -> Decimal:
        return total(share.discount for share in self.vat)

    @property
    def booked(self) -> list[VatShare]:
        """What this document adds to revenue and VAT, by rate and with its sign."""
        signed = [(share, -1 if self.credits else 1) for share in self.vat]
        if replaced := self._replaced:
            signed += [(share, -1) for share in replaced.vat]
        return [
            VatShare(
                category=category,
                rate=rate,
                net=total(s.net * n for s, n in signed if (s.category, s.rate) == (category, rate)),
                vat=total(s.vat * n for s, n in signed if (s.category, s.rate) == (category, rate)),
            )
            for category, rate in dict.fromkeys((s.category, s.rate) for s, _ in signed)
        ]

    @property
    def booked_due(self) -> Decimal:
        """What this document adds to the buyer's debt, with its sign."""
        due = -self.amount_due if self.credits else self.amount_due
        return due - (self._replaced.amount_due if self._replaced else ZERO)

    @property
    def _replaced(self) -> Earlier | None:
        return self.refers_to if self.kind == "correction" else None

    def issued(self, number: str, today: date) -> "Issued":
        day = self.issue_date or today
        settled = {
            "number": number,
            "issue_date": day,
            "supply_date": self.supply_date or day,
            "due_date": day + timedelta(self.due_in_days),
        }
        return Issued.model_validate(dict(self) | settled)


class Issued(Invoice):
    """With its number and dates: what is stored, and what the files are made from."""

    number: str
    issue_date: date
    supply_date: date
    due_date: date


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)

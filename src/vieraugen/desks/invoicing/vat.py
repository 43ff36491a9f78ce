"""The VAT cases of a German firm, and what EN 16931 calls them."""

from decimal import Decimal
from typing import Literal

VatCase = Literal[
    "standard",
    "small_business",
    "exempt",
    "reverse_charge",
    "intra_eu",
    "export",
    "not_taxable",
    "zero_rated",
]
Category = Literal["S", "E", "AE", "K", "G", "O", "Z"]

CATEGORIES: dict[VatCase, Category] = {
    "standard": "S",
    "small_business": "E",
    "exempt": "E",
    "reverse_charge": "AE",
    "intra_eu": "K",
    "export": "G",
    "not_taxable": "O",
    "zero_rated": "Z",
}
# BT-121, from the VATEX code list. It has no code for § 19, and one for each kind of § 4.
EXEMPTION_CODES: dict[Category, str] = {
    "AE": "VATEX-EU-AE",
    "K": "VATEX-EU-IC",
    "G": "VATEX-EU-G",
    "O": "VATEX-EU-O",
}
GERMAN_RATES = (Decimal(19), Decimal(7))


def category_of(case: VatCase, rate: Decimal) -> Category:
    """An ordinary invoice may hold exempt lines beside taxed ones."""
    return "E" if case == "standard" and not rate else CATEGORIES[case]


def in_eu(country: str) -> bool:
    from stdnum.eu.vat import MEMBER_STATES

    return country.lower() in MEMBER_STATES

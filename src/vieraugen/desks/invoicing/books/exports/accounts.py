"""The accounts of DATEV's charts SKR03 and SKR04. Those with a VAT rate work out their own tax."""

from dataclasses import dataclass

from vieraugen.desks.invoicing.books.settings import DatevSettings
from vieraugen.desks.invoicing.snapshot import Issued, VatShare
from vieraugen.desks.invoicing.vat import GERMAN_RATES, in_eu

# By kind of turnover: revenue and Skonto in SKR03. SKR04 has the same accounts in class 4.
_SKR03 = {
    "19": (8400, 8736),
    "7": (8300, 8731),
    "other_rate": (8200, 8730),
    "exempt": (8100, 8730),
    "export": (8120, 8730),
    "intra_eu": (8125, 8743),
    "small_business": (8192, 8730),
    "zero_rated": (8290, 8730),
    "reverse_charge_eu": (8336, 8742),
    "reverse_charge": (8337, 8741),
    "outside_eu": (8338, 8730),
    "not_taxable_eu": (8339, 8730),
}
_SKR04_SMALL_BUSINESS = 4184
_MONEY = {"SKR03": {"bank": 1200, "cash": 1000}, "SKR04": {"bank": 1800, "cash": 1600}}
_PLAIN = {"E": "exempt", "G": "export", "K": "intra_eu", "Z": "zero_rated"}
_COLLECTIVE_DEBTOR = 10_000
NAMES_THE_BUYER = ("intra_eu", "reverse_charge_eu")


def turnover_of(invoice: Issued, share: VatShare) -> str:
    country = invoice.buyer.country
    if share.category == "S":
        return str(int(share.rate)) if share.rate in GERMAN_RATES else "other_rate"
    if share.category == "E" and invoice.vat_case == "small_business":
        return "small_business"
    if share.category in _PLAIN:
        return _PLAIN[share.category]
    if country == "DE":
        return "reverse_charge" if share.category == "AE" else "other_rate"
    if not in_eu(country):
        return "outside_eu"
    return "reverse_charge_eu" if share.category == "AE" else "not_taxable_eu"


@dataclass(frozen=True)
class Chart:
    settings: DatevSettings

    def revenue(self, turnover: str) -> int:
        chosen: int | None = getattr(self.settings, f"revenue_account_{turnover}", None)
        if turnover == "small_business" and self.settings.chart == "SKR04":
            return self._lengthened(_SKR04_SMALL_BUSINESS)
        return chosen or self._in_chart(_SKR03[turnover][0])

    def skonto(self, turnover: str) -> int:
        return self._in_chart(_SKR03[turnover][1])

    def money(self, method: str) -> int:
        chosen = self.settings.bank_account if method == "bank" else None
        return chosen or self._lengthened(_MONEY[self.settings.chart][method])

    def debtor(self, account: int | None) -> int:
        """A debtor account is one digit longer than a ledger account."""
        account = account or _COLLECTIVE_DEBTOR
        return self._lengthened(account) if len(str(account)) == 5 else account

    def _in_chart(self, skr03: int) -> int:
        return self._lengthened(skr03 if self.settings.chart == "SKR03" else skr03 - 4000)

    def _lengthened(self, account: int) -> int:
        return int(str(account) + "0" * (self.settings.account_length - 4))

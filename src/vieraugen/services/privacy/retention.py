"""How long German law says to keep business records.

Each period runs from the end of the calendar year (§ 147 Abs. 4 AO, § 257 Abs. 5 HGB).
"""

from datetime import date

from vieraugen.core.preferences import Preferences
from vieraugen.core.shares import Keep
from vieraugen.store.database import Db


class Retention(Preferences):
    key = "retention"
    financial_firm: bool = False


def invoice(db: Db, day: date, *, fixed: bool = False) -> Keep:
    """§ 14b Abs. 1 UStG. An invoice is a booking record as well."""
    return Keep("invoice", voucher(db, day).until, fixed=fixed)


def voucher(db: Db, day: date, *, fixed: bool = False) -> Keep:
    """§ 147 Abs. 3 AO and § 257 Abs. 4 HGB: eight years since 2025.

    Banks, insurers and securities firms stay at ten (Art. 97 § 19a Abs. 3 EGAO).
    """
    years = 10 if Retention.load(db).financial_firm else 8
    return Keep("voucher", _after(day, years), fixed=fixed)


def letter(day: date, *, presumed: bool = False) -> Keep:
    """§ 147 Abs. 1 Nr. 2, 3 and 5, Abs. 3 AO and § 257 Abs. 4 HGB: six years."""
    return Keep("presumed_letter" if presumed else "letter", _after(day, 6), presumed)


def _after(day: date, years: int) -> date:
    return date(min(day.year + years, date.max.year), 12, 31)

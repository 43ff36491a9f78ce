"""What DATEV's files share: format EXTF 700, in Windows-1252."""

import unicodedata
from collections.abc import Iterable
from datetime import date, datetime

from vieraugen.desks.invoicing.books.settings import DatevSettings
from vieraugen.errors import Refused

ENCODING = "windows-1252"
_WITHOUT_DECOMPOSITION = str.maketrans("łŁıđĐ", "lLidD")


def header(settings: DatevSettings, now: datetime, category: str, day: date, batch: str) -> str:
    """`category` is fields 3 to 5, and `batch` 15 to 22. `day` says which fiscal year is meant."""
    if not (settings.adviser_number and settings.client_number):
        raise Refused("datev.no_numbers")
    made = f"{now:%Y%m%d%H%M%S%f}"[:17]
    return (
        f'"EXTF";700;{category};{made};;"RE";"Vieraugen";"";'
        f"{settings.adviser_number};{settings.client_number};{year_start(settings, day):%Y%m%d};"
        f'{settings.account_length};{batch};;"";;;"{settings.chart[-2:]}";;;"";""'
    )


def year_start(settings: DatevSettings, day: date) -> date:
    month = settings.fiscal_year_month
    return date(day.year - (day.month < month), month, 1)


def content(rows: Iterable[str]) -> bytes:
    return "".join(f"{row}\r\n" for row in rows).encode(ENCODING)


def quoted(text: str, longest: int) -> str:
    """No text may start with a comma; a spreadsheet would take the other signs for a formula."""
    plain = "".join(map(_encodable, " ".join(text.split()))).lstrip(",=+-@ ")
    return '"{}"'.format(plain[:longest].replace('"', '""'))


def _encodable(letter: str) -> str:
    if letter.encode(ENCODING, "ignore"):
        return letter
    bare = unicodedata.normalize("NFKD", letter.translate(_WITHOUT_DECOMPOSITION))
    return bare.encode(ENCODING, "ignore").decode(ENCODING) or "?"

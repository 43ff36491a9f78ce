"""Countries, as address books write them."""

from functools import cache, lru_cache

from vieraugen.errors import BadInput
from vieraugen.services.contacts.names import fold

# Vehicle codes, as in "D-80331", and everyday names that CLDR does not list.
_EVERYDAY = {
    "DE": ["D", "DEU", "GER", "BRD", "Bundesrepublik Deutschland"],
    "AT": ["A", "AUT"],
    "CH": ["CHE"],
    "FR": ["F", "FRA"],
    "IT": ["I", "ITA"],
    "BE": ["B", "BEL"],
    "LU": ["L", "LUX"],
    "ES": ["E", "ESP"],
    "NL": ["NLD", "Holland", "The Netherlands"],
    "CZ": ["Czech Republic", "Tschechische Republik"],
    "GB": ["UK", "GBR", "England", "Großbritannien", "Great Britain"],
    "US": ["USA", "United States of America", "Vereinigte Staaten von Amerika"],
    "TR": ["Turkey"],
}
# CLDR's territories that ISO 3166-1 does not assign.
_NO_COUNTRIES = {"AC", "CP", "CQ", "DG", "EA", "EU", "EZ", "IC", "QO", "TA", "UN", "XA", "XB", "ZZ"}


@lru_cache(maxsize=512)
def country_code(written: str) -> str:
    """The ISO 3166-1 code for a code, or for a country's name in a language of its neighbours."""
    if written == "DE":
        return written
    if code := _codes().get(fold(written)):
        return code
    raise BadInput("contact.bad_country", country=written)


def names_of(code: str) -> tuple[str, ...]:
    """As a sentence may have them, so without the short codes."""
    return tuple(name for name, own in _codes().items() if own == code and len(name) > 4)


@cache
def _codes() -> dict[str, str]:
    from babel import Locale

    codes = {
        fold(name): code
        for language in ("pl", "nl", "es", "it", "fr", "en", "de")
        for code, territory in Locale(language).territories.items()
        if code.isalpha() and code not in _NO_COUNTRIES
        for name in (code, territory)
    }
    return codes | {fold(name): code for code, names in _EVERYDAY.items() for name in names}

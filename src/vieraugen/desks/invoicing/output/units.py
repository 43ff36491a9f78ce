"""Units as people write them, and their codes in UN/ECE Recommendations 20 and 21."""

from decimal import Decimal

from vieraugen.texts import Language

_SPELLINGS = {
    "H87": "stück stk st piece pieces pc pcs",
    "MIN": "minute minuten min minutes",
    "HUR": "stunde stunden std h hour hours hr hrs",
    "DAY": "tag tage tagen personentag personentage pt day days",
    "WEE": "woche wochen week weeks",
    "MON": "monat monate monaten month months",
    "ANN": "jahr jahre jahren year years",
    "LS": "pauschal pauschale psch flat",
    "SET": "satz sätze set sets",
    "XPK": "paket pakete packung packungen package packages",
    "XCT": "karton kartons carton cartons",
    "XPX": "palette paletten pallet pallets",
    "GRM": "g gramm gram grams",
    "KGM": "kg kilo kilogramm kilogram kilograms",
    "TNE": "t tonne tonnen tonnes",
    "LTR": "l liter litre litres liters",
    "MTR": "m lfm meter metre metres meters",
    "KMT": "km kilometer kilometre kilometres kilometers",
    "MTK": "m² m2 qm quadratmeter sqm",
    "MTQ": "m³ m3 cbm kubikmeter",
    "KWH": "kwh",
}
_CODES = {
    word: code for code, words in _SPELLINGS.items() for word in [code.lower(), *words.split()]
}
_ONE, LUMP_SUM = "C62", "LS"
# German and English, each for one and for several.
_INFLECTED = [
    ("Stück", "Stück", "piece", "pieces"),
    ("Minute", "Minuten", "minute", "minutes"),
    ("Stunde", "Stunden", "hour", "hours"),
    ("Tag", "Tage", "day", "days"),
    ("Woche", "Wochen", "week", "weeks"),
    ("Monat", "Monate", "month", "months"),
    ("Jahr", "Jahre", "year", "years"),
]


def unit_code(unit: str) -> str:
    """Any other unit is printed as written, and counted as "one" in the XML."""
    return _CODES.get(unit.lower().rstrip("."), _ONE)


def counted(unit: str, quantity: Decimal, language: Language) -> str:
    """An article's unit as it reads after the quantity: "3 Stunden", "1 hour"."""
    for forms in _INFLECTED:
        if unit in forms:
            one, several = forms[:2] if language == "de" else forms[2:]
            return one if abs(quantity) == 1 else several
    return unit


def is_unit(word: str) -> bool:
    return word.lower() in _CODES

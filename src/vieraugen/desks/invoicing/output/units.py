"""Units as people write them, and their codes in UN/ECE Recommendations 20 and 21."""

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
_ONE = "C62"


def unit_code(unit: str) -> str:
    """Any other unit is printed as written, and counted as "one" in the XML."""
    return _CODES.get(unit.lower().rstrip("."), _ONE)


def is_unit(word: str) -> bool:
    return word.lower() in _CODES

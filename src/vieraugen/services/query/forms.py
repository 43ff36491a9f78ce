"""Which forms of answer a request can be asking for. The model chooses among these."""

import re

from vieraugen.services.query.bounds import COMPARISONS
from vieraugen.services.query.mentions import names_an_extreme
from vieraugen.services.query.query import Show

_AVERAGE = re.compile(r"(?i)schnitt|mittel|mittler|average|\bmean\b|typical|\bavg\b|ø")
_HOW_MANY = re.compile(
    r"(?i)wie ?viele|anzahl|\bzähl|wie oft|how many|how oft|number of|\bcount\b|tally"
)
_HOW_MUCH = re.compile(
    r"(?i)(?:wie ?viel\b|wie (?:hoch|teuer|groß)|\bsum|summe|gesamt|zusammen|volum|\bwert|ergibt|"
    r"kost|how (?:much|big|high)|total|altogether|add\w* up|come to|combined|worth|value|cost)"
    # "Worth over 500" selects, and adds nothing up.
    rf"(?!\w* (?:of |von )?(?:{'|'.join(COMPARISONS.values())}) \W?\d)"
)
_WHICH = re.compile(r"(?i)\b(?:welche[mnrs]?|which|liste?|auflisten)\b")
_SHOW = re.compile(r"(?i)zeig|\bshow|einzeln")


def asks_for_a_form(request: str) -> bool:
    """A follow-up that does not, such as "and in June?", is answered like the request before it."""
    cues = _AVERAGE, _HOW_MANY, _HOW_MUCH, _WHICH, _SHOW
    return names_an_extreme(request) or any(cue.search(request) for cue in cues)


def possible_forms(request: str, *, rows: bool, measure: bool, grouped: bool) -> list[Show]:
    """A small model likes to count or add up what it is only asked to show.

    The flags say whether the request names the `rows`, a `measure`, or something to group by.
    """
    if _AVERAGE.search(request):
        return ["average"]
    how_much = _HOW_MUCH.search(request)
    if _HOW_MANY.search(request):
        return ["count", "sum"] if how_much and measure else ["count"]
    of_an_amount = (measure or not rows) and not _WHICH.search(request)
    possible: dict[Show, object] = {
        "list": True,
        "count": grouped or (how_much and rows and not measure),
        "sum": grouped or how_much or of_an_amount,
    }
    return [form for form, speaks_of_it in possible.items() if speaks_of_it]

"""What the model left out or misplaced, where the request can be read in one way only."""

import re
from collections import Counter
from collections.abc import Sequence

from vieraugen.desks.invoicing.drafting.marks import NAMED, Marks, offered_terms
from vieraugen.desks.invoicing.drafting.wording import DISCOUNT, SKONTO, Wording

_VAT = r"mwst|ust|vat|tax|\w*steuer"
_WITHIN = r"innerhalb(?: von)?|binnen|within|in|\w*ziel(?: von)?|\w*frist|net|terms?|due"
_DUE = r"(?:zahlbar|fällig|due|payable)(?: (?:bis(?: zum)?|am|zum|by|on))?"
# A small model likes to make a line of what is a term of the whole invoice.
_TERM = re.compile(
    rf"(?:[\W\d]|\b(?:{DISCOUNT}|{SKONTO}|{_VAT}|{'|'.join(NAMED)}|zahlung(?:sziel)?|zahlbar|"
    r"payment|payable|rechnung|angebot|invoice|offer|quote|order|number|bestell\w*|po|pls|bitte|"
    r"netto|brutto|bei|inkl|zzgl|plus)\b)+",
    re.IGNORECASE,
)


def completed(wording: Wording, marks: Marks) -> Marks:
    offered, skonto = offered_terms(wording), wording.rates_called(SKONTO)
    discounts = [rate for rate in wording.rates_called(DISCOUNT) if rate not in skonto]
    of_payment = skonto or offered["pay_within"]["enum"]
    # The shorter of two deadlines is the one for Skonto.
    deadlines = wording.after(_WITHIN, wording.days if of_payment else ())
    deadlines.sort(key=lambda quote: wording.days[quote])
    due = wording.after(_DUE, wording.periods)

    lines = _lines(wording, marks["lines"], deadlines)
    taxes = [rate for rate in wording.rates_called(_VAT) if rate not in (*discounts, *skonto)]
    if len(lines) == len(taxes) == 1:
        lines = [{"vat": taxes[0], **lines[0]}]
    items = " ".join(line["item"] for line in lines)
    days = [day for day in wording.periods if day not in items and day not in due]
    unclear = offered["dated"]["enum"] or (offered["due_on"]["enum"] and not (due or deadlines))
    candidates = {
        "skonto_percent": skonto,
        "skonto_within": deadlines[:1] if skonto else [],
        "pay_within": deadlines[1:] if skonto else deadlines,
        "discount_percent": discounts,
        "due_on": due,
        "order": wording.references if offered["order"]["enum"] else [],
        "supplied": [] if unclear else days,
    }
    sure = {key: found[0] for key, found in candidates.items() if len(found) == 1}
    # Each deadline has one meaning, so the model's other use of it is a mistake.
    kept = {key: value for key, value in marks.items() if value not in (*deadlines, *due)}
    return {**sure, **kept, "lines": lines}


def _lines(wording: Wording, lines: Sequence[Marks], deadlines: Sequence[str]) -> list[Marks]:
    """A line with a price of its own stays, whatever it is called: "Lohnsteuer" may be the job."""
    uses = Counter(line[key] for line in lines for key in ("price", "quantity"))

    def is_a_term(line: Marks) -> bool:
        priced = line["price"] in wording.prices and uses[line["price"]] == 1
        named = _TERM.fullmatch(line["item"]) or line["quantity"] in deadlines
        return bool(named and (not priced or re.fullmatch(DISCOUNT, line["item"], re.IGNORECASE)))

    return [
        {**line, "quantity": wording.quantity_before(line["item"]) or "1"}
        if line["quantity"] == "1"
        else line
        for line in lines
        if not is_a_term(line)
    ]

"""What the model left out or misplaced, where the request can be read in one way only."""

import re
from collections import Counter
from collections.abc import Sequence

from vieraugen.desks.invoicing.drafting.marks import MORE, NAMED, Marks, invented, offered_terms
from vieraugen.desks.invoicing.drafting.wording import DISCOUNT, SKONTO, Wording

_TIMES = re.compile(r"(?i)(?<![^\W\d])(?:x|mal)(?![^\W\d])|[×*]")
_VAT = r"mwst|ust|vat|tax|\w*steuer"
_WITHIN = r"innerhalb(?: von)?|binnen|within|in|\w*ziel(?: von)?|\w*frist|net|terms?|due"
_DUE = r"(?:zahlbar|fällig|due|payable)(?: (?:bis(?: zum)?|am|zum|by|on))?"
# A small model likes to make a line of what is a term of the whole invoice.
_TERM = re.compile(
    rf"(?:[\W\d]|\b(?:{DISCOUNT}|{SKONTO}|{_VAT}|{'|'.join(NAMED)}|zahlung(?:sziel)?|zahlbar|"
    r"payment|payable|rechnung|angebot|invoice|offer|quote|bill|knock|order|number|bestell\w*|po|pls|bitte|"
    r"netto|brutto|net|days|tagen?|terms|bei|inkl|zzgl|plus)\b)+",
    re.IGNORECASE,
)


def completed_change(wording: Wording, marks: Marks) -> Marks:
    """Asked for something else, a small model adds the line that it sees once more."""
    adds = MORE.search(wording.text)
    added = [
        line
        for line in marks.get("add", ())
        if line["price"] or (adds and not any(invented(wording, [line["item"]])))
    ]
    whole = dict(completed(wording, {**marks, "lines": added}))
    whole["add"] = whole.pop("lines")
    if added != marks.get("add", []):
        whole.pop("remove", None)
    return whole


def completed(wording: Wording, marks: Marks) -> Marks:
    offered, skonto = offered_terms(wording), wording.rates_called(SKONTO)
    discounts = [rate for rate in wording.rates_called(DISCOUNT) if rate not in skonto]
    of_payment = skonto or offered["pay_within"]["enum"]
    # The shorter of two deadlines is the one for Skonto.
    deadlines = wording.after(_WITHIN, wording.days if of_payment else ())
    deadlines.sort(key=lambda quote: wording.days[quote])
    due = wording.after(_DUE, wording.periods)

    lines = _lines(wording, [_mended(wording, line) for line in marks["lines"]], deadlines)
    lines = _priced(wording, _distinct(wording, lines), marks)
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


def _mended(wording: Wording, line: Marks) -> Marks:
    """Without words of the model's own, and with a figure that it used twice in one place only."""
    said = [own for word in line["item"].split() if (own := _as_written(wording, word))]
    item = " ".join(said) if any(len(word) > 3 for word in said) else line["item"]
    figure = wording.prices.get(line["price"])
    if figure and line["price"] == line["quantity"] != "1" and wording.once(line["price"]):
        times = _TIMES.search(wording.text, max(figure.start - 5, 0), figure.end + 5)
        if times or wording.quantity_before(item) == line["quantity"]:
            line = {**line, "price": ""}
        elif any(other.value % 1 for other in wording.prices.values()) or wording.says_in_all:
            line = {**line, "quantity": "1"}
    return {**line, "item": item}


def _as_written(wording: Wording, word: str) -> str | None:
    from rapidfuzz import fuzz, process

    if not any(invented(wording, [word])):
        return word
    written: list[str] = re.findall(r"[\w-]+", wording.text)
    near = process.extractOne(
        word, written, scorer=fuzz.ratio, processor=str.lower, score_cutoff=80
    )
    return near[0] if near else None


def _distinct(wording: Wording, lines: Sequence[Marks]) -> list[Marks]:
    """What the request names once is one line."""
    kept: list[Marks] = []
    for line in lines:
        prices = [other["price"] for other in kept if other["item"] == line["item"]]
        repeats = prices and line["price"] in (*prices, "")
        if not (repeats and wording.once(line["item"])):
            kept.append(line)
    return kept


def _priced(wording: Wording, lines: list[Marks], marks: Marks) -> list[Marks]:
    """The only line has the only price."""
    if len(lines) != 1 or lines[0]["price"] or re.search(DISCOUNT, wording.text, re.IGNORECASE):
        return lines
    used = " ".join(value for value in (*marks.values(), *lines[0].values()) if type(value) is str)
    left = [quote for quote in wording.prices if quote not in used.split()]
    sure = len(left) == 1 and (wording.prices[left[0]].currency or wording.says_in_all)
    return [{**lines[0], "price": left[0]}] if sure else lines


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

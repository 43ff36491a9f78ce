"""What the model fills in: quotes from the request. Code checks them and makes the draft."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import quotes
from vieraugen.desks.invoicing.drafting.wording import DISCOUNT, SKONTO, Wording
from vieraugen.models.schemas import BOOLEAN, Schema, one_of, record, several, words
from vieraugen.texts import money

Marks = Mapping[str, Any]
_MOST_LINES = 20
_DATED = r"(?<!leistungs)(?<!liefer)datum|datier|(?<!service )(?<!delivery )\bdated?\b(?! of [sd])"
_RENAMED = re.compile(
    r"(?i)nenn|hei(?:ß|ss)|bezeichn|text|statt|nicht|call|name|descr|instead|not\b"
)
MORE = re.compile(
    r"(?i)mehr|weitere|zusätz|noch|dazu|drauf|hinzu|erhöh|more|add|another|extra|plus|\+|increas"
)
_FEWER = re.compile(
    r"(?i)weniger|\bab|weg|raus|streich|zurück|reduz|kürz|fewer|less|off|remov|drop|back|minus|reduc"
)
_PROSE = ("to", "item", "new_item", "order")
# Terms of art that mean one setting, wherever they stand.
NAMED = {
    r"x-?rechnung": {"format": "xrechnung_cii"},
    r"reverse.charge": {"vat_case": "reverse_charge"},
    r"abschlagsrechnung|anzahlungsrechnung|teilrechnung": {"kind": "instalment"},
    r"auf englisch|in english": {"language": "en"},
    r"auf deutsch|in german": {"language": "de"},
}

_NEXT_ITEM = re.compile(r"(?i), |[;+&\n]|\. |\b(?:und|and|plus|sowie|dazu|mit|with|zzgl)\b|€ ")


def _vat(wording: Wording) -> Schema:
    reductions = wording.rates_called(f"{DISCOUNT}|{SKONTO}")
    return one_of(rate for rate in wording.rates if rate not in reductions)


def _line(wording: Wording, quoting: bool = False) -> Schema:
    several_units = any(
        quantity.value != 1 and (quantity.unit or len(wording.prices) > 1)
        for quantity in wording.quantities.values()
    )
    in_doubt = several_units and not (
        wording.says_in_all or any(map(wording.is_per_unit, wording.prices))
    )
    return record(
        {
            "quantity": one_of(wording.quantities),
            "item": quotes(wording.text) if quoting else words(200),
            "price": one_of([*wording.prices, ""]),
        },
        {"price_is_total": BOOLEAN if in_doubt else one_of([]), "vat": _vat(wording)},
    )


def offered_terms(wording: Wording) -> dict[str, Schema]:
    """A term is on offer only if the request speaks of it."""

    def if_said(pattern: str, choices: Sequence[str]) -> Schema:
        return one_of(choices if re.search(pattern, wording.text, re.IGNORECASE) else [])

    rates, days, periods = list(wording.rates), list(wording.days), list(wording.periods)
    skonto = wording.rates_called(SKONTO)
    numbers = wording.references or re.findall(r"[\w/-]*\d\w*", wording.text)
    return {
        "pay_within": if_said(r"zahl|fällig|ziel|frist|due|pay|term|\bnet\b", days),
        "discount_percent": if_said(DISCOUNT, [rate for rate in rates if rate not in skonto]),
        "discount_amount": if_said(
            DISCOUNT, [] if skonto or wording.rates_called(DISCOUNT) else list(wording.prices)
        ),
        "skonto_percent": if_said(SKONTO, rates),
        "skonto_within": if_said(SKONTO, days),
        "supplied": one_of(periods),
        "supplied_until": one_of(periods if len(periods) > 1 else []),
        "dated": if_said(_DATED, periods),
        "due_on": if_said(r"fällig|zahlbar|due|pay", periods),
        "order": if_said(r"bestell|auftrag|order|\bPO\b", numbers),
    }


def new_schema(wording: Wording, quoting: bool = False) -> Schema:
    """With `quoting`, an item can only be a few of the request's words in a row."""
    # Given room, a small model goes on making lines of the terms.
    most = max(len(wording.prices), 1 + len(_NEXT_ITEM.findall(wording.text)))
    lines = several(_line(wording, quoting), min(most, _MOST_LINES), least=0)
    return record({"to": words(120, shortest=0), "lines": lines}, offered_terms(wording))


def change_schema(wording: Wording, items: Sequence[str]) -> Schema:
    # A new line counts once unless the request says otherwise, but a change must say so.
    quantity = one_of(
        q for q in wording.quantities if q != "1" or re.search(r"\b1\b", wording.text)
    )
    change = record(
        {"line": one_of(items)},
        {
            "quantity": quantity,
            "more": quantity if MORE.search(wording.text) else one_of([]),
            "fewer": quantity if _FEWER.search(wording.text) else one_of([]),
            "price": one_of(wording.prices),
            "vat": _vat(wording),
            "new_item": words(200) if _RENAMED.search(wording.text) else one_of([]),
        },
    )
    return record(
        optional={
            "change": several(change, _MOST_LINES),
            "add": several(_line(wording), _MOST_LINES),
            "remove": several(one_of(items), _MOST_LINES),
            "to": words(120),
            **offered_terms(wording),
        }
    )


def check(wording: Wording, marks: Marks) -> Iterator[Finding]:
    """Figures against the request: nothing is made up, and nothing is left out."""
    lines = [*marks.get("lines", ()), *marks.get("add", ()), *marks.get("change", ())]
    pairs = [(k, v) for part in (marks, *lines) for k, v in part.items() if isinstance(v, str)]
    prose = [value for key, value in pairs if key in _PROSE]
    yield from invented(wording, prose)
    figures = [value for key, value in pairs if key not in (*_PROSE, "line")]
    yield from wording.unused(figures, prose)
    quantities = {line.get("quantity") for line in lines}
    for line in lines:
        price = line.get("price")
        if price and price in quantities and wording.text.count(price) < 2:
            yield Finding.error("figure-twice", "lines", figure=price)
    prices = [line["price"] for line in lines if line.get("price")]
    for price in set(prices):
        # Items may share the price that follows them, as in "A und B je 50 €".
        before = _letters(wording.text[: wording.prices[price].start])
        items = [line.get("item", "") for line in lines if line.get("price") == price]
        shared = wording.is_per_unit(price) and all(_letters(item) in before for item in items)
        if prices.count(price) > wording.text.count(price) and not shared:
            yield Finding.error("figure-twice", "lines", figure=price)


def invented(wording: Wording, texts: Sequence[str]) -> Iterator[Finding]:
    said = _letters(wording.text)
    for text in texts:
        if any(_letters(word) not in said for word in text.split()):
            yield Finding.error("not-in-request", "lines", words=text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def terms_of(wording: Wording, marks: Marks) -> dict[str, Any]:
    """The draft's fields beside buyer and lines, as far as the request sets them."""
    days, rates, periods = wording.days, wording.rates, wording.periods
    terms: dict[str, Any] = {"prices_are_gross": True} if wording.gross else {}
    for pattern, setting in NAMED.items():
        if re.search(pattern, wording.text, re.IGNORECASE):
            terms |= setting
    if "pay_within" in marks:
        terms["due_in_days"] = days[marks["pay_within"]]
    if "discount_percent" in marks:
        terms |= {"discount_percent": rates[marks["discount_percent"]], "discount_amount": None}
    elif "discount_amount" in marks:
        amount = abs(wording.prices[marks["discount_amount"]].value)
        terms |= {"discount_amount": amount, "discount_percent": None}
    if "skonto_percent" in marks:
        terms["skonto_percent"] = rates[marks["skonto_percent"]]
    if "skonto_within" in marks:
        terms["skonto_days"] = days[marks["skonto_within"]]
    if "supplied" in marks:
        first = periods[marks["supplied"]].first
        last = periods[marks.get("supplied_until", marks["supplied"])].last
        terms |= {"supply_date": first, "supply_end": last if last != first else None}
    if "dated" in marks:
        terms["issue_date"] = periods[marks["dated"]].first
    if "due_on" in marks:
        issued = terms.get("issue_date", wording.today)
        terms |= {
            "issue_date": issued,
            "due_in_days": (wording.deadline(marks["due_on"]) - issued).days,
        }
    if "order" in marks:
        terms["order_number"] = marks["order"]
    return terms


def line_of(wording: Wording, marks: Marks, doubts: list[Finding]) -> dict[str, Any]:
    """Adds to `doubts` where the request can be read in two ways."""
    quantity, item = wording.quantities[marks["quantity"]], _capitalised(marks["item"])
    line: dict[str, Any] = {"description": item, "quantity": quantity.value, "unit": quantity.unit}
    if "vat" in marks:
        line["vat_rate"] = wording.rates[marks["vat"]]
    if not marks["price"]:
        return line
    price = wording.prices[marks["price"]].value
    if quantity.value in (0, 1) or wording.is_per_unit(marks["price"]):
        return {**line, "unit_price": price}
    in_all = marks.get("price_is_total") or wording.says_in_all
    if not wording.says_in_all:
        rule = "price-as-total" if in_all else "price-as-each"
        doubts.append(Finding.warning(rule, "lines", price=money(price), item=item))
    if not in_all:
        return {**line, "unit_price": price}
    each = (price / quantity.value).quantize(Decimal("0.01"))
    if each * quantity.value == price:
        return {**line, "unit_price": each}
    # No unit price gives exactly this total, so it is billed as one lump sum.
    whole = f"{marks['quantity']} {item}"
    return {**line, "description": whole, "quantity": 1, "unit": "", "unit_price": price}


def changed_lines(
    wording: Wording, lines: Sequence[Mapping[str, Any]], marks: Marks, doubts: list[Finding]
) -> list[dict[str, Any]]:
    named = {name: dict(line) for name, line in zip(line_names(lines), lines, strict=True)}
    for change in marks.get("change", ()):
        line = named[change["line"]]
        if "quantity" in change:
            quantity = wording.quantities[change["quantity"]]
            line["quantity"], line["unit"] = quantity.value, quantity.unit or line["unit"]
        for key, sign in (("more", 1), ("fewer", -1)):
            if key in change:
                step = sign * wording.quantities[change[key]].value
                line["quantity"] = Decimal(line["quantity"]) + step
        if "price" in change:
            line["unit_price"] = wording.prices[change["price"]].value
        if "vat" in change:
            line["vat_rate"] = wording.rates[change["vat"]]
        if "new_item" in change:
            line["description"] = _capitalised(change["new_item"])
    kept = [line for name, line in named.items() if name not in marks.get("remove", ())]
    return [*kept, *(line_of(wording, added, doubts) for added in marks.get("add", ()))]


def line_names(lines: Sequence[Mapping[str, Any]]) -> list[str]:
    """Short, and numbered where two lines read the same."""
    names = [str(line["description"]).partition("\n")[0][:40] for line in lines]
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def _capitalised(item: str) -> str:
    item = item.strip()
    return item[:1].upper() + item[1:] if item.split(" ")[0].islower() else item

"""The quantities, prices, rates and dates that a request holds. A draft may use no others."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from vieraugen.core.findings import Finding
from vieraugen.desks.invoicing.output.units import LUMP_SUM, is_unit, unit_code
from vieraugen.services.figures import Figure, find_figures
from vieraugen.services.periods import find_periods, upcoming
from vieraugen.texts import Language

_NEXT_WORD = re.compile(r"[ -]?([^\W\d_]+[²³23]?)\b")
_ONE = re.compile(r"\b(?:eine?[nmr]?|an?) (?:weitere[nr]? |more )?([^\W\d_]+)", re.IGNORECASE)
_EACH_BEFORE = re.compile(
    r"(?:\b(?:je|jeweils|zu|à|á|a|at|x|mal|(?:je|pro|per) \w+|\w*satz|rate|"
    r"(?:stück|einzel|stunden|tages)preis|unit (?:price|cost)|stundenlohn|ep|"
    r"(?<=, )(?:die |der |das )?(?:stunde|tag|stück)|each|apiece)"
    r"(?: von| of| is| ist| beträgt| liegt bei|:)?|[@×*])\s*$",
    re.IGNORECASE,
)
_EACH_AFTER = re.compile(
    r"\s*(?:netto |brutto |net )?(?:/|(?:pro|je|per|each|apiece|an?|die|das|im monat|am tag|"
    r"monatlich|monthly|daily|hourly|\w*satz)\b)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?i)(?:nummer|\bnr|number|\bno|\bpo|bestellung|#)\W{0,3}$")
# An order number in several parts, such as "77-3052", holds no figures.
_CODE = re.compile(
    r"(?i)(?:nummer|\bnr|number|\bno|\bpo|bestellung|\border|auftrag|#)\W{0,3}(?:is |ist |lautet )?"
    r"(?<![\w-])((?=[\w/-]*\d{3})\w+(?:[/-]\w+)+|[a-z]+\d{3,}\w*)"
)
_COUNTS_THE_LINES = re.compile(
    r"(?i) (?:things|items|lines|positions|sachen|dinge|positionen|posten)\b(?![^:,.]*\d)"
)
_ARTICLE_NUMBER = re.compile(r"\b(?!EUR)[A-Z]{1,4}-\d{2,}(?:-\d+)*\b")
_NET_DAYS = re.compile(r"(?i)(?<!\bat )(?<!\bof )(?<!\bfor )\bnet (\d\d?)\b(?![.,]\d| ?€| eur)")
_IN_ALL = re.compile(
    r"(?i)\b(?:(?:ins)?gesamt\w*|zusammen|pauschal|festpreis|total|altogether|in all|all.in|flat|"
    r"lump sum|fixed (?:price|fee)|for the lot)\b"
)
_TAX = r"(?:mwst|ust|vat|tax|(?:mehrwert|umsatz)?steuer)\b"
# Tax that is spoken of with a rate or one of these words leaves the prices net.
_ON_TOP = re.compile(
    r"(?i)%|prozent|percent|\b(?:net|zzgl|zuzüglich|plus|ex|ohne|kein|no\b|without|before|on top|"
    r"obendrauf|drauf|dazu|add|reverse|frei|free|zero|standard|normal|ermäßigt|reduced)|\+|-id"
)
_GROSS = re.compile(
    rf"\b(?:brutto\w*|gross|(?:in[ck]l\w*|einschl\w*)\.? (?:der |\d+ ?% )?{_TAX}"
    rf"|{_TAX}\.? (?:ist |is )?(?:schon |bereits |already )?"
    r"(?:in[ck]l\w*|enthalten|drin|inbegriffen|eingerechnet)"
    r"|end(?:preis|betrag|summe))\b",
    re.IGNORECASE,
)
# "With VAT" is gross too, unless a price is called net.
_WITH_TAX = re.compile(
    r"(?is)^(?!.*\bnet(?:to\w*)?\b(?! \d\d?\b))"
    rf".*\b(?:mit|samt|with|inc|after|inclusive of|enthält|enthalten)\.? (?:der |the )?{_TAX}"
    r"(?! (?:von|of|at|\d|on top|obendrauf|drauf|dazu|added))"
)
DISCOUNT = (
    r"rabatt|nachlass|abzüglich|abzug|abziehen|ermäßigung|günstiger|discount|deduct|cheaper|"
    r"(?<!one.)\boff\b|\bless\b|\bminus\b|\bab\b(?! \w)"
)
SKONTO = r"skonto|early|cash discount"
# Invoices are written for what has been supplied, or is about to be.
_AHEAD = timedelta(days=60)


@dataclass(frozen=True)
class Quantity:
    value: Decimal
    unit: str = ""


class Wording:
    """Each closed set maps a quote from the request to what it means."""

    def __init__(self, text: str, language: Language, today: date) -> None:
        self.text, self.today = text, today
        self.gross = bool(_GROSS.search(text) or _WITH_TAX.match(text))
        on_top = self.gross or _ON_TOP.search(text)
        self.tax_in_doubt = not on_top and bool(re.search(rf"(?i)\b{_TAX}(?![ -]\w{{5}})", text))
        self.says_in_all = bool(_IN_ALL.search(text))
        self._codes = list(dict.fromkeys([*_CODE.findall(text), *_ARTICLE_NUMBER.findall(text)]))
        for code in self._codes:
            text = text.replace(code, "§" * len(code))
        self._periods = find_periods(text, today, today + _AHEAD)
        self.periods = {p.written: p for p in self._periods if not p.written.isdigit()}
        dated = [p for p in self._periods if not p.written.isdigit()]
        self._figures = [
            (self._quote(figure), figure)
            for figure in find_figures(text, language)
            if not any(p.start <= figure.start < p.end for p in dated)
            if not _COUNTS_THE_LINES.match(text, figure.end)
        ]
        self.rates = {quote: f.value for quote, f in self._figures if f.percent}
        self.references = [q for q, figure in self._figures if self._is_reference(q, figure)]
        self.references += self._codes
        amounts = [(q, f) for q, f in self._figures if not f.percent and q not in self.references]
        plain = [(quote, figure) for quote, figure in amounts if not figure.currency]
        self.quantities = {q: Quantity(f.value, self._unit(f, language)) for q, f in plain}
        for match in _ONE.finditer(text):
            if is_unit(match[1]):
                self.quantities[f"1 {match[1]}"] = Quantity(Decimal(1), _plural(match[1]))
        self.quantities.setdefault("1", Quantity(Decimal(1)))
        terms = {found.start(1) for found in _NET_DAYS.finditer(text)}
        self.prices = {q: f for q, f in amounts if q == f.written and f.start not in terms}
        self.days = {q: days for q, _ in plain if (days := _days(self.quantities[q])) is not None}
        self.currencies = {f.currency for _, f in self._figures if f.currency}

    def _is_reference(self, quote: str, figure: Figure) -> bool:
        """An order number or a postcode is no price, and no quantity."""
        if figure.currency or figure.percent or not quote.isdigit():
            return False
        before = self.text[: figure.start]
        among_prices = any(other.currency for _, other in self._figures)
        long = len(quote) > 4 and among_prices and not _EACH_BEFORE.search(before)
        return long or (len(quote) > 2 and bool(_NUMBERED.search(before)))

    def _quote(self, figure: Figure) -> str:
        word = _NEXT_WORD.match(self.text, figure.end)
        # "1850 flat" is a price, and only "1 Pauschale" a quantity.
        lump_sum = word and unit_code(word[1]) == LUMP_SUM and word[1].islower()
        if word and is_unit(word[1]) and not (figure.currency or figure.percent or lump_sum):
            return self.text[figure.start : word.end()]
        return figure.written

    def _unit(self, figure: Figure, language: Language) -> str:
        unit = _plural(self._quote(figure).removeprefix(figure.written).strip(" -"))
        # A German noun gets its capital; "kg" and "km" are none.
        return unit[:1].upper() + unit[1:] if language == "de" and len(unit) > 3 else unit

    def deadline(self, quote: str) -> date:
        """Without a year or a week, it is the next such day."""
        ahead = find_periods(self.text, self.today, upcoming(self.today))
        return next((p for p in ahead if p.written == quote), self.periods[quote]).last

    def once(self, quote: str) -> bool:
        return len(re.findall(rf"(?i)(?<![\w.,]){re.escape(quote)}(?![.,]?\d)", self.text)) < 2

    def after(self, words: str, quotes: Iterable[str]) -> list[str]:
        """Those of the quotes that follow such words."""
        before = rf"(?i)\b(?:{words}):? "
        return [q for q in quotes if re.search(rf"{before}{re.escape(q)}(?![\w.,]?\d)", self.text)]

    def rates_called(self, name: str) -> list[str]:
        """The percentages that stand right beside such a word, as in "5 % Rabatt"."""
        before, after = rf"(?:{name})(?: von| of|:)?\s*$", rf"\s*\w*(?:{name})"
        return [
            quote
            for quote, figure in self._figures
            if figure.percent
            and (
                re.search(before, self.text[: figure.start], re.IGNORECASE)
                or re.match(after, self.text[figure.end :], re.IGNORECASE)
            )
        ]

    def quantity_before(self, item: str) -> str | None:
        """The quantity that the request puts right in front of the item."""
        for quote in self.quantities:
            between = r"(?:\w+ (?:of|vo[nm]|de[rs]) |of |x )?(?:the )?"
            phrase = rf"(?<![\w.,]){re.escape(quote)} {between}{re.escape(item)}"
            if re.search(phrase, self.text, re.IGNORECASE):
                return quote
        return None

    def is_per_unit(self, price: str) -> bool:
        figure = self.prices[price]
        before, after = self.text[: figure.start], self.text[figure.end :]
        return bool(_EACH_BEFORE.search(before) or _EACH_AFTER.match(after))

    def unused(self, fields: Iterable[str], prose: Iterable[str]) -> Iterator[Finding]:
        """`fields` are the quotes that a draft uses as figures, `prose` its names and texts."""
        used, texts = set(fields), " ".join(prose)
        for quote, figure in dict(self._figures).items():
            in_prose = re.search(rf"(?<!\d){re.escape(figure.written)}(?!\d)", texts)
            if quote not in used and quote != "one" and (figure.currency or not in_prose):
                written = self.text[figure.start : figure.end] if quote == figure.written else quote
                yield Finding.error("figure-unused", "lines", figure=written)
        for code in self._codes:
            if code not in used and code not in texts:
                yield Finding.error("figure-unused", "order_number", figure=code)
        for quote in self.periods:
            if quote not in used and quote not in texts:
                yield Finding.error("figure-unused", "supply_date", figure=quote)


def _plural(unit: str) -> str:
    """German "zu 3 Tagen" is printed as "3 Tage"."""
    return re.sub(r"^(Tage|Monate|Jahre)n$", r"\1", unit, flags=re.IGNORECASE)


def _days(quantity: Quantity) -> int | None:
    unit = quantity.unit.lower()
    length = 7 if unit.startswith(("woche", "week")) else 1 if unit[:3] in ("", "tag", "day") else 0
    days = quantity.value * length
    return int(days) if length and days % 1 == 0 and 0 <= days <= 365 else None

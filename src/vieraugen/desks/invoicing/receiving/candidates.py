"""What a plain bill's text could mean. Code finds every candidate; a model only chooses."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from stdnum.eu import vat

from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.receiving.bills import LARGEST_AMOUNT
from vieraugen.services.contacts.names import Name
from vieraugen.services.mail.addresses import ibans_in
from vieraugen.services.tables.values import date_readings, number_readings

_AMOUNT = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:[.,'’\u00a0\u202f]\d{3})+|\d{1,3}(?: \d{3})+(?=,)|\d+)"
    r"(?:[.,]\d\d(?![.,]?\d|\s?%)|,[-–]+|(?=\s?(?:€|EUR\b|Euro\b)))"
)
_DATE = re.compile(
    r"\b(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:\d{4}|\d\d)"
    r"|\d\d?(?:\.|st|nd|rd|th)? ?[^\W\d]{3,9}\.? \d{4}|[^\W\d]{3,9}\.? \d\d?,? \d{4})\b"
)
_IDENTIFIER = re.compile(r"(?<![\w/.,+-])(?=[\w/.-]*\d)\w(?:[\w/.-]{0,38}\w)?(?![\w,])")
_NUMBER_LABEL = re.compile(r"rechnung|invoice|gutschrift|credit|beleg|factur|bill", re.IGNORECASE)
_VAT_ID = re.compile(r"\b[A-Z]{2} ?U?\d[\dA-Z]{1,11}(?: \d{3}){0,3}\b")
_CURRENCY = re.compile(r"[€$£]|\b(?:EUR|USD|GBP|CHF|PLN|CZK|DKK|SEK|NOK|HUF|CAD|AUD|JPY)\b")
_TOWN = re.compile(r"\b\d{4,5} ?[A-ZÄÖÜ][a-zäöüß]{2}")
_NUMBERED = re.compile(r"(?:nummer|\b(?:nr|no|number|n°)|#)[.: ]*([\w/.-]+)", re.IGNORECASE)
_TAX_LABEL = re.compile(r"\b(?:ust|mwst|vat|tva|tax)\b|steuer|%", re.IGNORECASE)
_SIGNS = {"€": "EUR", "$": "USD", "£": "GBP"}
_SEPARATOR = re.compile(r" [-–·•|*/] |[·•|,:]|\s{3,}")
_MOST_OF_A_KIND, _LONGEST_LINE, _MOST_LINES = 6, 110, 400
_HIGHEST_VAT_RATE = Decimal("0.28")


@dataclass(frozen=True)
class Candidates:
    """The keys of `dates` and `totals` are as written. `excerpt` has the lines that they are in."""

    suppliers: list[str]
    numbers: list[str]
    dates: dict[str, date]
    totals: dict[str, Decimal]
    amounts: frozenset[Decimal]
    taxes: frozenset[Decimal]
    ibans: list[str]
    vat_id: str
    currency: str
    excerpt: str

    def net_and_vat(self, gross: Decimal) -> tuple[Decimal, Decimal] | None:
        """The one pair of amounts on the bill that makes up `gross` at a likely rate."""
        pairs = [
            (net, gross - net)
            for net in self.amounts
            if gross - net in self.taxes and net / 50 < gross - net < net * _HIGHEST_VAT_RATE
        ]
        exact = [(net, tax) for net, tax in pairs if _is_whole_rate(net, tax)]
        return found[0] if len(found := exact or pairs) == 1 else None


def find_candidates(text: str, us: Company) -> Candidates:
    lines = [line for line in (" ".join(raw.split())[:300] for raw in text.splitlines()) if line]
    if len(lines) > _MOST_LINES:
        # Who and when stand at the start of a bill, and the totals at its end.
        lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    dates, amounts = dict(_dates(lines)), dict(_amounts(lines))
    by_size = sorted(amounts, key=amounts.__getitem__, reverse=True)
    totals = {written: amounts[written] for written in by_size[:_MOST_OF_A_KIND]}
    dates = dict(list(dates.items())[:_MOST_OF_A_KIND])
    suppliers = list(dict.fromkeys(_suppliers(lines, us)))[:_MOST_OF_A_KIND]
    numbers = list(dict.fromkeys(_numbers(lines)))[:_MOST_OF_A_KIND]
    vat_ids = (vat.compact(found) for found in _VAT_ID.findall(text) if vat.is_valid(found))
    currencies = Counter(_SIGNS.get(found, found) for found in _CURRENCY.findall(text))
    return Candidates(
        suppliers=suppliers,
        numbers=numbers,
        dates=dates,
        totals=totals,
        amounts=frozenset(amounts.values()),
        taxes=frozenset(amount for _, amount in _amounts(_about_tax(lines))),
        ibans=[account for account in ibans_in(text) if account != us.iban][:_MOST_OF_A_KIND],
        vat_id=next((found for found in vat_ids if found != us.vat_id), ""),
        currency=max(currencies, key=currencies.__getitem__, default=""),
        excerpt=_excerpt(lines, [*suppliers, *numbers, *dates], list(totals)),
    )


def _is_whole_rate(net: Decimal, tax: Decimal) -> bool:
    return abs(net * round(100 * tax / net) / 100 - tax) <= Decimal("0.02")


def _about_tax(lines: list[str]) -> list[str]:
    """Two items can add up to the total too, so VAT must stand beside or under its name."""
    return [
        line
        for above, line in pairwise(["", *lines])
        if _TAX_LABEL.search(line) or (_TAX_LABEL.search(above) and not _AMOUNT.search(above))
    ]


def _dates(lines: list[str]) -> Iterator[tuple[str, date]]:
    for written in (found for line in lines for found in _DATE.findall(line)):
        # 03/04/2026 could be March or April, so it is left for the person to read.
        if len(readings := set(date_readings(written).values())) == 1:
            yield written, readings.pop()


def _amounts(lines: list[str]) -> Iterator[tuple[str, Decimal]]:
    for written in (found for line in lines for found in _AMOUNT.findall(_DATE.sub(" ", line))):
        readings = number_readings(written.rstrip(",-–")).values()
        # Of 1.234, the reading with three decimals is not money.
        if readings and 0 < (amount := max(readings)) < LARGEST_AMOUNT:
            yield written, amount


def _suppliers(lines: list[str], us: Company) -> Iterator[str]:
    """Names with a legal form first; a sole trader's has none, and heads an address or the page."""
    pieces = [[piece.strip() for piece in _SEPARATOR.split(line)] for line in lines]
    firms = (piece for line in pieces for piece in line if Name.read(piece).legal_form)
    # An address on one line begins with the name; in a block, the name is two lines above the town.
    heads = [
        index if town.start() > 10 else index - 2
        for index, line in enumerate(lines)
        if (town := _TOWN.search(line))
    ]
    unlabelled = (i for i in (0, *heads, 1, 2) if 0 <= i < len(lines) and ":" not in lines[i][:25])
    for piece in (*firms, *(pieces[index][0] for index in unlabelled)):
        is_ours = bool(us.name) and Name.read(piece).words == Name.read(us.name).words
        if 2 < len(piece) <= 60 and not is_ours and not re.search(r"\d{4}|\d$", piece):
            yield piece


def _numbers(lines: list[str]) -> Iterator[str]:
    """Identifiers near a word for "invoice" first, then those called a number, then any."""
    bare = [_AMOUNT.sub(" ", _DATE.sub(" ", line)) for line in lines]
    labelled = [index for index, line in enumerate(lines) if _NUMBER_LABEL.search(line)]
    for index in labelled:
        yield from _IDENTIFIER.findall(bare[index])
    below = [bare[index + 1] for index in labelled if index + 1 < len(lines)]
    numbered = _NUMBERED.findall("\n".join(bare[:40]))
    for line in (*below[:2], *numbered, *below[2:], *bare):
        if not ibans_in(line):
            yield from (found for found in _IDENTIFIER.findall(line) if len(found) > 3)


def _excerpt(lines: list[str], at_first_mention: list[str], at_last: list[str]) -> str:
    """The model reads some thirty tokens a second, so it is shown only what it chooses from."""
    shown: dict[int, str] = {}
    numbered = list(enumerate(lines))
    for mentions, order in ((at_first_mention, numbered), (at_last, numbered[::-1])):
        for written in mentions:
            index, line = next(((i, line) for i, line in order if written in line), numbered[0])
            if written not in shown.get(index, ""):
                start = max(0, line.find(written) + len(written) - _LONGEST_LINE)
                shown[index] = f"{shown.get(index, '')} {line[start : start + _LONGEST_LINE]}"
            # A value alone on its line has its label above it.
            if index and len(line) < len(written) + 6:
                shown.setdefault(index - 1, lines[index - 1][-_LONGEST_LINE:])
    title = next(((i, line) for i, line in numbered if _NUMBER_LABEL.search(line)), None)
    if title:
        shown.setdefault(title[0], title[1][:_LONGEST_LINE])
    return "\n".join(shown[index].strip() for index in sorted(shown))

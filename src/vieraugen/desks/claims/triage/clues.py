"""What code can recognise in a passage. The model only says which clue is which field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from vieraugen.desks.claims.triage.passages import Passage
from vieraugen.services.figures import find_figures
from vieraugen.services.periods import find_periods

Kind = Literal["date", "amount", "plate", "vin", "phone", "policy", "claim", "reference"]

_PLATE = re.compile(r"(?<![\w-])([A-ZÄÖÜ]{1,3})[- ]([A-Z]{1,2})[- ]?([1-9]\d{0,3}[EH]?)(?![\w-])")
_VIN = re.compile(r"\b(?=\w*[A-Z])(?=\w*\d)[A-HJ-NPR-Z0-9]{17}\b")  # ISO 3779 has no I, O or Q
_PHONE = re.compile(r"(?<![\w./-])(?:\+\d{2}|\(?0\d)[\d ()/-]{6,18}\d(?![\w-]|\.\d)")
_PHONE_LABEL = re.compile(r"\b(tel|mobil|handy|phone|call|erreich|rückruf|ruf)", re.IGNORECASE)
_REFERENCE = re.compile(r"(?<![\w@])(?=[\w./-]{0,30}\d)[^\W_][\w./-]{1,38}[^\W_](?![\w@])")
# Only a label tells that the parts of "HR 55 1209" belong together.
_SPACED_REFERENCE = re.compile(
    r"\b(?!NR |NO )(?:[A-Z]{1,4}|\d{2,12})(?: \d[\d/-]{0,14}\d){1,4}\b(?![.,]\d)"
)
_NUMBER_SIGN = r"[\s:#.-]*(?:nummer|number|nr|no|id|ref)?[\s:#.]*(?:ist|is|lautet)?[\s:]*$"
_LABELS: dict[Kind, re.Pattern[str]] = {
    "policy": re.compile(
        rf"(policen?|policy|versicherung(sschein|s)?|vertrags?|\bvsn?){_NUMBER_SIGN}", re.IGNORECASE
    ),
    "claim": re.compile(
        rf"(schadens?(fall)?|claim|aktenzeichen|vorgangs?|\baz){_NUMBER_SIGN}", re.IGNORECASE
    ),
}
_LARGEST_AMOUNT = 10**11


@dataclass(frozen=True)
class Clue:
    """A `reference` is any token with a digit; with a label before it, a `policy` or a `claim`."""

    kind: Kind
    written: str
    value: str | date | Decimal
    passage: Passage


def clues_in(passage: Passage, written_on: date) -> Iterator[Clue]:
    text, dates = passage.text, set()
    for written, day in _dates(passage, written_on):
        dates.add(written)
        yield Clue("date", written, day, passage)
    for figure in find_figures(text, "de"):
        if figure.currency == "EUR" and 0 < figure.value < _LARGEST_AMOUNT:
            yield Clue("amount", text[figure.start : figure.end], round(figure.value, 2), passage)
    for plate in _PLATE.finditer(text):
        yield Clue("plate", plate[0], "{}-{} {}".format(*plate.groups()), passage)
    for vin in _VIN.findall(text):
        yield Clue("vin", vin, vin, passage)
    for phone in _PHONE.findall(text) if _PHONE_LABEL.search(text) else ():
        yield Clue("phone", phone, phone, passage)
    spaced = {token.start(): token for token in _SPACED_REFERENCE.finditer(text) if _label(token)}
    for token in ({token.start(): token for token in _REFERENCE.finditer(text)} | spaced).values():
        if token[0] not in dates:
            yield Clue(_label(token) or "reference", token[0], token[0], passage)


def _label(token: re.Match[str]) -> Kind | None:
    before = token.string[max(token.start() - 50, 0) : token.start()]
    return next((kind for kind, label in _LABELS.items() if label.search(before)), None)


def plate_spellings(plate: str) -> list[str]:
    town, letters, number = re.split("[- ]", plate)
    gaps = ("-", " ", "")
    return [f"{town}{first}{letters}{second}{number}" for first in gaps for second in gaps]


def _dates(passage: Passage, written_on: date) -> Iterator[tuple[str, date]]:
    # In an attachment or a quotation, "yesterday" counts from some other day.
    older = passage.attachment or passage.quoted
    for period in find_periods(passage.text, written_on):
        if period.first == period.last and (re.search(r"\d", period.written) or not older):
            yield period.written, period.first

"""Numbers as people write them in a sentence or a form. Code reads them; a model only points."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from vieraugen.core.findings import Finding
from vieraugen.errors import BadInput
from vieraugen.texts import Language

_NUMERAL = r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
_SMALL = {
    "de": "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn "
    "fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig",
    "en": "one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty",
}
_TENS = {
    "de": "dreißig vierzig fünfzig sechzig siebzig achtzig neunzig hundert",
    "en": "thirty forty fifty sixty seventy eighty ninety hundred",
}
NUMBER_WORDS = {
    **{w: Decimal(n) for words in _SMALL.values() for n, w in enumerate(words.split(), 1)},
    **{w: Decimal(10 * n) for words in _TENS.values() for n, w in enumerate(words.split(), 3)},
    **dict.fromkeys(("anderthalb", "eineinhalb"), Decimal("1.5")),
    **dict.fromkeys(("halber", "halben", "halbe", "half a", "half an"), Decimal("0.5")),
    "zweieinhalb": Decimal("2.5"),
    "tausend": Decimal(1000),
}
_SCALES = {
    **dict.fromkeys(("hundred", "hundert"), 100),
    **dict.fromkeys(("k", "tsd", "tausend", "thousand"), 10**3),
    **dict.fromkeys(("mio", "million", "millionen"), 10**6),
}
_CURRENCIES = {
    **dict.fromkeys(("€", "eur", "euro", "euros"), "EUR"),
    **dict.fromkeys(("$", "usd", "dollar", "dollars", "us-dollar", "us dollars"), "USD"),
    **dict.fromkeys(("£", "gbp", "pounds", "british pounds", "britische pfund"), "GBP"),
    **dict.fromkeys(("chf", "franken", "schweizer franken", "francs", "swiss francs"), "CHF"),
    **dict.fromkeys(("¥", "jpy", "yen"), "JPY"),
    **dict.fromkeys(("pln", "zloty", "złoty"), "PLN"),
    **dict.fromkeys(("ct", "cent", "cents"), "cent"),
}


def any_of(words: Iterable[str]) -> str:
    """A pattern for these words, in which the longest wins."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_FIGURE = re.compile(
    rf"(?:(?P<before>[€$£]|\b(?:eur|usd|gbp|chf))\s?)?"
    rf"(?P<figure>(?P<minus>(?<![\w,.-])[-−])?"
    rf"(?:(?<![\d.,])(?:(?<![^\W\d])|(?<=\dx)|(?<=\bx)|(?<=eur))(?P<digits>{_NUMERAL})"
    rf"|\b(?!one.(?:off|time)\b|(?:(?<=that )|(?<=this )|(?<=which )|(?<=the ))one\b)"
    rf"(?P<word>{any_of(NUMBER_WORDS)})\b)"
    rf"(?:\s?(?P<scale>{any_of(_SCALES)})\b\.?)?)(?:[.,][-–]+)?"
    rf"(?:\s?(?P<percent>%|prozent\b|percent\b)"
    rf"|(?(before)|\s?(?P<after>{any_of(_CURRENCIES)})(?![^\W\d])))?",
    re.IGNORECASE,
)

_IDENTIFIER = re.compile(r"\b(?!(?i:eur))[A-Za-z]+[-/]?\d[\w/-]*|\b\d{4}[-/]\d{3,}\b|\(.*#\d+\)")


@dataclass(frozen=True)
class Figure:
    """`written` is the number alone; `start` and `end` take in its currency or percent sign."""

    written: str
    value: Decimal
    start: int
    end: int
    currency: str | None = None
    percent: bool = False


def without_identifiers(text: str) -> str:
    """A record's number or a contact's label is no amount and no date. All else keeps its place."""
    return _IDENTIFIER.sub(lambda found: "§" * len(found[0]), text)


def parse_number(text: str, language: Language) -> Decimal:
    """Reads either spelling. Only `1.234` and `1,234` depend on the language."""
    digits = re.sub(r"[\s'’]", "", text).replace("−", "-")
    own, foreign = (",", ".") if language == "de" else (".", ",")
    for point, group in ((own, foreign), (foreign, own)):
        whole = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d+"
        if len(digits) < 40 and re.fullmatch(rf"[-+]?(?:{whole})(?:[{point}]\d+)?", digits):
            return Decimal(digits.replace(group, "").replace(point, "."))
    raise BadInput("figure.unreadable", text=text[:40])


def find_figures(text: str, language: Language) -> list[Figure]:
    figures = []
    for match in _FIGURE.finditer(text):
        try:
            if match["word"]:
                value = NUMBER_WORDS[match["word"].lower()]
            else:
                value = parse_number(match["digits"], language)
        except (BadInput, KeyError):
            continue  # a date or a version
        currency = _CURRENCIES.get((match["before"] or match["after"] or "").lower())
        # Nobody writes an amount of money with three decimals and means them.
        if currency and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", match["digits"] or ""):
            value = Decimal(re.sub(r"\D", "", match["digits"]))
        value *= _SCALES.get((match["scale"] or "").lower(), 1) * (-1 if match["minus"] else 1)
        if currency == "cent":
            value, currency = value / 100, "EUR"
        figures.append(
            Figure(match["figure"], value, *match.span(), currency, bool(match["percent"]))
        )
    return figures


def unfounded_figures(prose: str, *sources: str, field: str | None = None) -> Iterator[Finding]:
    """A warning for the numbers and ids in a model's prose that none of its sources has."""

    def plain(token: str) -> str:
        return re.sub(r"[\W_]", "", re.sub(r"[.,]00$", "", token)).lstrip("0").casefold()

    token = re.compile(r"[\w-]*\d(?:[\w-]|[.,/]\d)*")
    found = [t for source in sources for t in token.findall(source)]
    known = {plain(part) for t in found for part in (t, *re.split(r"[-./]", t))}
    without_numbering = re.sub(r"(?m)^\s*\d+[.)] ", "", prose)
    if unknown := [t for t in token.findall(without_numbering) if plain(t) not in known]:
        yield Finding.warning("unfounded-figure", field, figures=", ".join(dict.fromkeys(unknown)))

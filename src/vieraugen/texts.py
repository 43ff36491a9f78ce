"""Everything that a person reads, in German and English.

The wording stands in `texts.toml` files beside the code that uses it. Keys are global.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from vieraugen.secrecy import masked

Language = Literal["de", "en"]
LANGUAGES: tuple[Language, ...] = ("de", "en")
_LOCALES = {"de": "de_DE", "en": "en_GB"}
_HEADER = re.compile(r"^(?=\[)", re.MULTILINE)
_GERMAN_SEPARATORS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Text:
    """One message in both languages. Stored whole, so a record keeps the words that were shown."""

    de: str
    en: str

    def __call__(self, language: Language) -> str:
        return self.de if language == "de" else self.en

    def __str__(self) -> str:
        return self.en


def say(key: str, /, **values: object) -> Text:
    """The message `key`, with its placeholders filled in the way that each language writes them.

    A `cause` is another program's words, which may quote a secret of ours.
    """
    if "cause" in values and not isinstance(values["cause"], Text):
        values["cause"] = masked(show(values["cause"], "en"))
    wording = catalog()[key]
    de, en = (
        wording(language).format_map({name: show(v, language) for name, v in values.items()})
        for language in LANGUAGES
    )
    return Text(de, en)


def label(key: str, default: str) -> Text:
    """The message `key` if there is one; for names that users can add to, such as columns."""
    return catalog().get(key) or verbatim(default)


def verbatim(value: object) -> Text:
    return Text(show(value, "de"), show(value, "en"))


def join(parts: Iterable[object], separator: str = ", ") -> Text:
    texts = [verbatim(part) for part in parts]
    return Text(separator.join(t.de for t in texts), separator.join(t.en for t in texts))


def money(amount: Decimal, currency: str | None = "EUR") -> Text:
    """Two decimals, or more where a unit price has them. Without a currency, the bare amount."""
    written = []
    for language in LANGUAGES:
        before, after, decimals = _currency_style(currency, amount.is_signed(), language)
        written.append(f"{before}{_number(amount.copy_abs(), decimals, language)}{after}")
    return Text(*written)


def show(value: object, language: Language) -> str:
    match value:
        case None:
            return ""
        case Text():
            return value(language)
        case bool():
            return say("yes" if value else "no")(language)
        case datetime():
            local = value.astimezone()
            return f"{show(local.date(), language)} {local:%H:%M}"
        case date():
            return f"{value:%d.%m.%Y}" if language == "de" else value.isoformat()
        case Decimal():
            return _number(value, 0, language)
        case _:
            return str(value)


def _number(value: Decimal, least_decimals: int, language: Language) -> str:
    """Never rounded. Babel's own formatting takes twenty times as long, which long tables show."""
    whole, _, fraction = f"{value:,f}".partition(".")
    fraction = fraction.rstrip("0").ljust(least_decimals, "0")
    english = f"{whole}.{fraction}" if fraction else whole
    return english.translate(_GERMAN_SEPARATORS) if language == "de" else english


@lru_cache(maxsize=256)
def _currency_style(
    currency: str | None, negative: bool, language: Language
) -> tuple[str, str, int]:
    """What stands before and after the digits, and the currency's decimals."""
    if not currency:
        return "-" if negative else "", "", 2
    from babel import Locale, numbers

    locale = Locale.parse(_LOCALES[language])
    pattern = locale.currency_formats["standard"]
    symbol = numbers.get_currency_symbol(currency.upper(), locale)
    before, after = (
        side[negative].replace("¤", symbol) for side in (pattern.prefix, pattern.suffix)
    )
    return before, after, numbers.get_currency_precision(currency)


class Catalog(Mapping[str, Text]):
    """Each entry is parsed when first asked for: parsing all would take a tenth of a second."""

    def __init__(self, files: Iterable[Path]) -> None:
        tables = (table for file in files for table in _HEADER.split(file.read_text("utf-8"))[1:])
        self._tables = {table[: table.index("]")].strip('["'): table for table in tables}

    def __getitem__(self, key: str) -> Text:
        return _parsed(self._tables[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)


@cache
def _parsed(table: str) -> Text:
    [wording] = tomllib.loads(table).values()
    return Text(**wording)


@cache
def catalog() -> Catalog:
    return Catalog(Path(__file__).parent.rglob("texts.toml"))

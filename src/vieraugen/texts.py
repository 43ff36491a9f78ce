"""Everything that a person reads, in German and English.

The wording stands in `texts.toml` files beside the code that uses it. Keys are global.
"""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from babel import Locale

Language = Literal["de", "en"]
LANGUAGES: tuple[Language, ...] = ("de", "en")
_LOCALES = {"de": "de_DE", "en": "en_GB"}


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
    """The message `key`, with its placeholders filled in the way that each language writes them."""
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
    from babel.numbers import format_currency, format_decimal

    de, en = (
        format_currency(amount, currency, locale=locale, decimal_quantization=False)
        if currency
        else format_decimal(amount, "#,##0.00", locale=locale, decimal_quantization=False)
        for locale in map(_locale, LANGUAGES)
    )
    return Text(de, en)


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
            from babel.numbers import format_decimal

            return format_decimal(value, locale=_locale(language), decimal_quantization=False)
        case _:
            return str(value)


@cache
def _locale(language: Language) -> "Locale":
    """Given a name instead, Babel would parse it anew for every number."""
    from babel import Locale

    return Locale.parse(_LOCALES[language])


@cache
def catalog() -> dict[str, Text]:
    return {
        key: Text(**wording)
        for path in Path(__file__).parent.rglob("texts.toml")
        for key, wording in tomllib.loads(path.read_text("utf-8")).items()
    }

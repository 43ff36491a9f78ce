"""An invoice's XML by business term, so that rules and readers are written once for CII and UBL."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import cast

from lxml import etree

from vieraugen.desks.invoicing.rules.formats import NAMESPACES

_TRADE = "rsm:SupplyChainTradeTransaction"
_SETTLEMENT = f"{_TRADE}/ram:ApplicableHeaderTradeSettlement"
_SHORTHAND = {
    "trade": _TRADE,
    "agreement": f"{_TRADE}/ram:ApplicableHeaderTradeAgreement",
    "delivery": f"{_TRADE}/ram:ApplicableHeaderTradeDelivery",
    "settlement": _SETTLEMENT,
    "totals": f"{_SETTLEMENT}/ram:SpecifiedTradeSettlementHeaderMonetarySummation",
    "prices": "ram:SpecifiedLineTradeAgreement",
    "line": "ram:SpecifiedLineTradeSettlement",
}
# xs:decimal: no exponent, no NaN. The bounds keep sums and products within reason.
_DECIMAL = re.compile(r"[+-]?([0-9]{1,20}(\.[0-9]{0,40})?|\.[0-9]{1,40})")
_DATE = re.compile(r"[0-9]{8}|[0-9]{4}-[0-9]{2}-[0-9]{2}")


@dataclass(frozen=True, slots=True)
class Term:
    """One element. Asked for a term below it that is absent or unreadable, it answers `None`."""

    element: etree._Element
    is_ubl: bool

    @property
    def raw(self) -> str:
        element = self.element
        return "".join(element.itertext()) if len(element) else element.text or ""

    @property
    def value(self) -> str:
        return self.raw.strip()

    @property
    def as_number(self) -> Decimal | None:
        value = self.value
        return Decimal(value) if _DECIMAL.fullmatch(value) else None

    def all(self, name: str) -> list["Term"]:
        found = cast(list[etree._Element], _path(name, self.is_ubl)(self.element))
        return [Term(element, self.is_ubl) for element in found]

    def one(self, name: str) -> "Term | None":
        return next(iter(self.all(name)), None)

    def texts(self, name: str) -> list[str]:
        return [value for term in self.all(name) if (value := term.value)]

    def text(self, name: str) -> str | None:
        return next(iter(self.texts(name)), None)

    def number(self, name: str) -> Decimal | None:
        term = self.one(name)
        return term.as_number if term else None

    def day(self, name: str) -> date | None:
        if written := _DATE.match(self.text(name) or ""):
            with suppress(ValueError):
                return date.fromisoformat(written[0])
        return None


@cache
def _path(name: str, is_ubl: bool) -> etree.XPath:
    path = _paths()[name][is_ubl].format_map(_SHORTHAND)
    used = {prefix: uri for prefix, uri in NAMESPACES.items() if f"{prefix}:" in path}
    return etree.XPath(path, namespaces=used, regexp=False)


@cache
def _paths() -> dict[str, list[str]]:
    groups = tomllib.loads(Path(__file__).with_name("terms.toml").read_text("utf-8"))
    return {name: paths for group in groups.values() for name, paths in group.items()}

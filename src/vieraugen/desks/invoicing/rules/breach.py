"""A broken rule and where, and its plain wording."""

import re
from dataclasses import dataclass

from lxml import etree

from vieraugen.core.findings import Finding, Severity
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.texts import Text, catalog, say

# EN 16931 has the same ten rules for each VAT category, named for it with three exceptions.
_CATEGORY_RULE = re.compile(r"BR-(S|Z|E|AE|IC|G|O|AF|AG)-(0[1-9]|10)")
_CATEGORY_CODES = {"IC": "K", "AF": "L", "AG": "M"}
_TOPICS = dict.fromkeys(("02", "03", "04"), "ids") | dict.fromkeys(("05", "06", "07"), "rate")
_CODE_ATTRIBUTES = ("schemeID", "listID", "unitCode", "mimeCode", "currencyID")


@dataclass(frozen=True)
class Breach:
    """`official` is the rule's own text, shown where we have no plain wording for it."""

    rule: str
    at: Term
    severity: Severity = "error"
    official: str = ""

    def finding(self) -> Finding:
        element = self.at.element
        text = self._wording()
        if element.getparent() is not None:
            name = etree.QName(element).localname
            text = say("rules.at", message=text, element=name, line=element.sourceline)
        return Finding(self.rule, self.severity, text)

    def _wording(self) -> Text:
        texts, attributes = catalog(), self.at.element.attrib
        if whole := texts.get(f"rule.{self.rule}"):
            return whole
        if what := texts.get(f"rule-missing.{self.rule}"):
            return say("rule-kind.missing", what=what)
        if what := texts.get(f"rule-code.{self.rule}"):
            coded = (attributes[name] for name in _CODE_ATTRIBUTES if name in attributes)
            return say("rule-kind.code", what=what, value=next(coded, self.at.value)[:80])
        if found := _CATEGORY_RULE.fullmatch(self.rule):
            return _category_wording(_CATEGORY_CODES.get(found[1], found[1]), found[2])
        if self.rule.startswith("BR-DEC-"):
            return say("rule-kind.decimals", official=self.official)
        is_structural = self.rule.startswith(("CII-", "UBL-", "FX-"))
        return say(f"rule-kind.{'structure' if is_structural else 'other'}", official=self.official)


def _category_wording(category: str, number: str) -> Text:
    topic = _TOPICS.get(number, number)
    if number == "10":
        topic = "no-reason" if category in ("S", "Z", "L", "M") else "reason"
    return say(f"rule-category.{topic}", category=say(f"category.{category}"))

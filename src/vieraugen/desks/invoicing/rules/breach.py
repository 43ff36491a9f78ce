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
# Factur-X EXTENDED has variants of the standard's rules, such as BR-FXEXT-S-08b for BR-S-08.
_VARIANT = re.compile(r"BR-FXEXT-(?:BR-(\d+)(?:-\d)?|([A-Z]{1,2})-?(\d\d)[a-z]*)")
_BUSINESS_TERM = re.compile(r"BT-\d+")
# Some two thousand rules on the XML's structure are generated from these few sentences.
_STRUCTURE_SENTENCES = [
    ("unused", re.compile(r"\w+(?: variant)? '?(.+?)'? (?:is )?marked as not used.*")),
    ("unused", re.compile(r"A UBL [\w ]+ (?:should|shall) not include the (.+)")),
    ("unused", re.compile(r"(.+?) ?(?:should|shall) not be (?:present|used)\.?")),
    ("repeated", re.compile(r"Element(?: variant)? '(.+)' may occur at maximum 1 times\.")),
    ("repeated", re.compile(r"(.+) (?:shall|should) (?:occur|exist) (?:maximum|at most) once.*")),
    ("repeated", re.compile(r"Only one (.+?) (?:should be|shall be|is allowed|element is).*")),
    ("repeated", re.compile(r"An Invoice shall contain maximum one (.+?)\.?")),
    ("once", re.compile(r"Element '(.+)' must occur exactly 1 times\.")),
    ("once", re.compile(r"(.+) must exist exactly once\.?")),
    ("missing", re.compile(r"\w+ '(.+)' (?:is required|must occur at least 1).*")),
    ("value", re.compile(r"Value of '(.+)' is not allowed\.")),
]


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
        rule = _standard_rule(self.rule)
        if whole := texts.get(f"rule.{rule}"):
            return whole
        if what := texts.get(f"rule-missing.{rule}"):
            return say("rule-kind.missing", what=what)
        if what := texts.get(f"rule-code.{rule}"):
            coded = (attributes[name] for name in _CODE_ATTRIBUTES if name in attributes)
            return say("rule-kind.code", what=what, value=next(coded, self.at.value)[:80])
        if found := _CATEGORY_RULE.fullmatch(rule):
            return _category_wording(_CATEGORY_CODES.get(found[1], found[1]), found[2])
        if rule.startswith("BR-DEC-") and (term := _BUSINESS_TERM.search(self.official)):
            return say("rule-kind.decimals", term=term[0])
        if rule.startswith(("CII-", "UBL-", "FX-")):
            return _structure_wording(self.official)
        return say("rule-kind.other", official=self.official)


def _standard_rule(rule: str) -> str:
    variant = _VARIANT.fullmatch(rule)
    return "-".join(["BR", *filter(None, variant.groups())]) if variant else rule


def _structure_wording(official: str) -> Text:
    for kind, sentence in _STRUCTURE_SENTENCES:
        if found := sentence.fullmatch(official):
            return say(f"rule-structure.{kind}", name=found[1])
    return say("rule-kind.structure", official=official)


def _category_wording(category: str, number: str) -> Text:
    topic = _TOPICS.get(number, number)
    if number == "10":
        topic = "no-reason" if category in ("S", "Z", "L", "M") else "reason"
    return say(f"rule-category.{topic}", category=say(f"category.{category}"))

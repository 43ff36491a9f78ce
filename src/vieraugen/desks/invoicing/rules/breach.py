"""A broken rule and where, before it is put into words."""

from dataclasses import dataclass

from lxml import etree

from vieraugen.core.findings import Finding, Severity
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.texts import label, say


@dataclass(frozen=True)
class Breach:
    """`official` is the rule's own English text, shown where we have no plain wording for it."""

    rule: str
    at: Term
    severity: Severity = "error"
    official: str = ""

    def finding(self) -> Finding:
        element = self.at.element
        text = say(
            "rules.at",
            message=label(f"rule.{self.rule}", self.official),
            element=etree.QName(element).localname,
            line=element.sourceline,
        )
        return Finding(self.rule, self.severity, text)

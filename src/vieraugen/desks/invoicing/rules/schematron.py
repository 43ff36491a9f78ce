"""Reads the rules out of a published Schematron stylesheet, and writes them into a lean one.

The published stylesheets walk the document once per pattern, up to 82 times, and report every
rule that they visit. The lean one has the same contexts and tests, and prints failures only.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path
from xml.sax.saxutils import quoteattr

from lxml import etree

from vieraugen.core.findings import Severity
from vieraugen.desks.invoicing.rules.formats import NAMESPACES

_XSL = "{http://www.w3.org/1999/XSL/Transform}"
SVRL = "{http://purl.oclc.org/dsdl/svrl}"
_NAMED_IN_TEXT = re.compile(r"\[([A-Z][\w-]+)\]\s*-?\s*")
_CODE_LOOKUP = re.compile(
    r"document\('([^']+)'\)/codedb/cl\[@id=(\d+)\]/enumeration\[@value=(\$\w+)\]"
)


@dataclass(frozen=True)
class Assertion:
    id: str
    severity: Severity
    test: str
    message: str


@dataclass(frozen=True)
class Rule:
    context: str
    variables: tuple[tuple[str, str], ...]
    assertions: tuple[Assertion, ...]


Pattern = tuple[Rule, ...]
"""Of the rules in a pattern, only the first whose context matches a node applies to it."""


def read(path: Path) -> list[Pattern]:
    modes: dict[str, list[etree._Element]] = {}
    for fired in etree.parse(path).iter(f"{SVRL}fired-rule"):
        template = next(fired.iterancestors())
        modes.setdefault(template.attrib["mode"], []).append(template)
    # The published stylesheets list a pattern's rules in order of falling priority.
    return [tuple(_rule(template, path.parent) for template in mode) for mode in modes.values()]


def revise(
    patterns: Iterable[Pattern], change: Callable[[Assertion], Assertion | None]
) -> list[Pattern]:
    """The patterns with each assertion changed or, for `None`, left out."""
    revised = (
        tuple(
            replace(rule, assertions=tuple(filter(None, map(change, rule.assertions))))
            for rule in pattern
        )
        for pattern in patterns
    )
    return [pattern for pattern in revised if any(rule.assertions for rule in pattern)]


def assertions_of(patterns: Iterable[Pattern]) -> list[Assertion]:
    return [each for pattern in patterns for rule in pattern for each in rule.assertions]


def stylesheet(patterns: list[Pattern]) -> str:
    """Prints a line for each failure: its index in `assertions_of`, and the element's position."""
    numbers, priorities = count(), count(0, -1)
    modes, templates = {"single"}, []
    for index, pattern in enumerate(patterns):
        # Patterns of one rule cannot shadow anything, so they share one walk over the document.
        mode = "single" if len(pattern) == 1 else f"pattern{index}"
        modes.add(mode)
        templates += [
            f'<xsl:template match={quoteattr(rule.context)} mode="{mode}"'
            f' priority="{next(priorities)}">{"".join(_body(rule, numbers))}'
            f"{'<xsl:next-match/>' if mode == 'single' else ''}</xsl:template>"
            for rule in pattern
        ]
    return _FRAME.format(
        namespaces=" ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items()),
        modes="".join(f'<xsl:mode name="{m}" on-no-match="deep-skip"/>' for m in sorted(modes)),
        walks="".join(f'<xsl:apply-templates select="$all" mode="{m}"/>' for m in sorted(modes)),
        templates="\n".join(templates),
    )


_FRAME = """<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
 xmlns:xs="http://www.w3.org/2001/XMLSchema" {namespaces}>
<xsl:output method="text"/>
{modes}
<xsl:template match="/"><xsl:variable name="all" select="//*"/>{walks}</xsl:template>
<xsl:template name="fail">
 <xsl:param name="numbers"/>
 <xsl:value-of select="for $n in $numbers return concat($n, ' ', position(), '&#10;')"/>
</xsl:template>
{templates}
</xsl:stylesheet>"""


def _body(rule: Rule, numbers: Iterator[int]) -> Iterator[str]:
    if not rule.assertions:
        return
    for name, select in rule.variables:
        yield f'<xsl:variable name="{name}" select={quoteattr(select)}/>'
    tests = ", ".join(f"if ({each.test}) then () else {next(numbers)}" for each in rule.assertions)
    yield (
        f'<xsl:call-template name="fail"><xsl:with-param name="numbers" select={quoteattr(tests)}/>'
        "</xsl:call-template>"
    )


def _rule(template: etree._Element, folder: Path) -> Rule:
    variables = template.iterchildren(f"{_XSL}variable")
    outcomes = template.iter(f"{SVRL}failed-assert", f"{SVRL}successful-report")
    return Rule(
        template.attrib["match"],
        tuple((each.attrib["name"], each.attrib["select"]) for each in variables),
        tuple(_assertion(outcome, folder) for outcome in outcomes),
    )


def _assertion(outcome: etree._Element, folder: Path) -> Assertion:
    attributes = {each.get("name"): each.text for each in outcome.iter(f"{_XSL}attribute")}
    message = " ".join("".join(outcome[-1].itertext()).split())
    rule_id = attributes.get("id") or "FX-SCH-R"
    # The smaller Factur-X profiles number their rules anew, and name the standard's id in the text.
    if named := _NAMED_IN_TEXT.match(message):
        rule_id = named[1] if rule_id.startswith("FX-SCH") else rule_id
        message = message[named.end() :]
    # The attribute of `outcome` is a copy with its white space collapsed, also inside strings.
    branch = next(outcome.iterancestors(f"{_XSL}choose", f"{_XSL}if"))
    is_report = branch.tag == f"{_XSL}if"
    test = f"not({branch.attrib['test']})" if is_report else branch[0].attrib["test"]
    test = _CODE_LOOKUP.sub(lambda found: _is_listed(folder / found[1], found[2], found[3]), test)
    severity: Severity = "warning" if attributes.get("flag") == "warning" else "error"
    return Assertion(rule_id, severity, test, message)


def _is_listed(file: Path, number: str, variable: str) -> str:
    """Saxon would parse the file of code lists anew for every invoice."""
    codes = _code_lists(file)[number]
    return (
        f"(contains('|{codes}|', concat('|', {variable}, '|')) and not(contains({variable}, '|')))"
    )


@cache
def _code_lists(file: Path) -> dict[str, str]:
    lists = etree.parse(file).iter("cl")
    return {each.attrib["id"]: "|".join(code.attrib["value"] for code in each) for each in lists}

"""Findings as JSON, the same from commands, the HTTP API and the MCP server."""

from collections.abc import Iterable
from dataclasses import dataclass

from vieraugen.core.findings import Finding, Severity
from vieraugen.texts import Language


@dataclass(frozen=True)
class FindingLine:
    rule: str
    severity: Severity
    field: str | None
    message: str


def finding_lines(findings: Iterable[Finding], language: Language) -> list[FindingLine]:
    return [FindingLine(f.rule, f.severity, f.field, f.text(language)) for f in findings]

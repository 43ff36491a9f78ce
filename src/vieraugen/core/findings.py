"""What a check found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from vieraugen.texts import Text, say

Severity = Literal["error", "warning", "info"]


@dataclass(frozen=True)
class Finding:
    """An error blocks approval. The wording is `finding.<rule>` in a `texts.toml`."""

    rule: str
    severity: Severity
    text: Text
    field: str | None = None

    @property
    def message(self) -> str:
        return self.text.en

    @classmethod
    def error(cls, rule: str, /, field: str | None = None, **values: object) -> "Finding":
        return cls(rule, "error", say(f"finding.{rule}", **values), field)

    @classmethod
    def warning(cls, rule: str, /, field: str | None = None, **values: object) -> "Finding":
        return cls(rule, "warning", say(f"finding.{rule}", **values), field)

    @classmethod
    def info(cls, rule: str, /, field: str | None = None, **values: object) -> "Finding":
        return cls(rule, "info", say(f"finding.{rule}", **values), field)


@dataclass(frozen=True)
class Checked:
    """One check that ran, also when it found nothing. Its title is `check.<name>`."""

    name: str
    findings: tuple[Finding, ...] = ()


def ran(name: str, findings: Iterable[Finding] = ()) -> Checked:
    return Checked(name, tuple(findings))


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]

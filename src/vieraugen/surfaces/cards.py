"""Proposals as JSON, the same from commands, the HTTP API and the MCP server."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from vieraugen.core.cards import Proposal, Status
from vieraugen.surfaces.findings import FindingLine, finding_lines
from vieraugen.texts import Language


@dataclass(frozen=True)
class ResultLine:
    state: str
    message: str


@dataclass(frozen=True)
class ProposalLine:
    """`payload` is the `draft`, completed by code. A finding that is an error blocks approval.

    `model` drafted this revision, and is null if a person did. `reason` is that of a rejection.
    `files` are the paths of what the effect produced, and `follow_ups` the proposals it led to.
    """

    id: int
    action: str
    status: Status
    revision: int
    summary: str
    draft: dict[str, Any]
    payload: dict[str, Any]
    findings: list[FindingLine]
    model: str | None
    asked_by: str
    created_at: datetime
    assignee: str | None
    decided_by: str | None
    decided_at: datetime | None
    reason: str
    result: ResultLine | None
    files: list[str]
    follow_ups: tuple[int, ...]


def proposal_line(card: Proposal, files: Iterable[object], language: Language) -> ProposalLine:
    result = card.result
    return ProposalLine(
        id=card.id,
        action=card.action,
        status=card.status,
        revision=card.revision,
        summary=card.summary(language),
        draft=card.draft,
        payload=card.payload,
        findings=finding_lines(card.findings, language),
        model=card.model,
        asked_by=card.requested_by,
        created_at=card.created_at,
        assignee=card.assignee,
        decided_by=card.decided_by,
        decided_at=card.decided_at,
        reason=card.reason,
        result=ResultLine(result.state, result.text(language)) if result else None,
        files=list(map(str, files)),
        follow_ups=result.follow_ups if result else (),
    )

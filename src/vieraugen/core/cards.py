"""Proposals as they are stored and read. `proposals` and `approval` change them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel

from vieraugen.core.actors import users
from vieraugen.core.findings import Checked, Finding, errors_in
from vieraugen.errors import NotFound
from vieraugen.store.columns import Moment, has_id, id_column, metadata
from vieraugen.store.database import Db
from vieraugen.texts import Text

Status = Literal["open", "approved", "done", "failed", "rejected"]
Worst = Literal["none", "warning", "error"]

proposals = sa.Table(
    "proposals",
    metadata,
    id_column(),
    sa.Column("action", sa.String, nullable=False),
    sa.Column("status", sa.String, nullable=False, index=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("conversation", sa.String, index=True),
    sa.Column("requested_by", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("decided_by", sa.ForeignKey("users.id")),
    sa.Column("decided_at", Moment),
    sa.Column("record_id", sa.Integer),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("area", sa.String, nullable=False, server_default=""),
    sa.Column("assignee_id", sa.Integer, index=True),
    sa.Column("reason", sa.Text, nullable=False, server_default=""),
    # Copied from the current revision, so that the inbox filters without reading any.
    sa.Column("worst", sa.String, nullable=False, server_default="none"),
    sa.Column("search_text", sa.Text, nullable=False, server_default=""),
    sa.Index(None, "status", "area"),
)
revisions = sa.Table(
    "proposal_revisions",
    metadata,
    sa.Column("proposal_id", sa.ForeignKey("proposals.id"), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True),
    sa.Column("summary", sa.JSON, nullable=False),
    sa.Column("draft", sa.JSON, nullable=False),
    sa.Column("payload", sa.JSON, nullable=False),
    sa.Column("checks", sa.JSON, nullable=False),
    sa.Column("origin", sa.JSON, nullable=False),
    sa.Column("author", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("model", sa.String),
    sa.Column("created_at", Moment, nullable=False),
)


@dataclass(frozen=True)
class Source:
    """Something that the draft was made from."""

    text: Text
    link: str | None = None


@dataclass(frozen=True)
class Origin:
    """How a draft came about: what was read, and the checks that only its drafter could run."""

    sources: tuple[Source, ...] = ()
    checks: tuple[Checked, ...] = ()
    run: int | None = None


@dataclass(frozen=True)
class Result:
    text: Text
    state: str
    documents: tuple[int, ...] = ()
    link: str | None = None
    follow_ups: tuple[int, ...] = ()


class Proposal(BaseModel, frozen=True, defer_build=True):
    id: int
    action: str
    area: str
    status: Status
    revision: int
    conversation: str | None
    summary: Text
    draft: dict[str, Any]
    payload: dict[str, Any]
    checks: tuple[Checked, ...]
    origin: Origin
    model: str | None
    requested_by: str
    created_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    record_id: int | None
    result: Result | None
    assignee_id: int | None
    assignee: str | None
    reason: str
    worst: Worst

    @property
    def all_checks(self) -> tuple[Checked, ...]:
        return self.checks + self.origin.checks

    @property
    def findings(self) -> list[Finding]:
        return [finding for check in self.all_checks for finding in check.findings]

    @property
    def blocked(self) -> bool:
        return bool(errors_in(self.findings))

    @property
    def erased(self) -> bool:
        """Its content went with a person's data. Who asked and who decided is still known."""
        return not self.payload

    @property
    def subject(self) -> str:
        return f"proposal {self.id}"


_asker, _decider, _assignee = map(users.alias, ("asker", "decider", "assignee"))
_CURRENT = (
    sa.select(
        *(column for column in proposals.c if not column.name.endswith("_by")),
        *revisions.c["summary", "draft", "payload", "checks", "origin", "model"],
        _asker.c.name.label("requested_by"),
        _decider.c.name.label("decided_by"),
        _assignee.c.name.label("assignee"),
    )
    .select_from(proposals)
    .join(
        revisions,
        (revisions.c.proposal_id == proposals.c.id)
        & (revisions.c.revision == proposals.c.revision),
    )
    .join(_asker, _asker.c.id == proposals.c.requested_by)
    .outerjoin(_decider, _decider.c.id == proposals.c.decided_by)
    .outerjoin(_assignee, _assignee.c.id == proposals.c.assignee_id)
)


def load(db: Db, proposal_id: int) -> Proposal:
    row = db.execute(_CURRENT.where(has_id(proposals, proposal_id))).first()
    if row is None:
        raise NotFound("proposal.unknown", id=proposal_id)
    return Proposal.model_validate(row._mapping)


def newest(
    db: Db,
    *statuses: Status,
    conversation: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Proposal]:
    query = _CURRENT.order_by(proposals.c.id.desc()).limit(limit).offset(offset)
    if statuses:
        query = query.where(proposals.c.status.in_(statuses))
    if conversation:
        query = query.where(proposals.c.conversation == conversation)
    return [Proposal.model_validate(row._mapping) for row in db.execute(query)]


def where(db: Db, *conditions: sa.ColumnElement[bool]) -> list[Proposal]:
    """Newest first."""
    query = _CURRENT.where(*conditions).order_by(proposals.c.id.desc())
    return [Proposal.model_validate(row._mapping) for row in db.execute(query)]


def open_for(db: Db, action: str) -> list[Proposal]:
    return where(db, proposals.c.status == "open", proposals.c.action == action)


def filtered_by(summary: Text, findings: Iterable[Finding]) -> dict[str, str]:
    """The columns that follow from a card's current revision."""
    found = {finding.severity for finding in findings}
    return {
        "worst": next((worst for worst in ("error", "warning") if worst in found), "none"),
        "search_text": f"{summary.de} {summary.en}".casefold(),
    }


def count(db: Db, *statuses: Status) -> int:
    return db.scalar(sa.select(sa.func.count()).where(proposals.c.status.in_(statuses))) or 0


def update(db: Db, proposal_id: int, **values: object) -> None:
    db.execute(proposals.update().where(proposals.c.id == proposal_id).values(values))

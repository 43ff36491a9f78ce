"""Making and revising proposals. Nothing here changes a business record."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from vieraugen.core import audit, cards
from vieraugen.core.actions import AnyAction
from vieraugen.core.cards import Origin, Proposal
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Record, parse
from vieraugen.core.roles import ALL, Role, area_title
from vieraugen.core.team import policies
from vieraugen.errors import Refused, StaleRevision
from vieraugen.store.database import Db, insert
from vieraugen.texts import say

Draft = Record | Mapping[str, Any]
BY_HAND = Origin()


@dataclass(frozen=True)
class Prepared:
    """A draft, completed and checked against the records as they are now."""

    action: AnyAction
    draft: Record
    payload: Record
    checks: tuple[Checked, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.findings]


def load(ctx: Context, db: Db, proposal_id: int, role: Role = "view") -> Proposal:
    """The card, if the person holds that role in its area."""
    proposal = cards.load(db, proposal_id)
    ctx.confirmed(db).require(proposal.area, role)
    return proposal


def visible(ctx: Context, role: Role = "view") -> sa.ColumnElement[bool]:
    """For queries: the cards in whose area the person holds that role."""
    if ctx.may(ALL, role):
        return sa.true()
    return cards.proposals.c.area.in_([area for area in ctx.actor.roles if ctx.may(area, role)])


def prepare(ctx: Context, db: Db, action_name: str, draft: Draft) -> Prepared:
    action = ctx.registry.action(action_name)
    parsed = parse(action.draft, draft)
    payload = action.complete(ctx, db, parsed)
    return Prepared(action, parsed, payload, tuple(action.check(ctx, db, payload)))


def propose(
    ctx: Context,
    action: str,
    draft: Draft,
    origin: Origin = BY_HAND,
    conversation: str | None = None,
) -> Proposal:
    with ctx.store.read() as db:
        ctx = ctx.confirmed(db)
        ctx.require(ctx.registry.area_of(action), "propose")
        prepared = prepare(ctx, db, action, draft)
    with ctx.store.write() as db:
        return cards.load(db, add(ctx, db, prepared, origin, conversation))


def add(ctx: Context, db: Db, prepared: Prepared, origin: Origin, conversation: str | None) -> int:
    area = prepared.action.area(ctx, prepared.payload)
    ctx.require(area, prepared.action.proposer)
    proposal_id = insert(
        db,
        cards.proposals,
        action=prepared.action.name,
        area=area,
        status="open",
        revision=1,
        conversation=conversation,
        requested_by=ctx.actor.id,
        created_at=ctx.now(),
    )
    add_revision(ctx.within(area), db, proposal_id, 1, prepared, origin)
    return proposal_id


def revise(
    ctx: Context,
    proposal_id: int,
    changes: Mapping[str, Any],
    revision: int | None = None,
    origin: Origin | None = None,
) -> Proposal:
    """Replaces the named fields of the draft. With `revision`, only if that is still current."""
    with ctx.store.read() as db:
        before = load(ctx, db, proposal_id, "propose")
        require_open(before, before.revision if revision is None else revision)
        ctx = ctx.confirmed(db).within(before.area)
        prepared = prepare(ctx, db, before.action, {**before.draft, **changes})
    area = prepared.action.area(ctx, prepared.payload)
    ctx.require(area, prepared.action.proposer)
    if area != before.area:
        # The card would stay with the first desk's readers, approvers and policies.
        raise Refused("proposal.other_desk", id=proposal_id, area=area_title(area))
    draft = prepared.draft.model_dump(mode="json")
    changed = {name for name, value in draft.items() if before.draft.get(name) != value}
    with ctx.store.write() as db:
        require_open(cards.load(db, proposal_id), before.revision)
        kept = origin or _still_true(before.origin, changed)
        add_revision(ctx, db, proposal_id, before.revision + 1, prepared, kept)
        return cards.load(db, proposal_id)


def _still_true(origin: Origin, changed: set[str]) -> Origin:
    """After a person's edit, the drafter's doubts stand for the fields that were left alone."""
    if not changed:
        return origin
    standing = (
        ran(check.name, (f for f in check.findings if f.field not in changed))
        for check in origin.checks
    )
    return replace(origin, checks=tuple(check for check in standing if check.findings))


def add_revision(
    ctx: Context, db: Db, proposal_id: int, number: int, prepared: Prepared, origin: Origin
) -> None:
    """`ctx` is within the card's area."""
    assert ctx.area is not None
    action, payload = prepared.action, prepared.payload
    action.share_files(ctx, db, payload)
    checks = prepared.checks + policies.check(ctx, db, proposal_id, action, ctx.area, payload)
    summary = action.summary(payload)
    content = to_jsonable_python(
        {"summary": summary, "payload": payload, "checks": checks, "origin": origin}
    )
    db.execute(
        cards.revisions.insert().values(
            proposal_id=proposal_id,
            revision=number,
            draft=prepared.draft.model_dump(mode="json"),
            author=ctx.actor.id,
            model=ctx.actor.model,
            created_at=ctx.now(),
            **content,
        )
    )
    findings = [f for check in (*checks, *origin.checks) for f in check.findings]
    cards.update(db, proposal_id, revision=number, **cards.filtered_by(summary, findings))
    event = "proposal.made" if number == 1 else "proposal.revised"
    subject = f"proposal {proposal_id}"
    audit.record(ctx, db, event, subject, action=action.name, revision=number, **content)


def withdraw(ctx: Context, db: Db, proposal_id: int, **about: object) -> None:
    """For a card that another change has made pointless. `about` goes into the audit log."""
    cards.update(db, proposal_id, status="rejected", decided_by=ctx.actor.id, decided_at=ctx.now())
    audit.record(ctx, db, "proposal.withdrawn", f"proposal {proposal_id}", **about)


def require_open(proposal: Proposal, revision: int) -> None:
    if proposal.status != "open":
        raise Refused("proposal.decided", id=proposal.id, status=say(f"status.{proposal.status}"))
    require_revision(proposal, revision)


def require_revision(proposal: Proposal, revision: int) -> None:
    if proposal.revision != revision:
        raise StaleRevision("proposal.stale", id=proposal.id, seen=revision, now=proposal.revision)

"""Removing a policy. Whoever could be its second person must agree, or it would bind nobody."""

from collections.abc import Iterator, Sequence

from vieraugen.core import inbox, proposals, roles
from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Facts
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import field_label
from vieraugen.core.roles import ALL, OFFICE, SHARED
from vieraugen.core.team import people
from vieraugen.core.team.policies import Policies, Policy
from vieraugen.errors import NotFound
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


class RemovePolicy(Action[Policy, Policy]):
    name = "policy.remove"
    in_menu = False
    needs_second_person = True
    draft = payload = Policy

    def complete(self, ctx: Context, db: Db, draft: Policy) -> Policy:
        return draft

    def area(self, ctx: Context, payload: Policy) -> str:
        """The card lies with a desk, whose own people must not be able to make or edit it."""
        ctx.require(OFFICE, "administer")
        with ctx.store.read() as db:
            return _area_of_a_second_person(ctx, db, payload) or OFFICE

    def check(self, ctx: Context, db: Db, payload: Policy) -> Iterator[Checked]:
        is_gone = payload not in Policies.load(db).rules
        yield ran("policy-exists", [Finding.error("policy-gone")] if is_gone else [])

    def summary(self, payload: Policy) -> Text:
        return say("policy.remove_summary", subject=payload.subject, condition=payload.condition)

    def preview(self, payload: Policy) -> Sequence[Block]:
        subject = (field_label("applies_to"), payload.subject)
        return [Facts.of(subject, (say("policy.when"), payload.condition))]

    def book(self, ctx: Context, db: Db, payload: Policy, proposal_id: int) -> int:
        _drop(ctx, db, payload, proposal=proposal_id)
        return proposal_id

    def deliver(self, ctx: Context, payload: Policy, record_id: int) -> Delivery:
        return Delivery(say("policy.removed"))


def remove(ctx: Context, policy: Policy) -> Proposal | None:
    """The card that now waits. With nobody else who could approve it, the policy goes at once."""
    with ctx.store.write() as db:
        people.require_administrator(ctx, db)
        if policy not in Policies.load(db).rules:
            raise NotFound("policy.unknown")
        if _area_of_a_second_person(ctx, db, policy) is None:
            _drop(ctx, db, policy)
            return None
    # An administrator of the office need not have a role at the desk where the card lies.
    return proposals.propose(ctx.unrestricted(), RemovePolicy.name, policy)


def _area_of_a_second_person(ctx: Context, db: Db, policy: Policy) -> str | None:
    """The office, or else a desk that the policy covers, where somebody else may approve."""
    others = [person for person in inbox.colleagues(db) if person.id != ctx.actor.id]
    for area in (OFFICE, *_desks_covered(ctx, policy)):
        if any(roles.allows(person.roles, area, "approve") for person in others):
            return area
    return None


def _desks_covered(ctx: Context, policy: Policy) -> Sequence[str]:
    if policy.applies_to == ALL:
        return ctx.registry.areas
    is_action = policy.applies_to in ctx.registry.actions
    area = ctx.registry.area_of(policy.applies_to) if is_action else policy.applies_to
    return SHARED.get(area, [area])


def _drop(ctx: Context, db: Db, policy: Policy, **about: object) -> None:
    kept = tuple(rule for rule in Policies.load(db).rules if rule != policy)
    Policies(rules=kept).store(ctx, db, removed=policy, **about)

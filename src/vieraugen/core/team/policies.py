"""Policies: when a second person, who did not ask for it, must approve."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, pairwise
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from vieraugen.core import cards
from vieraugen.core.actions import AnyAction, Stakes
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Line, Record
from vieraugen.core.roles import ALL, OFFICE, area_title
from vieraugen.errors import BadInput, Refused
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, label, money, say

_MOST = 100


class Policy(Record):
    """`applies_to` is an action, a desk or `all`. Either condition is enough; with none, always."""

    applies_to: Line = ALL
    above: Annotated[Decimal, Field(ge=0, lt=10**12, decimal_places=2)] | None = None
    changed_iban: bool = False

    def covers(self, action: str, area: str) -> bool:
        return self.applies_to in (ALL, area, action)

    def reasons(self, stakes: Stakes) -> Iterator[Text]:
        if self.above is None and not self.changed_iban:
            yield say("policy.always")
        if self.above is not None and stakes.amount is not None:
            if stakes.currency != "EUR":
                yield say("policy.other_currency", limit=money(self.above))
            elif abs(stakes.amount) > self.above:
                yield say("policy.above", limit=money(self.above))
        if self.changed_iban and stakes.changed_iban:
            yield say("policy.changed_iban")

    @property
    def subject(self) -> Text:
        return subject_title(self.applies_to)

    @property
    def condition(self) -> Text:
        everything = Stakes(Decimal("Infinity"), changed_iban=True)
        return join(self.reasons(everything), "; ")


class Policies(Preferences):
    key = "policies"
    rules: tuple[Policy, ...] = ()


@dataclass(frozen=True)
class Demand:
    """Why a card needs a second person, and the ids of those who cannot be that person."""

    reasons: Text
    askers: frozenset[int]

    def bars(self, ctx: Context) -> bool:
        return ctx.actor.id in self.askers

    def notice(self, ctx: Context) -> Text:
        """For the card, as this person sees it."""
        key = "policy.awaits_other" if self.bars(ctx) else "finding.second-person"
        return say(key, reasons=self.reasons)


def subjects(ctx: Context) -> list[str]:
    """What a policy can apply to."""
    actions = [name for name, each in ctx.registry.actions.items() if not each.needs_second_person]
    areas = set(map(ctx.registry.area_of, actions))
    return [ALL, *(area for area in ctx.registry.areas if area in areas), *actions]


def subject_title(name: str) -> Text:
    return label(f"action.{name}", name) if "." in name else area_title(name)


def listing(ctx: Context) -> tuple[Policy, ...]:
    ctx.require(OFFICE, "view")
    with ctx.store.read() as db:
        return Policies.load(db).rules


def add(ctx: Context, policy: Policy) -> None:
    ctx.require(OFFICE, "administer")
    if policy.applies_to not in subjects(ctx):
        raise BadInput("policy.unknown_subject", name=policy.applies_to, known=join(subjects(ctx)))
    with ctx.store.write() as db:
        rules = Policies.load(db).rules
        if len(rules) >= _MOST:
            raise Refused("policy.too_many", most=_MOST)
        if policy not in rules:
            Policies(rules=(*rules, policy)).store(ctx, db, added=policy)


def reasons(
    ctx: Context, db: Db, action: AnyAction, area: str, payloads: Iterable[Record]
) -> Text | None:
    """Why any of these payloads needs a second person. They are read only if a policy applies."""
    if action.needs_second_person:
        return say("policy.always")
    rules = _covering(db, action.name, area)
    if not rules:
        return None
    stakes = [each for payload in payloads for each in action.stakes(ctx, db, payload)]
    found = [why for rule in rules for each in stakes or [Stakes()] for why in rule.reasons(each)]
    return join(dict.fromkeys(found), "; ") if found else None


def check(
    ctx: Context, db: Db, proposal_id: int, action: AnyAction, area: str, payload: Record
) -> tuple[Checked, ...]:
    """For a revision about to be stored, so that every surface shows it among the findings."""
    why = reasons(ctx, db, action, area, chain([payload], _payloads(db, proposal_id, action)))
    return (ran("policies", [Finding.info("second-person", reasons=why)]),) if why else ()


def demand(ctx: Context, db: Db, card: Proposal) -> Demand | None:
    """By today's policies. Earlier revisions count too, so that no edit gets round a policy."""
    action = ctx.registry.actions.get(card.action)
    if action is None or card.status != "open" or card.erased:
        return None
    why = reasons(ctx, db, action, card.area, _payloads(db, card.id, action))
    return Demand(why, _askers(db, card.id)) if why else None


def require_second_person(ctx: Context, db: Db, card: Proposal) -> Demand | None:
    demanded = demand(ctx, db, card)
    if demanded and demanded.bars(ctx):
        raise Refused("policy.second_person", id=card.id, reasons=demanded.reasons)
    return demanded


def would_stop(db: Db, action: str, area: str, stakes: Stakes) -> bool:
    """For a direct change that does what this action does."""
    return any(any(rule.reasons(stakes)) for rule in _covering(db, action, area))


def guard_import(ctx: Context, *actions: str) -> None:
    """An import does these actions' work with no card. Under a policy it needs `administer`."""
    ctx.require_person()
    for action in actions:
        area = ctx.registry.area_of(action)
        with ctx.store.read() as db:
            ctx.require(area, "administer" if _covering(db, action, area) else "approve")


def _covering(db: Db, action: str, area: str) -> list[Policy]:
    return [rule for rule in Policies.load(db).rules if rule.covers(action, area)]


def _payloads(db: Db, proposal_id: int, action: AnyAction) -> Iterator[Record]:
    stored = sa.select(cards.revisions.c.payload).filter_by(proposal_id=proposal_id)
    yield from map(action.payload.model_validate, db.scalars(stored).all())


def _askers(db: Db, proposal_id: int) -> frozenset[int]:
    """Whoever wrote or changed the draft. A revision that only took in newer records is no edit."""
    query = sa.select(*cards.revisions.c["author", "draft"]).filter_by(proposal_id=proposal_id)
    rows = db.execute(query.order_by(cards.revisions.c.revision)).all()
    editors = (row.author for before, row in pairwise(rows) if row.draft != before.draft)
    return frozenset([rows[0].author, *editors])

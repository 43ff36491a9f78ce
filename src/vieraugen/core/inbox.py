"""The inbox: finding cards among many, handing one to a colleague, and approving several."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from vieraugen.core import actors, approval, audit, cards, proposals, roles
from vieraugen.core.actors import Actor, users
from vieraugen.core.cards import Proposal, Status
from vieraugen.core.context import Context
from vieraugen.core.records import Line, Record
from vieraugen.core.team import policies
from vieraugen.core.team.policies import Demand
from vieraugen.errors import BadInput, NotFound, Refused, VieraugenError
from vieraugen.store.columns import LARGEST_ID
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

MOST_AT_ONCE = 100
ME, NOBODY = "me", "nobody"
_MOST_WORDS = 10
_columns = cards.proposals.c


class Filter(Record):
    """What is left empty does not narrow. A person is an id, an address, a name, or `me`."""

    status: tuple[Status, ...] = ()
    action: Line = ""
    desk: Line = ""
    findings: Literal["", "none", "warning", "error"] = ""
    assignee: Line = ""
    asked_by: Line = ""
    text: Line = ""


@dataclass(frozen=True)
class Outcome:
    """What became of one of several cards. `held` is for a person to look at by itself."""

    id: int
    state: Literal["done", "approved", "failed", "held", "refused"]
    text: Text
    card: Proposal | None = None


def find(
    ctx: Context, db: Db, wanted: Filter, limit: int | None = None, offset: int = 0
) -> list[Proposal]:
    """Newest first, and only cards that the person may see."""
    # The page is cut from the narrow table, so that skipped cards' payloads are never read.
    ids = sa.select(_columns.id).where(*_conditions(ctx, db, wanted)).order_by(_columns.id.desc())
    return cards.where(db, _columns.id.in_(ids.limit(limit).offset(offset).correlate(None)))


def count(ctx: Context, db: Db, wanted: Filter) -> int:
    query = sa.select(sa.func.count()).select_from(cards.proposals)
    return db.scalar(query.where(*_conditions(ctx, db, wanted))) or 0


def _conditions(ctx: Context, db: Db, wanted: Filter) -> list[sa.ColumnElement[bool]]:
    conditions = [proposals.visible(ctx)]
    if wanted.status:
        conditions.append(_columns.status.in_(wanted.status))
    if wanted.action:
        conditions.append(_columns.action == ctx.registry.action(wanted.action).name)
    if wanted.desk:
        if wanted.desk not in ctx.registry.areas:
            known = ", ".join(ctx.registry.areas)
            raise BadInput("roles.unknown_area", area=wanted.desk, known=known)
        conditions.append(_columns.area == wanted.desk)
    if wanted.findings:
        conditions.append(_columns.worst == wanted.findings)
    if wanted.assignee:
        conditions.append(_columns.assignee_id == _person_id(ctx, db, wanted.assignee))
    if wanted.asked_by:
        conditions.append(_columns.requested_by == _person_id(ctx, db, wanted.asked_by))
    for word in wanted.text.casefold().split()[:_MOST_WORDS]:
        found = _columns.search_text.contains(word, autoescape=True)
        if (number := _id_in(word.removeprefix("#"))) is not None:
            found |= _columns.id == number
        conditions.append(found)
    return conditions


def _person_id(ctx: Context, db: Db, reference: str) -> int | None:
    if reference in (ME, NOBODY):
        return ctx.actor.id if reference == ME else None
    named = (sa.func.lower(column) == reference.lower() for column in users.c["name", "email"])
    number = _id_in(reference)
    wanted = sa.or_(*named) if number is None else users.c.id == number
    found = db.scalars(sa.select(users.c.id).where(wanted)).all()
    if len(found) != 1:
        raise NotFound("inbox.which_person" if found else "inbox.no_person", name=reference)
    return int(found[0])


def _id_in(text: str) -> int | None:
    return int(text) if text.isdecimal() and int(text) <= LARGEST_ID else None


def colleagues(db: Db) -> list[Actor]:
    """Everyone who can log in, by name."""
    rows = db.execute(users.select().where(~users.c.disabled).order_by(users.c.name))
    return [Actor(row.id, row.name, roles=row.roles) for row in rows]


def may_approve(person: Actor, card: Proposal, demand: Demand | None) -> bool:
    """`demand` is what the policies ask for this card."""
    barred = demand is not None and person.id in demand.askers
    return roles.allows(person.roles, card.area, "approve") and not barred


def assign(ctx: Context, proposal_id: int, to: str) -> Proposal:
    """Says who should look at the card, or `nobody`. Others who may approve it still can."""
    ctx.require_person()
    with ctx.store.write() as db:
        card = proposals.load(ctx, db, proposal_id, "propose")
        if card.status != "failed":
            proposals.require_open(card, card.revision)
        person_id = _person_id(ctx, db, to)
        person = actors.find_user(db, person_id) if person_id else None
        if person and not may_approve(person, card, policies.demand(ctx, db, card)):
            raise Refused("inbox.may_not_approve", name=person.name, id=card.id)
        if person_id != card.assignee_id:
            cards.update(db, card.id, assignee_id=person_id)
            audit.record(ctx, db, "proposal.assigned", card.subject, to=person_id)
        return cards.load(db, card.id)


def approve_several(ctx: Context, seen: Mapping[int, int]) -> list[Outcome]:
    """`seen` maps each card to the revision that the person saw. Oldest first, each by itself.

    A card with a warning is held back: a list shows too little to overrule one.
    """
    ctx.require_person()
    return [_approve_one(ctx, id, seen[id]) for id in sorted(seen)]


def revisions_in(pairs: list[str]) -> dict[int, int]:
    """Reads `12:1`, which means revision 1 of proposal 12."""
    if not 0 < len(pairs) <= MOST_AT_ONCE:
        raise BadInput("inbox.how_many", most=MOST_AT_ONCE)
    seen = {}
    for pair in pairs:
        id, _, revision = pair[:30].partition(":")
        if not (id.isdecimal() and revision.isdecimal()):
            raise BadInput("inbox.bad_pair", pair=pair[:30])
        seen[int(id)] = int(revision)
    return seen


def _approve_one(ctx: Context, proposal_id: int, revision: int) -> Outcome:
    card = None
    try:
        card = _load(ctx, proposal_id)
        proposals.require_revision(card, revision)
        if card.status == "open" and card.worst == "warning":
            return Outcome(card.id, "held", say("inbox.held", id=card.id), card)
        card = approval.approve(ctx, proposal_id, revision)
    except VieraugenError as error:
        # The attempt may have made a new revision, or have failed only after the approval.
        card = card and _load(ctx, proposal_id)
        return Outcome(proposal_id, "refused", error.text, card)
    if card.result:
        state: Literal["done", "failed"] = "done" if card.status == "done" else "failed"
        return Outcome(card.id, state, card.result.text, card)
    return Outcome(card.id, "approved", say("status.approved"), card)


def _load(ctx: Context, proposal_id: int) -> Proposal:
    with ctx.store.read() as db:
        return proposals.load(ctx, db, proposal_id)

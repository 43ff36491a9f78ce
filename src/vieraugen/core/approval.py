"""A person's decision on a proposal, and the effect that follows from it."""

import logging

from pydantic_core import to_jsonable_python

from vieraugen.core import audit, cards, proposals
from vieraugen.core.actions import Delivery, Uncertain
from vieraugen.core.cards import Origin, Proposal, Result, Source
from vieraugen.core.context import Context
from vieraugen.core.findings import errors_in
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.core.team import policies
from vieraugen.core.team.behalf import on_behalf
from vieraugen.errors import Refused, StaleRevision, VieraugenError
from vieraugen.store.database import Db, StoreError
from vieraugen.store.faults import fault_point
from vieraugen.store.jobs import Job
from vieraugen.texts import join, say

log = logging.getLogger(__name__)
EFFECT = "effect"
_LONGEST_REASON = 2000


def approve(ctx: Context, proposal_id: int, revision: int) -> Proposal:
    """Returns when the effect is done or has failed. Approving again only finishes or reports."""
    ctx.require_person()
    with ctx.store.read() as db:
        seen = proposals.load(ctx, db, proposal_id, "approve")
        if seen.status == "open":
            # Slow checks remember their verdict, so they do not hold up the transaction below.
            proposals.prepare(ctx, db, seen.action, seen.draft)
    ctx.jobs.prepare()
    job = None
    with ctx.store.write() as db:
        proposal = proposals.load(ctx, db, proposal_id, "approve")
        if proposal.status in ("open", "rejected"):
            proposals.require_open(proposal, revision)
            job = _decide(ctx.within(proposal.area), db, proposal)
            fault_point("approval.before_commit")
        else:
            proposals.require_revision(proposal, revision)
    if proposal.status == "open" and job is None:
        raise StaleRevision("proposal.outdated", id=proposal_id, now=revision + 1)
    fault_point("approval.committed")
    return _finish(ctx, proposal_id, job)


def _decide(ctx: Context, db: Db, proposal: Proposal) -> Job | None:
    """The decision, the booking, the audit entry and the job, in the caller's one transaction.

    If the card would look different by now, it gets a new revision instead, and no job.
    """
    demand = policies.require_second_person(ctx, db, proposal)
    fresh = proposals.prepare(ctx, db, proposal.action, proposal.draft)
    seen = fresh.action.payload.model_validate(proposal.payload)
    doubts = [{f for f in p.findings if f.severity != "info"} for p in (fresh, proposal)]
    new_doubts = doubts[0] - doubts[1]
    if fresh.payload != seen or new_doubts:
        proposals.add_revision(ctx, db, proposal.id, proposal.revision + 1, fresh, proposal.origin)
        return None
    drafting = [finding for check in proposal.origin.checks for finding in check.findings]
    if errors := errors_in(fresh.findings + drafting):
        raise Refused(
            "proposal.blocked", id=proposal.id, errors=join((e.text for e in errors), " ")
        )
    record_id = fresh.action.book(ctx, db, fresh.payload, proposal.id)
    cards.update(
        db,
        proposal.id,
        status="approved",
        decided_by=ctx.actor.id,
        decided_at=ctx.now(),
        record_id=record_id,
    )
    audit.record(
        ctx,
        db,
        "proposal.approved",
        proposal.subject,
        revision=proposal.revision,
        checks=fresh.checks,
        record=record_id,
        second_person=demand and demand.reasons,
    )
    return ctx.jobs.enqueue(db, EFFECT, str(proposal.id))


def reject(ctx: Context, proposal_id: int, reason: str = "") -> Proposal:
    ctx.require_person()
    with ctx.store.write() as db:
        own = cards.proposals.c.id == proposal_id, cards.proposals.c.requested_by == ctx.actor.id
        proposal = proposals.load(ctx, db, proposal_id, "propose")
        # Whoever asked for it may take it back.
        if not db.execute(cards.proposals.select().where(*own)).first():
            ctx.confirmed(db).require(proposal.area, "approve")
        if proposal.status != "rejected":
            proposals.require_open(proposal, proposal.revision)
            reason = CONTROL_CHARACTERS.sub(" ", reason).strip()[:_LONGEST_REASON]
            decision = {"decided_by": ctx.actor.id, "decided_at": ctx.now(), "reason": reason}
            cards.update(db, proposal_id, status="rejected", **decision)
            audit.record(ctx, db, "proposal.rejected", proposal.subject, reason=reason)
        return cards.load(db, proposal_id)


def retry(ctx: Context, proposal_id: int, *, happened: bool = False) -> Proposal:
    """Tries a failed effect again; with `happened`, settles an uncertain one as having worked."""
    ctx.require_person()
    ctx.jobs.prepare()
    with ctx.store.write() as db:
        proposal = proposals.load(ctx, db, proposal_id, "approve")
        if proposal.status != "failed" or proposal.record_id is None or proposal.result is None:
            raise Refused("proposal.not_failed", id=proposal_id)
        if happened and proposal.result.state != "unknown":
            raise Refused("proposal.not_uncertain", id=proposal_id)
        ctx.registry.action(proposal.action).reopen(ctx, db, proposal.record_id, happened)
        cards.update(db, proposal_id, status="approved", result=None)
        event = "proposal.confirmed" if happened else "proposal.retried"
        audit.record(ctx, db, event, proposal.subject)
        job = ctx.jobs.enqueue(db, EFFECT, str(proposal_id))
    return _finish(ctx, proposal_id, job)


def _finish(ctx: Context, proposal_id: int, job: Job | None) -> Proposal:
    try:
        if job:
            ctx.jobs.finish(job)
        else:
            ctx.jobs.run(EFFECT, str(proposal_id))
        with ctx.store.read() as db:
            return cards.load(db, proposal_id)
    except StoreError as error:
        raise StoreError("proposal.interrupted", id=proposal_id, cause=error.text) from error


def run_effect(ctx: Context, proposal_id: str) -> None:
    """The job's handler. It acts as the person who approved."""
    with ctx.store.read() as db:
        proposal = cards.load(db, int(proposal_id))
        if proposal.status != "approved" or proposal.record_id is None:
            return
        decider = cards.proposals.select().where(cards.proposals.c.id == proposal.id)
        ctx = on_behalf(ctx, db, db.execute(decider).one().decided_by).within(proposal.area)
    fault_point("effect.started")
    status, prepared = "failed", []
    try:
        action = ctx.registry.action(proposal.action)
        payload = action.payload.model_validate(proposal.payload)
        delivery = action.deliver(ctx, payload, proposal.record_id)
        with ctx.store.read() as db:
            prepared = [proposals.prepare(ctx, db, f.action, f.draft) for f in delivery.follow_ups]
        status = "done"
    except StoreError:
        raise  # the job stays queued
    except VieraugenError as error:
        delivery = Delivery(error.text, "unknown" if isinstance(error, Uncertain) else "failed")
    except Exception as error:
        log.exception("the effect of proposal %s failed", proposal.id)
        delivery = Delivery(say("proposal.crashed", cause=type(error).__name__), "failed")
    fault_point("effect.delivered")
    origin = Origin(sources=(Source(delivery.text, f"/proposals/{proposal.id}"),))
    with ctx.store.write() as db:
        follow_ups = tuple(
            proposals.add(ctx, db, follow_up, origin, proposal.conversation)
            for follow_up in prepared
        )
        result = Result(
            delivery.text, delivery.state, delivery.documents, delivery.link, follow_ups
        )
        cards.update(db, proposal.id, status=status, result=to_jsonable_python(result))
        audit.record(ctx, db, f"proposal.{status}", proposal.subject, result=result)
        fault_point("effect.before_commit")
    fault_point("effect.committed")

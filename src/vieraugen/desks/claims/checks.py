"""What is checked before a claim is opened or changed."""

from collections.abc import Iterator

from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.desks.claims import records
from vieraugen.desks.claims.fields import title
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.services.mail.addresses import deliverable
from vieraugen.store.database import Db
from vieraugen.texts import money


def number_is_free(db: Db, claim: Claim) -> Iterator[Finding]:
    if records.where(db, claims.c.claim_number == claim.claim_number, limit=1):
        yield Finding.error("claim-number-taken", "claim_number", number=claim.claim_number)


def identifiable(claim: Claim) -> Iterator[Finding]:
    who = (claim.claimant_name, claim.claimant_email, claim.policy_number, claim.license_plate)
    if not any((*who, claim.claim_number, claim.description)):
        yield Finding.error("claim-empty", "claimant_name")


def details(ctx: Context, db: Db, claim: Claim, changed: set[str]) -> Iterator[Finding]:
    """Only what changes is judged: a flaw that an import brought must not block other work."""
    return (finding for finding in _flaws(ctx, db, claim) if finding.field in changed)


def _flaws(ctx: Context, db: Db, claim: Claim) -> Iterator[Finding]:
    known = records.statuses(db)
    if claim.status and claim.status not in known:
        yield Finding.error("claim-status", "status", status=claim.status, known=", ".join(known))
    for name in ("incident_date", "received_at"):
        if (day := getattr(claim, name)) and day > ctx.today():
            yield Finding.warning("claim-future", name, what=title(name), day=day)
    for name in ("estimated_cost", "reserve", "paid"):
        if (amount := getattr(claim, name)) and amount < 0:
            yield Finding.warning("claim-negative", name, what=title(name))
    if claim.paid and claim.estimated_cost is not None and claim.paid > claim.estimated_cost:
        amounts = {"paid": money(claim.paid), "estimate": money(claim.estimated_cost)}
        yield Finding.warning("claim-overpaid", "paid", **amounts)
    if claim.claimant_email and not deliverable(claim.claimant_email):
        yield Finding.warning("claim-email", "claimant_email", address=claim.claimant_email)

"""Stated rules that point a handler to a claim. They give reasons, and never decide anything."""

from collections.abc import Iterator
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core.findings import Finding
from vieraugen.desks.claims import records
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.store.database import Db
from vieraugen.texts import money

_ENOUGH_TO_COMPARE = 20
_COMPARED_WITH = 5_000
_NAMED = 3


def of(db: Db, claim: Claim) -> list[Finding]:
    rules = (_duplicate, _repeated_number, _before_cover, _same_vehicle, _outlier)
    return [finding for rule in rules for finding in rule(db, claim)]


def _duplicate(db: Db, claim: Claim) -> Iterator[Finding]:
    """Another claim on the same policy or plate, for the same day."""
    same = [
        claims.c[name] == value
        for name in ("policy_number", "license_plate")
        if (value := getattr(claim, name))
    ]
    day = claims.c.incident_date == claim.incident_date
    if same and claim.incident_date and (others := _others(db, claim, day & sa.or_(*same))):
        yield Finding.warning("claim-duplicate", others=others, day=claim.incident_date)


def _repeated_number(db: Db, claim: Claim) -> Iterator[Finding]:
    if _others(db, claim, claims.c.claim_number == claim.claim_number):
        yield Finding.warning("claim-number-repeated", number=claim.claim_number)


def _before_cover(db: Db, claim: Claim) -> Iterator[Finding]:
    if claim.incident_date and claim.policy_start and claim.incident_date < claim.policy_start:
        yield Finding.warning(
            "claim-before-policy", day=claim.incident_date, start=claim.policy_start
        )


def _same_vehicle(db: Db, claim: Claim) -> Iterator[Finding]:
    if claim.vin and (others := _others(db, claim, claims.c.vin == claim.vin)):
        yield Finding.warning("claim-same-vin", vin=claim.vin, others=others)


def _outlier(db: Db, claim: Claim) -> Iterator[Finding]:
    """Above Tukey's outer fence, the third quartile plus three times the interquartile range."""
    if claim.estimated_cost is None:
        return
    latest = sa.select(claims.c.estimated_cost).order_by(claims.c.id.desc()).limit(_COMPARED_WITH)
    amounts: list[Decimal] = sorted(a for a in db.scalars(latest) if a is not None)
    if len(amounts) < _ENOUGH_TO_COMPARE:
        return
    lower, median, upper = (amounts[len(amounts) * quarter // 4] for quarter in (1, 2, 3))
    if claim.estimated_cost > (fence := upper + 3 * (upper - lower)):
        yield Finding.warning(
            "claim-outlier",
            amount=money(claim.estimated_cost),
            fence=money(fence),
            median=money(median),
            count=len(amounts),
        )


def _others(db: Db, claim: Claim, condition: sa.ColumnElement[bool]) -> str:
    found = records.where(db, condition, claims.c.id != claim.id, limit=_NAMED + 1)
    numbers = [other.claim_number for other in found[:_NAMED]]
    return ", ".join(numbers + ["…"] * (len(found) > _NAMED))

"""Finding claims: filters, search and order, for the list, the work list and exports."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

import sqlalchemy as sa

from vieraugen.core.records import Line, Record
from vieraugen.desks.claims import records
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.store.database import Db

_IDENTIFIERS = ("claim_number", "policy_number", "license_plate", "vin")
_RARE = 2_000
Sort = Literal[
    "received_at", "claim_number", "claimant_name", "status", "estimated_cost", "follow_up_on"
]


class Selection(Record):
    """`status` is one status, or `open`."""

    search: Line = ""
    status: Line = ""
    assignee: Line = ""
    since: date | None = None
    until: date | None = None
    sort: Sort = "received_at"
    ascending: bool = False

    def conditions(self, db: Db) -> Iterator[sa.ColumnElement[bool]]:
        if self.search:
            yield _found_by(db, self.search)
        if self.status:
            yield claims.c.status.in_(statuses_meant(db, self.status))
        if self.assignee:
            yield claims.c.assignee == self.assignee
        if self.since:
            yield claims.c.received_at >= self.since
        if self.until:
            yield claims.c.received_at <= self.until

    def order(self) -> list[sa.UnaryExpression[object]]:
        """Claims without a value come last either way; among equals, the later row is newer."""
        direction = sa.asc if self.ascending else sa.desc
        ties = ["received_time", "id"] if self.sort == "received_at" else ["id"]
        return [
            direction(claims.c[self.sort]).nulls_last(),
            *(direction(claims.c[name]) for name in ties),
        ]


def _found_by(db: Db, search: str) -> sa.ColumnElement[bool]:
    """The claims with exactly this number, policy, plate or VIN, or else with all of its words."""
    exactly = sa.or_(*(claims.c[name].in_({search, search.upper()}) for name in _IDENTIFIERS))
    if records.where(db, exactly, limit=1):
        return exactly
    words = search.casefold().split()
    wanted = sa.and_(*(claims.c.search_text.contains(word, autoescape=True) for word in words))
    # Rare words are found far sooner by reading the table through than by walking it in list order.
    ids = db.scalars(sa.select(claims.c.id).where(wanted).limit(_RARE + 1)).all()
    return wanted if len(ids) > _RARE else claims.c.id.in_(ids)


def statuses_meant(db: Db, status: str) -> list[str]:
    wanted = status.casefold()
    if wanted in ("open", "offen"):
        return records.open_statuses(db)
    return [known for known in records.statuses(db) if known.casefold() == wanted] or [status]


def select(
    db: Db, selection: Selection, limit: int | None = None, offset: int = 0
) -> Iterator[Claim]:
    query = records.WHOLE.where(*selection.conditions(db)).order_by(*selection.order())
    rows = db.execute(query.limit(limit).offset(offset).execution_options(yield_per=1000))
    return (Claim(*row) for row in rows)


def work(db: Db, assignee: str, limit: int, offset: int = 0) -> list[Claim]:
    """Claims that are open or have a follow-up date, the earliest date first."""
    waiting = claims.c.status.in_(records.open_statuses(db)) | claims.c.follow_up_on.is_not(None)
    query = records.WHOLE.where(waiting, *Selection(assignee=assignee).conditions(db))
    order = (claims.c.follow_up_on.asc().nulls_last(), claims.c.received_at, claims.c.id)
    return [Claim(*row) for row in db.execute(query.order_by(*order).limit(limit).offset(offset))]

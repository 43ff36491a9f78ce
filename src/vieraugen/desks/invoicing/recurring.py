"""Recurring invoices. A schedule issues nothing: each time it is due, a proposal arrives."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import sqlalchemy as sa
from dateutil.relativedelta import relativedelta
from pydantic_core import to_jsonable_python

from vieraugen.core import cards, proposals
from vieraugen.core.cards import Origin, Source
from vieraugen.core.context import Context
from vieraugen.core.team.behalf import on_behalf
from vieraugen.desks.invoicing.drafts import InvoiceDraft
from vieraugen.errors import BadInput, NotFound
from vieraugen.store.columns import has_id, id_column, metadata
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

log = logging.getLogger(__name__)
Every = Literal["week", "month", "quarter", "half_year", "year"]
_STEPS: Mapping[Every, relativedelta] = {
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "half_year": relativedelta(months=6),
    "year": relativedelta(years=1),
}

schedules = sa.Table(
    "invoice_schedules",
    metadata,
    id_column(),
    sa.Column("buyer_name", sa.String, nullable=False),
    sa.Column("draft", sa.JSON, nullable=False),
    sa.Column("every", sa.String, nullable=False),
    sa.Column("first_day", sa.Date, nullable=False),
    sa.Column("last_day", sa.Date),
    sa.Column("in_arrears", sa.Boolean, nullable=False),
    sa.Column("proposed", sa.Integer, nullable=False),
    sa.Column("stopped", sa.Boolean, nullable=False),
    sa.Column("trouble", sa.JSON(none_as_null=True)),
)


@dataclass(frozen=True)
class Schedule:
    """`proposed` counts the periods so far. `trouble` is why the next could not be proposed."""

    id: int
    buyer_name: str
    draft: InvoiceDraft
    every: Every
    first_day: date
    last_day: date | None
    in_arrears: bool
    proposed: int
    stopped: bool
    trouble: Text | None

    @property
    def next_day(self) -> date | None:
        """When the next proposal arrives; None once the schedule has ended."""
        start, end = period(self.every, self.first_day, self.proposed)
        if self.stopped or (self.last_day and start > self.last_day):
            return None
        return end + timedelta(1) if self.in_arrears else start


def period(every: Every, first_day: date, number: int) -> tuple[date, date]:
    """Counted from the first day, so that a start on the 31st comes back after February."""
    step = _STEPS[every]
    return first_day + step * number, first_day + step * (number + 1) - timedelta(1)


def listing(db: Db, *wanted: sa.ColumnElement[bool]) -> list[Schedule]:
    query = schedules.select().where(*wanted).order_by(schedules.c.id)
    return [_schedule(row) for row in db.execute(query)]


def load(db: Db, schedule_id: int) -> Schedule:
    query = schedules.select().where(has_id(schedules, schedule_id))
    row = db.execute(query).first()
    if row is None:
        raise NotFound("recurring.unknown", id=schedule_id)
    return _schedule(row)


def update(db: Db, schedule_id: int, **values: object) -> None:
    db.execute(schedules.update().where(schedules.c.id == schedule_id).values(values))


def propose_due(ctx: Context) -> None:
    """One proposal for each period that is due, also for those missed while nothing ran."""
    ctx.require("invoicing", "propose")
    with ctx.store.read() as db:
        known = listing(db)
    for schedule in known:
        catch_up(ctx, schedule)


def catch_up(ctx: Context, schedule: Schedule) -> None:
    """The proposals count as asked for by whoever asked for the schedule."""
    starter = sa.select(cards.proposals.c.requested_by)
    starter = starter.filter_by(action="recurring.start", record_id=schedule.id)
    with ctx.store.read() as db:
        ctx = on_behalf(ctx, db, db.scalar(starter) or ctx.actor.id)
    while (day := schedule.next_day) and day <= ctx.today():
        start, end = period(schedule.every, schedule.first_day, schedule.proposed)
        draft = schedule.draft.model_copy(update={"supply_date": start, "supply_end": end})
        try:
            with ctx.store.read() as db:
                prepared = proposals.prepare(ctx, db, "invoice.issue", draft)
        except (BadInput, NotFound) as error:
            if error.text != schedule.trouble:
                log.warning("recurring invoice %s: %s", schedule.id, error)
                with ctx.store.write() as db:
                    update(db, schedule.id, trouble=to_jsonable_python(error.text))
            break
        origin = Origin(
            sources=(Source(say("recurring.source", id=schedule.id), "/invoices/recurring"),)
        )
        with ctx.store.write() as db:
            # Another process may have been here since.
            if load(db, schedule.id) == schedule:
                proposals.add(ctx, db, prepared, origin, None)
                update(db, schedule.id, proposed=schedule.proposed + 1, trouble=None)
            schedule = load(db, schedule.id)


def _schedule(row: sa.Row[*tuple[object, ...]]) -> Schedule:
    parsed = {
        "draft": InvoiceDraft.model_validate(row.draft),
        "trouble": Text(**row.trouble) if row.trouble else None,
    }
    return Schedule(**{**row._mapping, **parsed})

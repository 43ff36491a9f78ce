"""The figures on the dashboard."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import sqlalchemy as sa
from dateutil.relativedelta import relativedelta

from vieraugen.desks.invoicing.books.balances import balances
from vieraugen.desks.invoicing.books.open_items import UNSETTLED
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.desks.invoicing.snapshot import ZERO, total
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import Text, money, say

# The last day overdue of each group but the oldest. The first group is not yet due.
AGES = (0, 30, 60, 90)
_LARGEST_CUSTOMERS = 6


@dataclass(frozen=True)
class Overview:
    """Revenue is net, by invoice date, in twelve months up to this one. What is owed is gross."""

    revenue_by_month: dict[date, Decimal]
    largest_customers: list[tuple[str, Decimal]]
    owed_by_age: list[Decimal]
    revenue_this_year: Decimal

    @property
    def owed(self) -> Decimal:
        return total(self.owed_by_age)

    @property
    def overdue(self) -> Decimal:
        return total(self.owed_by_age[1:])

    @property
    def headlines(self) -> list[tuple[Text, Text]]:
        return [
            (say("overview.this_year"), money(self.revenue_this_year)),
            (say("overview.twelve_months"), money(total(self.revenue_by_month.values()))),
            (say("overview.owed"), money(self.owed)),
            (say("overview.overdue"), money(self.overdue)),
        ]


def overview(db: Db, today: date) -> Overview:
    by_month = {_month(today, offset): ZERO for offset in range(-11, 1)}
    lately = (invoices.c.issue_date >= min(by_month)) & (invoices.c.issue_date < _month(today, 1))
    net = sa.func.sum(invoices.c.net)
    daily = sa.select(invoices.c.issue_date, net).where(lately).group_by(invoices.c.issue_date)
    for day, amount in db.execute(daily):
        by_month[day.replace(day=1)] += amount
    return Overview(
        revenue_by_month=by_month,
        largest_customers=_largest_customers(db, lately),
        owed_by_age=_owed_by_age(db, today),
        revenue_this_year=total(v for month, v in by_month.items() if month.year == today.year),
    )


def _largest_customers(db: Db, lately: sa.ColumnElement[bool]) -> list[tuple[str, Decimal]]:
    named, net = invoices.c.contact_id, sa.func.sum(invoices.c.net).label("net")
    sums = sa.select(contacts.current_id(named), net).where(lately).group_by(named).subquery()
    together = sa.func.sum(sums.c.net)
    ranked = sa.select(sums.c.contact_id, together).group_by(sums.c.contact_id)
    largest = db.execute(ranked.order_by(together.desc()).limit(_LARGEST_CUSTOMERS)).all()
    return [(contacts.load(db, id).name, amount) for id, amount in largest]


def _owed_by_age(db: Db, today: date) -> list[Decimal]:
    groups = [ZERO] * (len(AGES) + 1)
    owed = sa.select(balances.c.due_date, sa.func.sum(balances.c.open))
    owed = owed.where(UNSETTLED, balances.c.open > 0).group_by(balances.c.due_date)
    for due_date, amount in db.execute(owed):
        groups[bisect_left(AGES, (today - due_date).days)] += amount
    return groups


def _month(day: date, offset: int) -> date:
    return day + relativedelta(months=offset, day=1)

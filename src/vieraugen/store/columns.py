"""The schema's one `metadata`, and column types that mean the same on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


# Of PostgreSQL's INTEGER. Either database fails on a much larger number instead of finding nothing.
LARGEST_ID = 2**31 - 1


class Cents(sa.TypeDecorator[Decimal]):
    """Money, stored as whole cents so that SQLite adds it up exactly."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else int(Decimal(value * 100).to_integral_value(ROUND_HALF_UP))

    def process_result_value(self, value: float | None, dialect: sa.Dialect) -> Decimal | None:
        if value is None:
            return None
        return Decimal(value).to_integral_value(ROUND_HALF_UP).scaleb(-2)


class Moment(sa.TypeDecorator[datetime]):
    """An aware time, stored as UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def id_column() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def has_id(table: sa.Table, id: int) -> sa.ColumnElement[bool]:
    """For an id that a person named, which may be any number."""
    return table.c.id == id if 0 < id <= LARGEST_ID else sa.false()

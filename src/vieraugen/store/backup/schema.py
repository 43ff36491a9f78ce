"""The tables that a backup holds: whatever the migrations make, so none can be forgotten."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import sqlalchemy as sa

from vieraugen.store.database import Db
from vieraugen.store.leases import leases
from vieraugen.store.migrate import alembic_config, branches

# A lease means something only to the processes of the installation that took it.
_LEFT_OUT = {"alembic_version", leases.name}
# Not the virtual and shadow tables of a full-text index: triggers fill those as rows arrive.
_PLAIN_TABLES = (
    "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
)


class JsonText(sa.types.UserDefinedType[str]):
    """JSON as it is stored. Parsing it would turn `null` into NULL, and respell numbers."""

    cache_ok = True

    def column_expression(self, column: sa.ColumnElement[str]) -> sa.ColumnElement[str]:
        return sa.cast(column, sa.Text)


def current() -> tuple[str, ...]:
    return tuple(names[-1] for names in branches().values() if names)


def upgrade(db: Db, revisions: Iterable[str]) -> None:
    from alembic import command

    for revision in revisions:
        command.upgrade(alembic_config(db), revision)


@cache
def tables_at(revisions: tuple[str, ...]) -> list[sa.Table]:
    """Each after those that it refers to, with column types that suit both databases."""
    found = sa.MetaData()

    @sa.event.listens_for(found, "column_reflect")
    def portable(_inspector: object, _table: object, column: dict[str, Any]) -> None:
        is_json = isinstance(column["type"], sa.JSON)
        column["type"] = JsonText() if is_json else column["type"].as_generic()

    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as db:
        upgrade(db, revisions)
        found.reflect(db, only=sorted(set(db.scalars(sa.text(_PLAIN_TABLES))) - _LEFT_OUT))
    return found.sorted_tables


def count(db: Db, table: sa.Table) -> int:
    return db.scalar(sa.select(sa.func.count()).select_from(table)) or 0

"""Brings a database up to this version's schema.

Each `migrations` folder in the package is one Alembic branch, so a desk's tables stay in the desk.
A file's name is its revision id, and the last name in a folder is that branch's head.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from vieraugen.errors import Refused
from vieraugen.store.database import Db, Store

if TYPE_CHECKING:
    from alembic.config import Config

_PACKAGE = Path(__file__).parent.parent


def branches() -> dict[Path, list[str]]:
    folders = [_PACKAGE / "store" / "migrations", *sorted(_PACKAGE.glob("desks/*/migrations"))]
    return {folder: sorted(file.stem for file in folder.glob("*.py")) for folder in folders}


def applied(store: Store) -> set[str]:
    with store.read() as db:
        if not sa.inspect(db).has_table("alembic_version"):
            return set()
        return set(db.scalars(sa.text("SELECT version_num FROM alembic_version")))


def migrate(store: Store) -> None:
    revisions = [names for names in branches().values() if names]
    heads, found = [names[-1] for names in revisions], applied(store)
    if found == set(heads):
        return  # the usual case, decided without importing Alembic
    if unknown := found.difference(*revisions):
        raise Refused("store.newer", revisions=", ".join(sorted(unknown)))

    from alembic import command

    with store.write() as db:
        for head in heads:
            command.upgrade(alembic_config(db), head)


def alembic_config(db: Db) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", "vieraugen.store:alembic")
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", "\n".join(map(str, branches())).replace("%", "%%"))
    return config


def forbid_changes(table: str) -> None:
    """For migrations: the database itself refuses to change or delete this table's rows."""
    from alembic import op

    message = f"rows of {table} are never changed or deleted"
    if op.get_bind().dialect.name == "sqlite":
        for change in ("UPDATE", "DELETE"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{message}'); END"
            )
        return
    op.execute(
        f"CREATE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{message}'; END $$"
    )
    op.execute(
        f"CREATE TRIGGER {table}_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
        f"FOR EACH STATEMENT EXECUTE FUNCTION {table}_refuse()"
    )

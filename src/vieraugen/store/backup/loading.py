"""Puts a backup's rows into empty tables."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from vieraugen.errors import BadInput
from vieraugen.store.backup import archive, schema
from vieraugen.store.backup.archive import Advance, Archive
from vieraugen.store.database import Db, Store
from vieraugen.store.migrate import migrate


def load(db: Db, backup: Archive, advance: Advance) -> None:
    """Only ever inserts, so the triggers that forbid changes stay in force throughout."""
    tables = schema.tables_at(backup.manifest.revisions)
    with _references_checked_last(db, tables):
        for done, table in enumerate(tables):
            advance(done, len(tables))
            try:
                for batch in backup.batches(table):
                    db.execute(table.insert(), batch)
            except (sa.exc.DataError, sa.exc.IntegrityError) as error:
                cause = str(error.orig).partition("\n")[0]
                raise BadInput("backup.row_refused", table=table.name, cause=cause) from None
    for table in tables:
        found, expected = schema.count(db, table), backup.manifest.tables[table.name].rows
        if found != expected:
            raise BadInput("backup.miscounted", table=table.name, found=found, expected=expected)
        if db.dialect.name == "postgresql":
            _continue_ids(db, table)


@contextmanager
def up_to_date(backup: Archive, scratch: Path, advance: Advance) -> Iterator[Archive]:
    """An older backup is migrated in a database of its own, so the target never sees it fail."""
    if set(backup.manifest.revisions) == set(schema.current()):
        yield backup
        return
    with TemporaryDirectory(dir=scratch) as folder:
        file = Path(folder, "migrated.zip")
        with closing(Store(f"sqlite:///{folder}/older.db")) as store:
            with store.write() as db:
                schema.upgrade(db, backup.manifest.revisions)
                load(db, backup, advance)
            migrate(store)
            with store.read() as db:
                archive.write(db, file, backup.manifest.label, advance)
        yield Archive(file)


def _continue_ids(db: Db, table: sa.Table) -> None:
    """SQLite goes on from the highest id by itself. For a column with no sequence, a no-op."""
    if (column := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
        db.execute(sa.select(sa.func.setval(sequence, sa.func.max(column))))


@contextmanager
def _references_checked_last(db: Db, tables: Sequence[sa.Table]) -> Iterator[None]:
    """A row may refer to a later row of its own table."""
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
        yield
        return
    alterations = [
        f'ALTER TABLE "{table.name}" ALTER CONSTRAINT "{key.name}"'
        for table in tables
        for key in table.foreign_key_constraints
        if key.referred_table is table
    ]
    for alter in alterations:
        db.exec_driver_sql(f"{alter} DEFERRABLE INITIALLY DEFERRED")
    yield
    db.exec_driver_sql("SET CONSTRAINTS ALL IMMEDIATE")
    for alter in alterations:
        db.exec_driver_sql(f"{alter} NOT DEFERRABLE")

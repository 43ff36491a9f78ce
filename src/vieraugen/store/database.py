"""Connections and transactions."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from vieraugen.errors import BadInput, VieraugenError

Db = sa.Connection
_WRITERS_LOCK = 0x5669_6572  # any number that no other program on this database uses
_SQLITE_PATIENCE_SECONDS = 120


class StoreError(VieraugenError):
    """The database is out of reach, locked or full."""


class Store:
    def __init__(self, url: str) -> None:
        try:
            address = sa.make_url(url.replace("postgres://", "postgresql://", 1))
        except sa.exc.ArgumentError:
            raise BadInput("store.bad_url") from None
        if address.get_backend_name() == "postgresql":
            address = address.set(drivername="postgresql+psycopg")
        elif address.get_backend_name() != "sqlite" or not address.database:
            raise BadInput("store.bad_url")
        self.url = address
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.engine = sa.create_engine(
            address,
            pool_pre_ping=not self.is_sqlite,
            max_overflow=-1 if self.is_sqlite else 15,
            hide_parameters=True,
            json_serializer=partial(json.dumps, ensure_ascii=False),
            connect_args={"timeout": _SQLITE_PATIENCE_SECONDS} if self.is_sqlite else {},
        )
        # SQLite's writers poll for each other; within one process they can simply queue.
        self._one_writer = threading.RLock() if self.is_sqlite else nullcontext()
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _tune_sqlite)

    @property
    def file(self) -> Path:
        return Path(str(self.url.database))

    @contextmanager
    def read(self) -> Iterator[Db]:
        """One consistent view, in which the database itself refuses any write."""
        with self._connection() as db:
            if not self.is_sqlite:
                db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield db
                return
            db.exec_driver_sql("PRAGMA query_only = ON")
            try:
                db.exec_driver_sql("BEGIN")
                yield db
            finally:
                db.exec_driver_sql("PRAGMA query_only = OFF")

    @contextmanager
    def write(self, *, alone: bool = True) -> Iterator[Db]:
        """A transaction that runs alone, on PostgreSQL as on SQLite, so it needs no row locks.

        `alone=False` is for writes that depend on nothing that they read.
        """
        with self._one_writer, self._connection() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            elif alone:
                db.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITERS_LOCK)))
            yield db
            db.commit()

    @contextmanager
    def _connection(self) -> Iterator[Db]:
        try:
            with self.engine.connect() as db:
                yield db
        except sa.exc.OperationalError as error:
            cause = str(error.orig).partition("\n")[0]
            raise StoreError("store.failed", database=self.url, cause=cause) from error

    def close(self) -> None:
        self.engine.dispose()


def insert(db: Db, table: sa.Table, **values: Any) -> int:
    """Adds one row, and returns its id."""
    return int(db.execute(table.insert().values(values).returning(table.c.id)).scalar_one())


def _tune_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    # Erased content must not linger in the file's free pages.
    connection.execute("PRAGMA secure_delete = FAST")
    # SQLite's own lower() knows only ASCII, so "MÜLLER" would not be found.
    connection.create_function("lower", 1, _lower, deterministic=True)


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value

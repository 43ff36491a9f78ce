"""Connections and transactions."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from vieraugen.errors import BadInput, VieraugenError
from vieraugen.secrecy import remember

Db = sa.Connection
_WRITERS_LOCK = 0x5669_6572  # any number that no other program on this database uses
_WAIT_FOR_WRITERS = sa.select(sa.func.pg_advisory_xact_lock(_WRITERS_LOCK))
_SQLITE_PATIENCE_SECONDS = 120
# libpq would wait for minutes for a server that has gone without a word.
_POSTGRES_PATIENCE = {"connect_timeout": 10, "keepalives_idle": 20, "keepalives_interval": 5}


class StoreError(VieraugenError):
    """The database is out of reach, locked or full."""


class Store:
    def __init__(self, url: str) -> None:
        try:
            address = sa.make_url(url.replace("postgres://", "postgresql://", 1))
        except (sa.exc.ArgumentError, ValueError):
            raise BadInput("store.bad_url") from None
        if address.get_backend_name() == "postgresql":
            address = _for_postgresql(address)
        elif address.get_backend_name() != "sqlite" or not address.database:
            raise BadInput("store.bad_url")
        self.url = address
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.engine = sa.create_engine(
            address,
            pool_pre_ping=not self.is_sqlite,
            pool_size=5 if self.is_sqlite else 10,
            max_overflow=-1 if self.is_sqlite else 5,
            hide_parameters=True,
            json_serializer=partial(json.dumps, ensure_ascii=False),
            connect_args=(
                {"timeout": _SQLITE_PATIENCE_SECONDS} if self.is_sqlite else _POSTGRES_PATIENCE
            ),
        )
        self.closed = False
        # Within one process writers queue here, where they neither poll nor hold a connection.
        self._one_writer = threading.RLock()
        self._fences: ContextVar[tuple[Callable[[Db], None], ...]] = ContextVar("fences")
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
                db.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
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
        queue = self._one_writer if alone or self.is_sqlite else nullcontext()
        with queue, self._connection() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            elif alone:
                db.execute(_WAIT_FOR_WRITERS)
            for fence in self._fences.get(()):
                fence(db)
            yield db
            db.commit()

    @contextmanager
    def fenced(self, fence: Callable[[Db], None]) -> Iterator[None]:
        """Each write in this block, and in tasks started from it, first has to pass `fence`."""
        before = self._fences.set((*self._fences.get(()), fence))
        try:
            yield
        finally:
            self._fences.reset(before)

    @contextmanager
    def _connection(self) -> Iterator[Db]:
        with self.explaining(), self.engine.connect() as db:
            yield db

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns the faults that are the database's, and may pass, into `StoreError`."""
        try:
            yield
        except sa.exc.OperationalError as error:
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            raise StoreError("store.failed", database=self.url, cause=cause) from error
        except sa.exc.TimeoutError as error:
            raise StoreError("store.overloaded") from error

    def close(self) -> None:
        self.closed = True
        self.engine.dispose()


def _for_postgresql(address: sa.URL) -> sa.URL:
    """Its password ends up in the one place where a printed address hides it."""
    if "@" in f"{address.host}{address.database}":  # the tail of a password with an unescaped @
        raise BadInput("store.bad_url")
    password = address.normalized_query.get("password", [address.password])[-1]
    remember(password)
    address = address.difference_update_query(["password"])
    # Without a user name, even an empty one, a URL leaves its password out.
    user = address.username or ("" if password else None)
    return address.set(drivername="postgresql+psycopg", username=user, password=password)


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

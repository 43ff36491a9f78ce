"""Named leases that end with the process that holds them.

A process proves that it lives by a lock that the system takes back when it dies: a file lock
beside a SQLite database, an advisory lock on PostgreSQL. So there is no heartbeat to wait out, and
a slow process is never taken for a dead one.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa
from filelock import FileLock, Timeout

from vieraugen.store.columns import metadata
from vieraugen.store.database import Db, Store

leases = sa.Table(
    "leases",
    metadata,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("holder", sa.BigInteger, nullable=False),
)


class Leases:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._id = secrets.randbits(62)
        self._guard = threading.Lock()
        self._proof: FileLock | Db | None = None

    def me(self) -> int:
        """This process's id, which `alive` confirms from now on."""
        with self._guard:
            if isinstance(self._proof, sa.Connection):
                try:
                    self._proof.execute(sa.select(1))
                except sa.exc.DBAPIError:  # the database was restarted, and the lock went with it
                    self._proof = None
            if self._proof is None:
                self._proof = self._prove()
        return self._id

    def alive(self, holder: int) -> bool:
        if holder == self._id:
            return True
        if not self._store.is_sqlite:
            with self._store.read() as db:
                return not db.scalar(sa.select(sa.func.pg_try_advisory_xact_lock_shared(holder)))
        try:
            with self._file(holder).acquire(timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def take(self, name: str) -> bool:
        me = self.me()
        with self._store.read() as db:
            holder = db.scalar(sa.select(leases.c.holder).where(leases.c.name == name))
        if holder is not None and self.alive(holder):
            return False
        try:
            with self._store.write(alone=False) as db:
                db.execute(leases.delete().where(leases.c.name == name, leases.c.holder == holder))
                db.execute(leases.insert().values(name=name, holder=me))
        except sa.exc.IntegrityError:
            return False
        return True

    def release(self, name: str) -> None:
        with self._store.write(alone=False) as db:
            db.execute(leases.delete().where(leases.c.name == name, leases.c.holder == self._id))

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        """Waits until no living process, this one included, holds the lease."""
        while not self.take(name):
            time.sleep(0.05)
        try:
            yield
        finally:
            self.release(name)

    def close(self) -> None:
        with self._guard:
            if isinstance(self._proof, sa.Connection):
                self._proof.invalidate()
                self._proof.close()
            elif self._proof:
                self._proof.release()
                with suppress(OSError):
                    self._store.file.with_name("processes").joinpath(str(self._id)).unlink()
            self._proof = None

    def _prove(self) -> FileLock | Db:
        if self._store.is_sqlite:
            lock = self._file(self._id)
            lock.acquire()
            return lock
        db = self._store.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        # So that the server notices within a minute when this whole machine has gone.
        db.exec_driver_sql(
            "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; "
            "SET tcp_keepalives_count = 4"
        )
        db.execute(sa.select(sa.func.pg_advisory_lock(self._id)))
        return db

    def _file(self, holder: int) -> FileLock:
        return FileLock(self._store.file.with_name("processes") / str(holder), thread_local=False)

"""Which processes are alive.

A process proves that it lives by a lock that the system takes back when it dies: a file lock
beside a SQLite database, an advisory lock on PostgreSQL. So there is no heartbeat to wait out, and
a slow process is never taken for a dead one.
"""

import threading
import time
from contextlib import suppress

import sqlalchemy as sa
from filelock import FileLock, Timeout

from vieraugen.store.database import Db, Store

# A restart of PostgreSQL drops everybody's lock. This long, the others get to take theirs again.
_GRACE_SECONDS = 5.0


class FilePresence:
    def __init__(self, store: Store, process: int) -> None:
        self._folder = store.file.with_name("processes")
        self._process, self._proof = process, self._lock_of(process)
        self._guard = threading.Lock()

    def prove(self) -> None:
        with self._guard:
            if not self._proof.is_locked:
                self._proof.acquire()

    def renew(self) -> None:
        """Nothing but the process's end takes a file lock away."""

    def alive(self, process: int) -> bool:
        try:
            with self._lock_of(process).acquire(timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def close(self) -> None:
        with self._guard, suppress(OSError):
            self._proof.release()
            (self._folder / str(self._process)).unlink()

    def _lock_of(self, process: int) -> FileLock:
        return FileLock(self._folder / str(process), thread_local=False)


class AdvisoryPresence:
    """Has one connection of its own, so that asking needs none from the pool."""

    def __init__(self, store: Store, process: int) -> None:
        self._store, self._process = store, process
        self._guard = threading.Lock()
        self._db: Db | None = None
        self._lost = self._closed = False
        self._doubtful_until = 0.0

    def prove(self) -> None:
        if self._db is None:
            self.renew()

    def renew(self) -> None:
        self._ask(sa.select(sa.true()))

    def alive(self, process: int) -> bool:
        free = self._ask(sa.select(sa.func.pg_try_advisory_xact_lock_shared(process)))
        return not free or time.monotonic() < self._doubtful_until

    def close(self) -> None:
        with self._guard:
            self._closed = True
            if self._db:
                # Closing alone frees the lock too, but only a moment after it has returned.
                with suppress(sa.exc.DBAPIError):
                    self._db.execute(sa.select(sa.func.pg_advisory_unlock_all()))
                self._disconnect()

    def _ask(self, question: sa.Select[bool]) -> bool:
        with self._guard, self._store.explaining():
            if self._closed:
                return False
            if self._db:
                try:
                    return bool(self._db.scalar(question))
                except sa.exc.DBAPIError:
                    self._lost = True
                    self._disconnect()
            db = self._connect()
            answer, self._db = db.scalar(question), db
            if self._lost:
                self._lost, self._doubtful_until = False, time.monotonic() + _GRACE_SECONDS
            return bool(answer)

    def _connect(self) -> Db:
        db = self._store.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        # So that the server notices within a minute when this whole machine has gone.
        db.exec_driver_sql(
            "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; "
            "SET tcp_keepalives_count = 4"
        )
        db.execute(sa.select(sa.func.pg_advisory_lock(self._process)))
        return db

    def _disconnect(self) -> None:
        assert self._db
        self._db.invalidate()
        self._db.close()
        self._db = None

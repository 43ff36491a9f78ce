"""Named leases that end with the process that holds them.

A process that is cut off from PostgreSQL counts as dead, though it may still be at work. If its
lease has gone to another by the time it is back, each write that it tries under it is refused.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from vieraugen.store.columns import metadata
from vieraugen.store.database import Db, Store, StoreError
from vieraugen.store.presence import AdvisoryPresence, FilePresence

_UPKEEP_SECONDS = 1.0

leases = sa.Table(
    "leases",
    metadata,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("holder", sa.BigInteger, nullable=False),
)
_HOLDER = sa.select(leases.c.holder).where(leases.c.name == sa.bindparam("name"))
_GIVE_UP = leases.delete().where(
    leases.c.name == sa.bindparam("lease"), leases.c.holder == sa.bindparam("process")
)


class LeaseLost(StoreError):
    """Another process has taken over the work."""


class Leases:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._id = secrets.randbits(62)
        self._presence = (FilePresence if store.is_sqlite else AdvisoryPresence)(store, self._id)
        self._guard, self._closed = threading.Lock(), threading.Event()
        self._upkeep: threading.Thread | None = None
        # In use by one of our threads; and those that the database may still think ours.
        self._held: set[str] = set()
        self._stale: set[str] = set()

    def me(self) -> int:
        """This process's id, which `alive` confirms from now on."""
        self._presence.prove()
        with self._guard:
            if self._upkeep is None:
                self._upkeep = threading.Thread(target=self._keep_up, daemon=True)
                self._upkeep.start()
        return self._id

    def alive(self, process: int) -> bool:
        return process == self._id or self._presence.alive(process)

    def take(self, name: str) -> bool:
        self.me()
        if not self._reserve(name):
            return False
        taken = False
        try:
            taken = self._claim(name)
        except StoreError:
            self._stale.add(name)  # the commit may have arrived, and only its answer got lost
            raise
        finally:
            if not taken:
                self._held.discard(name)
        return taken

    def release(self, name: str) -> None:
        """Never fails: what the database cannot be told now, it is told later."""
        try:
            with self._store.write(alone=False) as db:
                db.execute(_GIVE_UP, {"lease": name, "process": self._id})
            self._stale.discard(name)
        except StoreError:
            self._stale.add(name)
        finally:
            self._held.discard(name)

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        """Waits until no living process, this one included, holds the lease."""
        while not self.take(name):
            time.sleep(0.05)
        with self.keep(name):
            yield

    @contextmanager
    def keep(self, name: str) -> Iterator[None]:
        """Does work under a lease that has been taken, and then releases it."""
        working = True

        def still_ours(db: Db) -> None:
            if working and db.scalar(_HOLDER, {"name": name}) != self._id:
                raise LeaseLost("store.lease_lost")

        try:
            with self._store.fenced(still_ours):
                yield
        finally:
            working = False
            self.release(name)

    def close(self) -> None:
        self._closed.set()
        self._presence.close()

    def _reserve(self, name: str) -> bool:
        with self._guard:
            free = name not in self._held
            self._held.add(name)
        return free

    def _claim(self, name: str) -> bool:
        with self._store.read() as db:
            holder = db.scalar(_HOLDER, {"name": name})
        if holder == self._id:
            return True
        if holder is not None and self.alive(holder):
            return False
        try:
            # Taking over waits for any write that the old holder has under way.
            with self._store.write(alone=holder is not None) as db:
                if holder is not None:
                    db.execute(_GIVE_UP, {"lease": name, "process": holder})
                db.execute(leases.insert(), {"name": name, "holder": self._id})
        except sa.exc.IntegrityError:
            return False
        return True

    def _keep_up(self) -> None:
        while not self._closed.wait(_UPKEEP_SECONDS):
            with suppress(StoreError):
                self._presence.renew()
            for name in filter(self._reserve, self._stale.copy()):
                self.release(name)

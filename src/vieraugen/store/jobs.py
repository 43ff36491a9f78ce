"""Durable jobs on DBOS, in the same database and the same transaction as what caused them.

A job is a name and one string. It runs at least once, and never in two places at a time, so its
handler must find out from the database what is left to do.
"""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vieraugen.store.database import Db, Store, StoreError
from vieraugen.store.leases import LeaseLost, Leases

if TYPE_CHECKING:
    from dbos import DBOSClient

log = logging.getLogger(__name__)
# With no handler, DBOS adds one that bypasses the program's and keeps the first stderr for good.
logging.getLogger("dbos").addHandler(logging.NullHandler())
_QUEUE = _WORKFLOW = "vieraugen"
# Pinned: by default DBOS derives it from the code, and an upgrade would strand pending jobs.
_VERSION = "1"
JOBS_AT_ONCE = 8
_TAKEOVER_SECONDS = 2.0


@dataclass(frozen=True)
class Job:
    id: str
    name: str
    argument: str


class Jobs:
    def __init__(self, store: Store, leases: Leases, handle: Callable[[str, str], None]) -> None:
        self._store, self._leases, self._handle = store, leases, handle
        self._guard = threading.Lock()
        self._client: DBOSClient | None = None

    def prepare(self) -> "DBOSClient":
        """Call this before the transaction that enqueues: it may have tables to create."""
        from dbos import DBOS, DBOSClient

        with self._guard:
            if self._client is None:
                logging.getLogger("dbos").setLevel(logging.ERROR)
                with self._leases.hold("job tables"), self._store.explaining():
                    DBOS.migrate(self._url)
                self._client = DBOSClient(
                    system_database_url=self._url,
                    system_database_pool_size=2,
                    lazy=True,
                    retry_connection_errors=False,
                )
            return self._client

    def enqueue(self, db: Db, name: str, argument: str) -> Job:
        assert self._client, "call Jobs.prepare() before the transaction"
        job = Job(uuid.uuid4().hex, name, argument)
        self._client.enqueue_in_transaction(
            db,
            {
                "workflow_name": _WORKFLOW,
                "queue_name": _QUEUE,
                "workflow_id": job.id,
                "app_version": _VERSION,
            },
            name,
            argument,
        )
        return job

    def unfinished(self, db: Db) -> list[tuple[str, str]]:
        """The name and argument of each job that is queued or running, as `db` sees it."""
        assert self._client, "call Jobs.prepare() before the transaction"
        # DBOS's client cannot look into our snapshot, but a job's input never changes.
        ids = self._unfinished_ids(db)
        batches = (ids[start : start + 500] for start in range(0, len(ids), 500))
        found = (job for part in batches for job in self._client.list_workflows(workflow_ids=part))
        return [(job.input["args"][0], job.input["args"][1]) for job in found if job.input]

    def backlog(self, db: Db) -> int:
        return len(self._unfinished_ids(db))

    def _unfinished_ids(self, db: Db) -> list[str]:
        table = "workflow_status" if self._store.is_sqlite else "dbos.workflow_status"
        query = f"SELECT workflow_uuid FROM {table} WHERE status IN ('ENQUEUED', 'PENDING')"
        return list(db.exec_driver_sql(query).scalars())

    def run(self, name: str, argument: str) -> None:
        """Does the work here and now, or waits for whoever is doing it."""
        while True:
            with suppress(LeaseLost), self._leases.hold(f"job {name} {argument}"):
                return self._handle(name, argument)

    def finish(self, job: Job) -> None:
        """Runs a job without waiting for a worker. It stays queued until done, in case we die."""
        self.run(job.name, job.argument)
        # Should this fail, a worker runs the job once more and finds nothing left to do.
        with suppress(StoreError), self._store.explaining():
            client = self.prepare()
            if client.list_workflows(workflow_ids=[job.id], status="ENQUEUED", load_input=False):
                client.cancel_workflow(job.id)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Makes this process a worker. DBOS allows one per process."""
        from dbos import DBOS

        self.prepare()
        DBOS(
            config={
                "name": "vieraugen",
                "system_database_url": self._url,
                "application_version": _VERSION,
                # With the default id, a second process would run this one's live jobs again.
                "executor_id": str(self._leases.me()),
                "log_level": "WARNING",
                "sys_db_pool_size": 4,
                "enable_otlp": False,
            }
        )
        stop = threading.Event()

        @DBOS.workflow(name=_WORKFLOW)
        def work(name: str, argument: str) -> None:
            while True:
                try:
                    return self.run(name, argument)
                except StoreError as error:
                    log.warning("%s", error)
                    if stop.wait(_TAKEOVER_SECONDS):
                        raise SystemExit from None  # not an Exception, so the job stays pending

        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=JOBS_AT_ONCE, polling_interval_sec=0.25)
        watcher = threading.Thread(target=self._take_over, args=[stop], daemon=True)
        watcher.start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=5)

    def _take_over(self, stop: threading.Event) -> None:
        """DBOS resumes only its own executor's jobs, so those of dead workers are fetched here."""
        from dbos import DBOS

        while True:
            try:
                pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
                executors = {job.executor_id for job in pending if job.executor_id}
                if dead := [e for e in executors if not self._leases.alive(int(e))]:
                    DBOS.recover_workflows(dead)
            except Exception as error:
                log.warning("cannot look for abandoned jobs: %s", error)
            if stop.wait(_TAKEOVER_SECONDS):
                return

    def close(self) -> None:
        if self._client:
            self._client.destroy()
            self._client = None

    @property
    def _url(self) -> str:
        if self._store.is_sqlite:
            return f"sqlite:///{self._store.file}"
        return self._store.url.render_as_string(hide_password=False)

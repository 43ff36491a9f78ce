"""Prometheus metrics. All come from the database, so every process gives the same."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, get_args

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from vieraugen.core import audit, cards, runs, usage
from vieraugen.core.context import Context
from vieraugen.core.worker import live_workers
from vieraugen.services.backup.history import last_taken
from vieraugen.services.mail import fetching
from vieraugen.store.database import Db
from vieraugen.surfaces.operations.prices import dollars

MEDIA_TYPE = CONTENT_TYPE_PLAIN_0_0_4
# Sums over all time would cost more with every run, and fall when a person's data is erased.
_WINDOW = timedelta(hours=24)


def exposition(ctx: Context) -> bytes:
    return generate_latest(_Office(ctx))


class _Office(Collector):
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def collect(self) -> Iterator[Metric]:
        ctx = self._ctx
        yield _single("workers", "Workers that are alive.", live_workers(ctx))
        ready = ctx.models.for_agent().readiness().state == "ready"
        yield _single("model_ready", "1 unless the model is off, loading or has failed.", ready)
        ctx.jobs.prepare()
        with ctx.store.read() as db:
            yield _single("jobs", "Jobs that are queued or running.", ctx.jobs.backlog(db))
            yield from _records(db)
            yield from _assistant(db, ctx.now() - _WINDOW)


def _records(db: Db) -> Iterator[Metric]:
    proposals = cards.proposals.c
    counts = _by_status(db, proposals.status, get_args(cards.Status))
    yield _labelled("proposals", "Proposals.", ["status"], counts)
    oldest = sa.select(sa.func.min(proposals.decided_at)).where(proposals.status == "approved")
    yield _moment("oldest_undelivered", "The oldest approval not carried out.", db.scalar(oldest))
    yield _moment("last_backup", "When the last backup was taken.", last_taken(db))
    entries = db.scalar(sa.select(sa.func.max(audit.entries.c.seq)))
    yield _single("audit_entries", "Entries in the audit log.", entries or 0)
    failing = sum(state.error is not None for state in fetching.states(db))
    yield _single("mailboxes_failing", "Mailboxes whose last fetch failed.", failing)


def _assistant(db: Db, start: datetime) -> Iterator[Metric]:
    recent = runs.runs.c.started_at >= start
    counts = _by_status(db, runs.runs.c.status, get_args(runs.RunStatus), recent)
    yield _labelled("runs_24h", "Requests to the assistant in 24 hours.", ["status"], counts)
    spending = {(spent.agent, spent.model): spent for spent in usage.since(db, start)}
    figures: dict[str, Mapping[Any, Any]] = {
        "calls": {who: spent.calls for who, spent in spending.items()},
        "seconds": {who: spent.ms / 1000 for who, spent in spending.items()},
        "prompt_tokens": {who: spent.prompt_tokens for who, spent in spending.items()},
        "written_tokens": {who: spent.written_tokens for who, spent in spending.items()},
        "dollars": {who: dollars(spent) for who, spent in spending.items()},
    }
    for name, values in figures.items():
        description = f"Model {name.replace('_', ' ')} in 24 hours."
        yield _labelled(f"model_{name}_24h", description, ["agent", "model"], values)


def _by_status(
    db: Db, status: sa.Column[str], known: Sequence[str], *wanted: sa.ColumnElement[bool]
) -> dict[tuple[str], int]:
    rows = db.execute(sa.select(status, sa.func.count()).where(*wanted).group_by(status))
    return {(name,): 0 for name in known} | {(name,): count for name, count in rows}


def _single(name: str, description: str, value: float) -> Metric:
    return GaugeMetricFamily(f"vieraugen_{name}", description, value)


def _moment(name: str, description: str, when: datetime | None) -> Metric:
    seconds = when.timestamp() if when else 0
    return _single(f"{name}_timestamp_seconds", f"{description} 0 if there is none.", seconds)


def _labelled(name: str, description: str, labels: list[str], values: Mapping[Any, Any]) -> Metric:
    family = GaugeMetricFamily(f"vieraugen_{name}", description, labels=labels)
    for key, value in values.items():
        if value is not None:
            family.add_metric(key, float(value))
    return family

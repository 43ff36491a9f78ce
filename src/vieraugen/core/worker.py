"""What `serve` and `worker` do in the background: queued jobs, and the desks' periodic work."""

import itertools
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vieraugen.core.context import Context
from vieraugen.store.leases import leases

log = logging.getLogger(__name__)
_PERIOD_SECONDS = 60


@contextmanager
def working(ctx: Context) -> Iterator[None]:
    stop = threading.Event()

    def keep_going() -> None:
        while not stop.is_set():
            run_periodic(ctx)
            stop.wait(_PERIOD_SECONDS)

    with _seated(ctx), ctx.jobs.working():
        threading.Thread(target=keep_going, daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def live_workers(ctx: Context) -> int:
    with ctx.store.read() as db:
        seats = db.execute(leases.select().where(leases.c.name.startswith("worker "))).all()
    return sum(ctx.leases.alive(seat.holder) for seat in seats)


@contextmanager
def _seated(ctx: Context) -> Iterator[None]:
    """Shows others that this worker lives. The seat of a dead one goes to the next."""
    seat = next(filter(ctx.leases.take, (f"worker {number}" for number in itertools.count(1))))
    try:
        yield
    finally:
        ctx.leases.release(seat)


def run_periodic(ctx: Context) -> None:
    for task in (task for desk in ctx.registry.desks for task in desk.periodic):
        name = f"periodic {task.__module__}.{task.__name__}"
        try:
            if ctx.leases.take(name):
                with ctx.leases.keep(name):
                    task(ctx)
        except Exception as error:
            log.warning("%s failed: %s", name, error)

"""What `serve` and `worker` do in the background: queued jobs, and the desks' periodic work."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vieraugen.core.context import Context

log = logging.getLogger(__name__)
_PERIOD_SECONDS = 60


@contextmanager
def working(ctx: Context) -> Iterator[None]:
    stop = threading.Event()

    def keep_going() -> None:
        while not stop.is_set():
            run_periodic(ctx)
            stop.wait(_PERIOD_SECONDS)

    with ctx.jobs.working():
        threading.Thread(target=keep_going, daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def run_periodic(ctx: Context) -> None:
    for task in (task for desk in ctx.registry.desks for task in desk.periodic):
        name = f"periodic {task.__module__}.{task.__name__}"
        try:
            if ctx.leases.take(name):
                with ctx.leases.keep(name):
                    task(ctx)
        except Exception as error:
            log.warning("%s failed: %s", name, error)

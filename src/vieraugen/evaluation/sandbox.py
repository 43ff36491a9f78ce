"""Throw-away homes with the demo data, on a fixed day. Nothing is approved and no worker runs."""

import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from vieraugen import desks
from vieraugen.core import runs
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.core.model_choice import Models
from vieraugen.core.runs import Event, Run, ToolUse
from vieraugen.evaluation.cases import Case
from vieraugen.opening import Clock, fill_with_demo, open_context
from vieraugen.services.search import meaning
from vieraugen.settings import Settings
from vieraugen.surfaces import python

# A Wednesday, in local time. The demo's dates count back from it, and the cases' labels follow.
START = datetime(2026, 11, 18, 10).astimezone()
_CONVERSATION = "check"


@dataclass(frozen=True)
class Attempt:
    """One case, asked once: a run for each message, and the proposals as they stand at the end."""

    runs: tuple[Run, ...]
    proposals: tuple[Proposal, ...]

    @property
    def last(self) -> Run:
        return self.runs[-1]


class Sandbox:
    """Fills one home in `folder`, and gives each attempt a copy of it."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        apart = {"database_url": None, "token": None, "model": "none", "language": "de"}
        self._settings = settings.model_copy(update={**apart, "agents": {}})
        self._template = folder / "template"
        with self._open(self._template, lambda: START) as ctx:
            fill_with_demo(ctx)
            ctx.jobs.prepare()
            if meaning.is_on(ctx):
                meaning.embed_job(ctx, "")

    @contextmanager
    def fresh(self) -> Iterator[Context]:
        with TemporaryDirectory(dir=self._template.parent) as home:
            shutil.copytree(self._template, home, dirs_exist_ok=True)
            opened = time.monotonic()
            # The clock ticks, since a run times itself by it.
            with self._open(
                Path(home), lambda: START + timedelta(seconds=time.monotonic() - opened)
            ) as ctx:
                yield ctx

    def attempt(self, case: Case, models: Models) -> Attempt:
        with self.fresh() as ctx:
            ctx = replace(ctx, models=models, language=case.language)
            asked = tuple(_ask(ctx, message) for message in case.messages)
            ids = dict.fromkeys(id_ for run in asked for id_ in run.report.proposals)
            return Attempt(asked, tuple(map(python.Proposals(ctx).get, ids)))

    def _open(self, home: Path, clock: Clock) -> AbstractContextManager[Context]:
        return open_context(self._settings.model_copy(update={"home": home}), clock=clock)


def _ask(ctx: Context, message: str) -> Run:
    """Work that a desk's `long_work.py` reports as under way is stopped, and counts as done."""
    watchers = desks.parts("long_work", ctx.settings.disabled_desks).values()
    started: list[ToolUse] = []

    def stop_long_work(_: list[Event]) -> None:
        if started:
            return
        with ctx.store.read() as db:
            started.extend(use for watcher in watchers for use in watcher.under_way(db))
        if started:
            runs.request_stop(ctx, _latest(ctx).id)

    python.ask(ctx, message, _CONVERSATION, stop_long_work)
    run = _latest(ctx)
    if run.status != "stopped":
        return run
    report = replace(run.report, tools=(*run.report.tools, *started))
    return run.model_copy(update={"status": "done", "report": report})


def _latest(ctx: Context) -> Run:
    with ctx.store.read() as db:
        return runs.in_conversation(ctx, db, _CONVERSATION, 1)[0]

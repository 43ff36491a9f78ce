"""Wires settings, store, models and desks into a context, and sets up a new home."""

import getpass
import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from vieraugen import desks
from vieraugen.core import actors, audit
from vieraugen.core.context import Context
from vieraugen.core.desk import Desk, Registry
from vieraugen.core.model_choice import ModelChoice, Models
from vieraugen.core.preferences import HomeMarks
from vieraugen.core.roles import EVERY_ROLE
from vieraugen.core.team.policy_removal import RemovePolicy
from vieraugen.errors import Refused
from vieraugen.models import Model
from vieraugen.models.loop import block_on
from vieraugen.settings import Settings
from vieraugen.store.database import Store
from vieraugen.store.jobs import Jobs
from vieraugen.store.leases import Leases
from vieraugen.store.migrate import migrate
from vieraugen.texts import Language

Clock = Callable[[], datetime]


def local_time() -> datetime:
    return datetime.now().astimezone()


def default_language(settings: Settings) -> Language:
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
    return settings.language or ("de" if locale.startswith("de") else "en")


@contextmanager
def open_context(
    settings: Settings,
    model: Model | None = None,
    clock: Clock = local_time,
    extra_desks: tuple[Desk, ...] = (),
) -> Iterator[Context]:
    """An empty home is set up on first use, as `init` would."""
    with ExitStack() as stack:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        store = Store(settings.url)
        stack.callback(store.close)
        if store.is_sqlite:
            store.file.parent.mkdir(parents=True, exist_ok=True)
            if not store.file.exists():
                store.file.touch(mode=0o600)
        migrate(store)
        leases = Leases(store)
        stack.callback(leases.close)
        registry = Registry(lambda: [*_shipped_desks(settings), *extra_desks])
        jobs = Jobs(store, leases, lambda name, argument: registry.jobs[name](ctx, argument))
        stack.callback(jobs.close)
        models = Models(settings, store, model)
        stack.callback(lambda: block_on(models.close()))
        actor, language = _actor(settings, store, clock), default_language(settings)
        ctx = Context(settings, store, leases, jobs, models, registry, clock, actor, language)
        yield ctx


def _shipped_desks(settings: Settings) -> list[Desk]:
    from vieraugen.core import approval, idempotency, recording, steps

    core = Desk(
        "core",
        actions=[RemovePolicy()],
        preferences=[ModelChoice],
        jobs={approval.EFFECT: approval.run_effect},
        service=True,
        periodic=[recording.close_abandoned, idempotency.forget_old],
        steps=[steps.MODEL],
    )
    services = sorted(Path(__file__).with_name("services").glob("*/desk.py"))
    modules = [
        *desks.parts("desk", settings.disabled_desks).values(),
        *(importlib.import_module(f"vieraugen.services.{f.parent.name}.desk") for f in services),
    ]
    return [*(module.desk for module in modules), core]


def _actor(settings: Settings, store: Store, clock: Clock) -> actors.Actor:
    with store.read() as db:
        if settings.token:
            named = actors.token_holder(db, settings.token.get_secret_value(), "api", clock())
            if named is None:
                raise Refused("home.bad_token")
            return named
        owner = actors.owner(db)
    if owner is None:
        with store.write() as db:
            return actors.owner(db) or actors.add_user(db, getpass.getuser(), EVERY_ROLE)
    if not os.access(settings.home, os.W_OK):
        raise Refused("home.not_yours", home=settings.home)
    return owner


def fill_with_demo(ctx: Context) -> None:
    """Refuses a home that holds data. One that is a demo already is left as it is."""
    with ctx.store.read() as db:
        marks = HomeMarks.load(db)
        if marks.demo and not marks.filling:
            return
        if marks.demo:
            raise Refused("home.half_demo", home=ctx.settings.home)
        if db.execute(audit.entries.select().limit(1)).first():
            raise Refused("home.not_empty", home=ctx.settings.home)
    HomeMarks(demo=True, filling=True).save(ctx)
    for desk in ctx.registry.desks:
        if desk.demo:
            desk.demo(ctx.within(desk.area))
    HomeMarks(demo=True).save(ctx)

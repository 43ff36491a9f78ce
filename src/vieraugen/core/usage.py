"""Time and tokens spent on models: in runs, whose journals hold them, and outside of any run."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.runs import events, runs
from vieraugen.models import Model, Prompt, Reply
from vieraugen.models.model import OnText, Readiness
from vieraugen.store.columns import Moment, id_column, metadata
from vieraugen.store.database import Db

_FIGURES = ("calls", "ms", "prompt_tokens", "cached_tokens", "written_tokens")

background_calls = sa.Table(
    "background_calls",
    metadata,
    id_column(),
    sa.Column("at", Moment, nullable=False, index=True),
    sa.Column("agent", sa.String, nullable=False),
    sa.Column("model", sa.String, nullable=False),
    *(sa.Column(name, sa.Integer, nullable=False) for name in _FIGURES),
)


@dataclass(frozen=True)
class Spent:
    """By one agent on one model. `prompt_tokens` includes the `cached_tokens`."""

    agent: str
    model: str
    calls: int
    ms: int
    prompt_tokens: int
    cached_tokens: int
    written_tokens: int


class Metered(Model):
    """An agent's model for work that is no part of a run. Each answered call is recorded."""

    def __init__(self, ctx: Context, agent: str, model: Model | None = None) -> None:
        self._ctx, self._agent = ctx, agent
        self._model = model or ctx.models.for_agent(agent)
        self.name = self._model.name

    async def complete(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        started = self._ctx.now()
        reply = await self._model.complete(prompt, on_text)
        ms = int((self._ctx.now() - started).total_seconds() * 1000)
        spent = Spent(self._agent, self.name, ms=ms, **vars(reply.usage))
        await asyncio.to_thread(self._record, started, spent)
        return reply

    _call = complete  # the wrapped model does the retrying

    def readiness(self) -> Readiness:
        return self._model.readiness()

    def _record(self, at: datetime, spent: Spent) -> None:
        with self._ctx.store.write(alone=False) as db:
            db.execute(background_calls.insert().values(at=at, **vars(spent)))


def since(db: Db, start: datetime) -> list[Spent]:
    """Sorted by agent and model."""
    data = events.c.data
    in_runs = sa.select(
        *(data[name].as_string().label(name) for name in ("agent", "model")),
        *(data[name].as_integer().label(name) for name in _FIGURES),
    ).where(
        events.c.run_id.in_(sa.select(runs.c.id).where(runs.c.started_at >= start)),
        events.c.kind == "model",
    )
    outside = sa.select(*background_calls.c["agent", "model", *_FIGURES])
    calls = sa.union_all(in_runs, outside.where(background_calls.c.at >= start)).subquery()
    who = calls.c["agent", "model"]
    sums = sa.select(*who, *(sa.func.sum(calls.c[name]) for name in _FIGURES))
    return [Spent(*row) for row in db.execute(sums.group_by(*who).order_by(*who))]


def has_answered(db: Db, model: str) -> bool:
    """Outside of a run at any time, or in one of the latest runs."""
    latest = sa.select(runs.c.id).order_by(runs.c.id.desc()).limit(50)
    in_runs = sa.exists().where(
        events.c.run_id.in_(latest),
        events.c.kind == "model",
        events.c.data["model"].as_string() == model,
        events.c.data["written_tokens"].as_integer() > 0,
    )
    return bool(
        db.scalar(sa.select(in_runs | sa.exists().where(background_calls.c.model == model)))
    )

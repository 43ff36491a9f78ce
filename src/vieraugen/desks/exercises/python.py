"""`office.exercises`"""

from collections.abc import Sequence
from typing import Any

from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.estate import Asset
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.records import Exercise, Order


class Exercises:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def new(self, assets: Sequence[Asset] | None = None, **order: Any) -> Exercise:
        """Keywords are the fields of `Order`. If the model fails, the result's `state` says so."""
        asked = parse(Order, {"language": self._ctx.language, **order})
        exercise_id, job = jobs.start(self._ctx, asked, assets)
        self._ctx.jobs.finish(job)
        return self.get(exercise_id)

    def resume(self, exercise_id: int) -> Exercise:
        self._ctx.jobs.finish(jobs.resume(self._ctx, exercise_id))
        return self.get(exercise_id)

    def get(self, exercise_id: int) -> Exercise:
        with self._ctx.store.read() as db:
            return records.load(db, exercise_id)

    def list(self) -> list[Exercise]:
        with self._ctx.store.read() as db:
            return [exercise for _, exercise in records.listing(db)]

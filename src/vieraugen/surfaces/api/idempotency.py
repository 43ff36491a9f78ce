"""Idempotency keys: a repeated request gets the first one's answer, and does nothing again."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from vieraugen.core.context import Context
from vieraugen.core.idempotency import idempotency_keys, is_old
from vieraugen.errors import VieraugenError
from vieraugen.services.tables import Upload
from vieraugen.store.database import Db, StoreError
from vieraugen.surfaces.api.problems import Unacceptable
from vieraugen.texts import say

KEY = r"^[!-~]{1,255}$"
_PATIENCE_SECONDS = 30
_LOOK_EVERY_SECONDS = 0.05


class Claim:
    """One request's hold on its key. Whoever inserts the row does the work; the others wait."""

    def __init__(self, ctx: Context, key: str, endpoint: str, values: Mapping[str, Any]) -> None:
        if not re.fullmatch(KEY, key):
            raise Unacceptable(400, say("api.bad_key"))
        assert ctx.actor.proof
        self._ctx, self._digest = ctx, _digest([ctx.actor.proof.digest, key])
        self._request = _digest([endpoint, _comparable(values)])
        self._mine = idempotency_keys.c.digest == self._digest

    async def answer(self, respond: Callable[[], Awaitable[Response]]) -> Response:
        for _ in range(int(_PATIENCE_SECONDS / _LOOK_EVERY_SECONDS)):
            earlier = await run_in_threadpool(self._take)
            if earlier is None:
                return await self._first(respond)
            if repeated := await run_in_threadpool(self._repeated, earlier):
                return repeated
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
        raise Unacceptable(409, say("api.key_in_progress"), "in_progress")

    async def _first(self, respond: Callable[[], Awaitable[Response]]) -> Response:
        ending: sa.Executable = idempotency_keys.update().where(self._mine).values(process=None)
        try:
            response = await respond()
            ended = {"process": None, "status": response.status_code, "answer": response.body}
            ending = idempotency_keys.update().where(self._mine).values(ended)
            return response
        except VieraugenError as error:
            # A refusal has changed nothing, so the key is free again. After a failure, who knows.
            if not isinstance(error, StoreError):
                ending = idempotency_keys.delete().where(self._mine)
            raise
        finally:
            await run_in_threadpool(self._end, ending)

    def _take(self) -> sa.Row[Any] | None:
        """The key's row, or `None` if it was free and is now ours."""
        ctx = self._ctx
        with ctx.store.read() as db:
            if earlier := self._row(db):
                return earlier
        process = ctx.leases.me()
        with ctx.store.write() as db:
            if earlier := self._row(db):
                return earlier
            db.execute(idempotency_keys.delete().where(self._mine))  # one that is too old
            row = {"digest": self._digest, "request": self._request, "process": process}
            db.execute(idempotency_keys.insert().values(**row, created_at=ctx.now()))
        return None

    def _repeated(self, earlier: sa.Row[Any]) -> Response | None:
        """The first request's answer, or `None` while that may still come."""
        if earlier.request != self._request:
            raise Unacceptable(422, say("api.key_reused"), "key_reused")
        if earlier.status:
            headers = {"Idempotent-Replayed": "true"}
            return Response(earlier.answer, earlier.status, headers, "application/json")
        if earlier.process is None:
            raise Unacceptable(409, say("api.key_broken_off"), "outcome_unknown")
        if not self._ctx.leases.alive(earlier.process):
            theirs = self._mine & (idempotency_keys.c.process == earlier.process)
            self._end(idempotency_keys.update().where(theirs).values(process=None))
        return None

    def _row(self, db: Db) -> sa.Row[Any] | None:
        return db.execute(idempotency_keys.select().where(self._mine, ~is_old(self._ctx))).first()

    def _end(self, statement: sa.Executable) -> None:
        # The caller still gets the answer. A repeat finds the key held, and does nothing.
        with suppress(StoreError), self._ctx.store.write(alone=False) as db:
            db.execute(statement)


def _comparable(value: object) -> object:
    """The order of keys, white space and a form's boundary make no other request."""
    match value:
        case Upload():
            return [value.name, hashlib.sha256(value.content).hexdigest()]
        case Mapping():
            return {key: _comparable(value[key]) for key in sorted(value)}
        case list():
            return [_comparable(inner) for inner in value]
        case _:
            return value


def _digest(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()

"""An endpoint: a typed function that programs call. Its route, schema and MCP tool follow from it.

A desk's actions and tools become endpoints by themselves. Its lists and imports are declared in
any `endpoints.py` in its folder, as `endpoints = Endpoints()`.
"""

import inspect
import re
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_type_hints

from sse_starlette import ServerSentEvent
from starlette.concurrency import run_in_threadpool

from vieraugen.core.context import Context
from vieraugen.core.records import Record
from vieraugen.core.roles import Role
from vieraugen.errors import Forbidden
from vieraugen.surfaces.api.arguments import Arguments, Uploaded, checked
from vieraugen.texts import say

PREFIX = "/api/v1"
Method = Literal["GET", "POST", "PATCH"]
F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Stream:
    events: AsyncIterator[ServerSentEvent]


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """Without an `area`, `role` in any area lets a caller in, and `function` checks the record's.

    What `writes` takes an idempotency key. Only what is `for_models` is an MCP tool.
    """

    name: str
    method: Method
    path: str
    description: str
    function: Callable[[Context, Any], Any]
    arguments: type[Record]
    result: Any
    role: Role
    writes: bool
    for_models: bool
    area: str | None = None
    status: int = 200
    needs_model: bool = False

    @property
    def summary(self) -> str:
        return " ".join(self.description.partition("\n\n")[0].split())

    @property
    def noun(self) -> str:
        return self.path.split("/")[1]

    @property
    def in_path(self) -> list[str]:
        return re.findall(r"{(\w+)", self.path)

    @property
    def takes_file(self) -> bool:
        return issubclass(self.arguments, Uploaded)

    def open_to(self, ctx: Context) -> bool:
        areas = [self.area] if self.area else ctx.registry.areas
        return any(ctx.may(area, self.role) for area in areas)

    def admit(self, ctx: Context) -> None:
        if self.area:
            ctx.require(self.area, self.role)
        elif not self.open_to(ctx):
            raise Forbidden("api.no_role", role=say(f"role.{self.role}"))

    async def call(self, ctx: Context, values: Mapping[str, Any]) -> Any:
        self.admit(ctx)
        ctx = ctx.within(self.area) if self.area else ctx
        given = await run_in_threadpool(checked, self.arguments, values)
        if inspect.iscoroutinefunction(self.function):
            return await self.function(ctx, given)
        return await run_in_threadpool(self.function, ctx, given)


class Endpoints(list[Endpoint]):
    """Decorates functions `(ctx, given)`. The function's name is the endpoint's.

    `given` is annotated with the arguments' record. The return type describes the answer, unless
    `result` does.
    """

    def get(self, path: str, *, for_models: bool = True, **more: Any) -> Callable[[F], F]:
        return self.add("GET", path, "view", writes=False, for_models=for_models, **more)

    def post(self, path: str, role: Role, *, writes: bool = True, **more: Any) -> Callable[[F], F]:
        return self.add("POST", path, role, writes=writes, for_models=False, **more)

    def add(self, method: Method, path: str, role: Role, **more: Any) -> Callable[[F], F]:
        def register(function: F) -> F:
            hints = get_type_hints(function)
            derived = {
                "name": function.__name__,
                "description": inspect.getdoc(function),
                "arguments": hints.get("given", Arguments),
                "result": hints["return"],
            }
            settled = derived | more
            self.append(Endpoint(method=method, path=path, role=role, function=function, **settled))
            return function

        return register

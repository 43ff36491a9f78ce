"""`/ask` and `/runs`: requests in plain language, and their events as they happen."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_json
from sse_starlette import ServerSentEvent
from starlette.concurrency import run_in_threadpool

from vieraugen.assistant import chat
from vieraugen.core import following, proposals, runs
from vieraugen.core.context import Context
from vieraugen.core.runs import Run, RunStatus
from vieraugen.core.tools import Tool
from vieraugen.errors import NotFound
from vieraugen.store.columns import LARGEST_ID
from vieraugen.surfaces.api.arguments import Arguments, ById
from vieraugen.surfaces.api.endpoints import Endpoints, Stream
from vieraugen.surfaces.api.proposals import line_of
from vieraugen.surfaces.cards import ProposalLine

endpoints = Endpoints()


class Asked(Arguments):
    text: Annotated[str, Field(min_length=1, max_length=chat.LONGEST_REQUEST)]
    """The request, in German or English."""
    conversation: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")] | None = None
    """Go on with this conversation, or start it by this name."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class RunLine:
    """`answer` is what a person would see, tables included. It is empty while the run goes on."""

    id: int
    request: str
    answer: str
    status: RunStatus
    conversation: str
    route: tuple[str, ...]
    tools: list[ToolCall]
    proposals: list[ProposalLine]
    model_calls: int
    prompt_tokens: int
    written_tokens: int
    ms: int


def _prefix(ctx: Context) -> str:
    """Each token has conversations of its own: its holder's others may know more than it may."""
    return f"api-{ctx.actor.proof.digest[:16] if ctx.actor.proof else 'owner'}-"


def _start(ctx: Context, given: Asked, tool: Tool | None = None) -> tuple[Run, Future[Run]]:
    conversation = _prefix(ctx) + (given.conversation or chat.new_conversation())
    return chat.start(ctx, given.text, conversation, tool)


def _line(ctx: Context, run: Run) -> RunLine:
    report = run.report
    with ctx.store.read() as db:
        made = [line_of(ctx, proposals.load(ctx, db, id)) for id in report.proposals]
    return RunLine(
        id=run.id,
        request=run.request,
        answer=run.answer,
        status=run.status,
        conversation=run.conversation.removeprefix(_prefix(ctx)),
        route=report.route,
        tools=[ToolCall(use.name, use.arguments) for use in report.tools],
        proposals=made,
        model_calls=report.model_calls,
        prompt_tokens=report.prompt_tokens,
        written_tokens=report.written_tokens,
        ms=report.ms,
    )


async def answered(ctx: Context, given: Asked, tool: Tool | None = None) -> RunLine:
    """Waits without holding a thread. A caller who leaves does not end the run."""
    _, finished = await run_in_threadpool(_start, ctx, given, tool)
    run = await asyncio.shield(asyncio.wrap_future(finished))
    return await run_in_threadpool(_line, ctx, run)


@endpoints.post("/ask", "view", needs_model=True)
async def ask(ctx: Context, given: Asked) -> RunLine:
    """Ask in plain language, and wait for the answer.

    Anything that would change a record becomes a proposal. If the model fails, `status` is
    `failed` and `answer` says why.
    """
    return await answered(ctx, given)


@endpoints.post("/runs", "view", status=202, needs_model=True)
def runs_start(ctx: Context, given: Asked) -> RunLine:
    """Ask in plain language, and return at once."""
    run, _ = _start(ctx, given)
    return _line(ctx, run)


@endpoints.get("/runs/{id}", for_models=False)
def runs_show(ctx: Context, given: ById) -> RunLine:
    """Show a run that this token started."""
    with ctx.store.read() as db:
        run = runs.load(ctx, db, given.id)
    if not run.conversation.startswith(_prefix(ctx)):
        raise NotFound("run.unknown")
    return _line(ctx, run)


@endpoints.post("/runs/{id}/stop", "view", status=202)
def runs_stop(ctx: Context, given: ById) -> RunLine:
    """Stop a run. It ends within two seconds."""
    line = runs_show(ctx, given)
    runs.request_stop(ctx, given.id)
    return line


class Position(ById):
    after: Annotated[int, Field(ge=-1, lt=LARGEST_ID)] = -1
    """The id of the last event that you have. The header `Last-Event-ID` says the same."""


@endpoints.get("/runs/{id}/events", for_models=False)
def runs_events(ctx: Context, given: Position) -> Stream:
    """Stream a run's events, from its start or from where you left off.

    The last event is `end`, with the finished run.
    """
    runs_show(ctx, given)
    return Stream(_events(ctx, given.id, given.after + 1))


async def _events(ctx: Context, run_id: int, start: int) -> AsyncIterator[ServerSentEvent]:
    async for run, fresh in following.news(ctx, run_id, start):
        for event in fresh:
            data = to_json({"ms": event.ms, **event.data}).decode()
            yield ServerSentEvent(data, event=event.kind, id=str(event.seq))
        if run.status != "running":
            line = await run_in_threadpool(_line, ctx, run)
            yield ServerSentEvent(to_json(line).decode(), event="end")

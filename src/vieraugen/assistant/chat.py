"""Starts a run, keeps its journal written, and ends it: done, failed or stopped."""

import asyncio
import importlib
import logging
import re
import uuid
from concurrent.futures import Future
from contextlib import suppress
from functools import cache

from pydantic import TypeAdapter

from vieraugen.assistant.agent import answering_prompt
from vieraugen.assistant.language import language_of
from vieraugen.assistant.planning import answer_check_prompt, planning_prompt
from vieraugen.core import audit, runs
from vieraugen.core.blocks import Paragraph
from vieraugen.core.context import Context
from vieraugen.core.desk import GENERAL_AGENT
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.core.runs import Journal, Report, Run, RunStatus
from vieraugen.core.turn import Turn
from vieraugen.errors import BadInput, VieraugenError
from vieraugen.models.loop import submit
from vieraugen.texts import say

log = logging.getLogger("vieraugen.assistant")
LONGEST_REQUEST = 4000
_HISTORY_RUNS = 8
_TICK_SECONDS = 0.1


def start(ctx: Context, request: str, conversation: str | None = None) -> tuple[Run, Future[Run]]:
    """Returns at once, with the first status on record. The future gives the finished run."""
    if len(request) > LONGEST_REQUEST:
        raise BadInput("assistant.too_long", most=LONGEST_REQUEST)
    request = CONTROL_CHARACTERS.sub(" ", request).strip()
    if not request:
        raise BadInput("assistant.empty")
    conversation = conversation or new_conversation()
    if not re.fullmatch(r"[\w-]{1,64}", conversation):
        raise BadInput("assistant.bad_conversation")
    with ctx.store.read() as db:
        last = runs.in_conversation(ctx, db, conversation, 1)
    ctx = ctx.speaking(language_of(request, last[0].language if last else ctx.language))
    run = runs.start(ctx, conversation, request)
    journal = Journal(ctx, run.id)
    journal.add("status", text=say("status.thinking"))
    journal.flush()
    return run, submit(_conduct(ctx, run, journal))


def new_conversation() -> str:
    return uuid.uuid4().hex


async def warm(ctx: Context) -> None:
    """Fetches and starts the model, and has it read every fixed prompt once."""
    await asyncio.to_thread(importlib.import_module, "vieraugen.assistant.graph")
    wanted = [("supervisor", [planning_prompt(ctx.registry)])]
    wanted += [(tool.agent, tool.prompts()) for tool in ctx.registry.tools.values()]
    wanted.append(("supervisor", [answer_check_prompt()]))
    wanted.append((GENERAL_AGENT, [answering_prompt(ctx.registry)]))
    for agent, prompts in wanted:
        model = await asyncio.to_thread(ctx.models.for_agent, agent)
        await model.warm(prompts)


async def _conduct(ctx: Context, run: Run, journal: Journal) -> Run:
    work = asyncio.ensure_future(_answer(ctx, run, journal))
    status: RunStatus = "failed"
    try:
        while not (await asyncio.wait([work], timeout=_TICK_SECONDS))[0]:
            if await asyncio.to_thread(_flush_and_ask_to_stop, ctx, run, journal):
                work.cancel()
        await work
        status = "done"
    except asyncio.CancelledError:
        status = "stopped"
        journal.add("block", block=Paragraph(say("assistant.stopped"), "quiet"))
    except VieraugenError as error:
        journal.add("block", block=Paragraph(error.text, "warning"))
    except Exception as error:
        log.exception("run %s failed", run.id)
        text = say("assistant.crashed", cause=type(error).__name__)
        journal.add("block", block=Paragraph(text, "warning"))
    work.cancel()
    with suppress(BaseException):
        await work
    return await asyncio.to_thread(_end, ctx, run, journal, status)


def _flush_and_ask_to_stop(ctx: Context, run: Run, journal: Journal) -> bool:
    journal.flush()
    with ctx.store.read() as db:
        return runs.load(ctx, db, run.id).stop_requested


async def _answer(ctx: Context, run: Run, journal: Journal) -> None:
    def earlier() -> list[Run]:
        with ctx.store.read() as db:
            return runs.in_conversation(ctx, db, run.conversation, _HISTORY_RUNS, before=run.id)

    # Turns of one conversation take place one after another, also across processes.
    history = await asyncio.to_thread(earlier)
    while any(other.status == "running" for other in history):
        await asyncio.sleep(_TICK_SECONDS)
        history = await asyncio.to_thread(earlier)
    graph = await asyncio.to_thread(importlib.import_module, "vieraugen.assistant.graph")
    model = await asyncio.to_thread(ctx.models.for_agent)
    await graph.follow(Turn(ctx, run, journal, tuple(history), "", model, run.request))


def _end(ctx: Context, run: Run, journal: Journal, status: RunStatus) -> Run:
    calls = journal.of_kind("model")
    report = _reports().validate_python(
        {
            "blocks": [event["block"] for event in journal.of_kind("block")],
            "route": [e["name"] for e in journal.of_kind("node") if e["name"] != "supervisor"],
            "tools": journal.of_kind("tool"),
            "proposals": list(dict.fromkeys(e["id"] for e in journal.of_kind("proposal"))),
            "model_calls": sum(call["calls"] for call in calls),
            "prompt_tokens": sum(call["prompt_tokens"] for call in calls),
            "written_tokens": sum(call["written_tokens"] for call in calls),
            "ms": journal.ms,
        }
    )
    with ctx.store.write() as db:
        audit.record(
            ctx,
            db,
            f"run.{status}",
            f"run {run.id}",
            request=run.request,
            models=sorted({call["model"] for call in calls}),
            tools=[{"name": use.name, "arguments": use.arguments} for use in report.tools],
            proposals=report.proposals,
        )
    journal.flush(status, report)
    return run.model_copy(update={"status": status, "report": report})


@cache
def _reports() -> TypeAdapter[Report]:
    return TypeAdapter(Report)

"""Starts a run, and ends it: done, failed or stopped."""

import asyncio
import importlib
import logging
import re
import uuid
from concurrent.futures import Future
from functools import cache, partial
from types import ModuleType

from pydantic import TypeAdapter

from vieraugen.assistant.agent import answering_prompt
from vieraugen.assistant.language import language_of
from vieraugen.assistant.planning import answer_check_prompt
from vieraugen.assistant.routing import routing_prompt
from vieraugen.core import following, runs
from vieraugen.core.admission import Arrival, admit
from vieraugen.core.blocks import Paragraph
from vieraugen.core.context import Context
from vieraugen.core.desk import GENERAL_AGENT
from vieraugen.core.recording import Recording
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.core.runs import Journal, Report, Run, RunStatus
from vieraugen.core.tools import Tool
from vieraugen.core.turn import Turn
from vieraugen.errors import BadInput, VieraugenError
from vieraugen.models import Model
from vieraugen.models.loop import submit
from vieraugen.texts import say

log = logging.getLogger("vieraugen.assistant")
LONGEST_REQUEST = 4000
_HISTORY_RUNS = 8


def start(
    ctx: Context, request: str, conversation: str | None = None, tool: Tool | None = None
) -> tuple[Run, Future[Run]]:
    """Returns at once, with the first status on record. The future gives the finished run.

    With `tool`, the caller has chosen it, and the supervisor plans nothing.
    """
    if len(request) > LONGEST_REQUEST:
        raise BadInput("assistant.too_long", most=LONGEST_REQUEST)
    request = CONTROL_CHARACTERS.sub(" ", request).strip()
    if not request:
        raise BadInput("assistant.empty")
    conversation = conversation or new_conversation()
    if not re.fullmatch(r"[\w-]{1,64}", conversation):
        raise BadInput("assistant.bad_conversation")
    journal = Journal(ctx)
    journal.add("status", text=say("status.thinking"))
    arrival = Arrival(ctx, conversation, request, journal, partial(language_of, request))
    run, is_first = admit(ctx.store, arrival)
    return run, submit(_conduct(ctx.speaking(run.language), run, journal, tool, is_first))


def new_conversation() -> str:
    return uuid.uuid4().hex


async def warm(ctx: Context) -> None:
    """Fetches and starts the model, and has it read every fixed prompt once."""
    await asyncio.to_thread(importlib.import_module, "vieraugen.assistant.graph")
    wanted = [("supervisor", [routing_prompt(ctx.registry)])]
    wanted += [(tool.agent, tool.prompts()) for tool in ctx.registry.tools.values()]
    wanted.append(("supervisor", [answer_check_prompt()]))
    wanted.append((GENERAL_AGENT, [answering_prompt(ctx.registry)]))
    for agent, prompts in wanted:
        model = await asyncio.to_thread(ctx.models.for_agent, agent)
        await model.warm(prompts)


async def _conduct(
    ctx: Context, run: Run, journal: Journal, tool: Tool | None, is_first: bool
) -> Run:
    work = asyncio.ensure_future(_answer(ctx, run, journal, tool, is_first))
    recording = Recording(ctx, run, journal, on_stop=work.cancel)
    status: RunStatus = "failed"
    try:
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
    return await recording.end(status, _report(journal))


async def _answer(
    ctx: Context, run: Run, journal: Journal, tool: Tool | None, is_first: bool
) -> None:
    def earlier() -> list[Run]:
        with ctx.store.read() as db:
            return runs.in_conversation(ctx, db, run.conversation, _HISTORY_RUNS, before=run.id)

    def ready() -> tuple[ModuleType, Model]:
        return importlib.import_module("vieraugen.assistant.graph"), ctx.models.for_agent()

    # Turns of one conversation take place one after another, also across processes.
    history = [] if is_first else await asyncio.to_thread(earlier)
    while running := [other for other in history if other.status == "running"]:
        await following.end_of(ctx, running[-1].id)
        history = await asyncio.to_thread(earlier)
    graph, model = await asyncio.to_thread(ready)
    await graph.follow(Turn(ctx, run, journal, tuple(history), "", model, run.request), tool)


def _report(journal: Journal) -> Report:
    calls = journal.of_kind("model")
    return _reports().validate_python(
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


@cache
def _reports() -> TypeAdapter[Report]:
    return TypeAdapter(Report)

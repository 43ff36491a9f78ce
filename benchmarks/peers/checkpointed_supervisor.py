"""Stock `langgraph-supervisor` as a server would run it: compiled once, async, with a checkpointer.

Its scripted model takes the shortest way that the library allows: the supervisor hands over, the
agent calls the tool and reports, the supervisor answers. The tool is the product's own query.
"""

import asyncio
import uuid
import warnings
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor
from psycopg_pool import AsyncConnectionPool

from vieraugen.assistant.routing import by_cue
from vieraugen.core.blocks import plain_text
from vieraugen.services import query
from vieraugen.services.query.reading import Reading

warnings.filterwarnings("ignore", message=".*create_react_agent.*")


class Scripted(BaseChatModel):
    """Calls its one tool for the latest request, and then repeats what came of that."""

    tool: str
    takes_request: bool
    seconds: float
    calls: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, *_, **__):
        raise NotImplementedError("only async")

    async def _agenerate(self, messages, stop=None, run_manager=None, **_):
        self.calls.append(self.tool)
        await asyncio.sleep(self.seconds)
        start = max(n for n, message in enumerate(messages) if message.type == "human")
        turn = messages[start:]
        if any(message.name == self.tool for message in turn):
            said = [m for m in turn if not (m.name or "").startswith("transfer_")]
            message = AIMessage(next(m.content for m in reversed(said) if "\n" in m.content))
        else:
            arguments = {"request": turn[0].content} if self.takes_request else {}
            call = {"name": self.tool, "args": arguments, "id": uuid.uuid4().hex}
            message = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=message)])


@dataclass
class Peer:
    graph: Any
    calls: list[str]

    async def ask(self, request, conversation):
        await self.graph.ainvoke({"messages": [("user", request)]}, _thread(conversation))

    async def stored(self, conversation):
        """Each request with the last thing said in reply, from the checkpointer."""
        turns = []
        for message in (await self.graph.aget_state(_thread(conversation))).values["messages"]:
            if message.type == "human":
                turns.append([message.content, ""])
            else:
                turns[-1][1] = message.content
        return turns


def _thread(conversation):
    return {"configurable": {"thread_id": conversation}}


@asynccontextmanager
async def _checkpointer(store):
    if store.is_sqlite:
        file = str(store.file.with_name("checkpoints.db"))
        async with AsyncSqliteSaver.from_conn_string(file) as checkpointer:
            yield checkpointer
        return
    # With a single connection, it would write one checkpoint at a time.
    url = str(store.url.set(drivername="postgresql"))
    options = {"autocommit": True, "prepare_threshold": 0}
    async with AsyncConnectionPool(url, min_size=15, kwargs=options, open=False) as pool:
        yield AsyncPostgresSaver(pool)


@asynccontextmanager
async def supervisor(ctx, marks, seconds):
    tool, calls = by_cue(ctx.registry.tools.values())["claims"], []

    def look_up(request: str) -> str:
        """Finds claims."""
        with ctx.store.read() as db:
            dataset = tool.dataset(ctx, db)
            wanted = Reading(db, dataset, request, "de", ctx.today()).query(marks)
            return plain_text(query.present(dataset, wanted, query.run(db, dataset, wanted)), "de")

    def model(name, takes_request):
        return Scripted(tool=name, takes_request=takes_request, seconds=seconds, calls=calls)

    tools = [StructuredTool.from_function(look_up)]
    agent = create_react_agent(model("look_up", True), tools, name=tool.agent)
    graph = create_supervisor([agent], model=model(f"transfer_to_{tool.agent}", False))
    async with _checkpointer(ctx.store) as checkpointer:
        await checkpointer.setup()
        yield Peer(graph.compile(checkpointer=checkpointer), calls)

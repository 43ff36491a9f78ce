"""Stock `langgraph-supervisor` with the product's tools, examples and model.

The model is reached through the product's own client, so the peer also has constrained decoding
and cached prefixes. Its claims tool is the product's query, with the same closed sets.
"""

import json
import uuid
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor

from vieraugen.assistant.planning import by_cue, planning_prompt
from vieraugen.core.blocks import plain_text
from vieraugen.errors import BadInput
from vieraugen.models import Exchange, Prompt
from vieraugen.models.loop import block_on
from vieraugen.models.schemas import one_line, one_of, record, words
from vieraugen.services import query
from vieraugen.services.query.reading import Reading

warnings.filterwarnings("ignore", message=".*create_react_agent.*")
GENERAL = "general_agent"
REPLY = 'Once you have the result, reply with {"answer": "…"}.'
MOST_CALLS = 10


class GaveUp(Exception):
    """It can hand the same job back for ever."""


class Adapter(BaseChatModel):
    """A chat model that calls a tool with one JSON object, or ends with `{"answer": …}`."""

    model: Any
    prompt: Any
    calling: Any
    read_call: Any
    usage: Any
    supervises: bool = False

    @property
    def _llm_type(self):
        return "vieraugen"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        if len(self.usage) >= MOST_CALLS:
            raise GaveUp
        turns = []
        for message in messages:
            if message.type == "system":
                continue
            calls = getattr(message, "tool_calls", None)
            name = calls[0]["name"] if calls else message.name or ""
            # Notes of hand-overs to it only confuse a small agent, so it is spared them.
            if name.startswith("transfer_to_") and not self.supervises:
                continue
            if message.type == "ai":
                said = calls[0]["args"] or {"tool": calls[0]["name"]} if calls else None
                text = one_line(said or {"answer": message.content})
            else:
                text = message.content
            if turns and turns[-1][0] == (message.type == "ai"):
                turns[-1][1] += f"\n{text}"
            else:
                turns.append([message.type == "ai", text])
        texts = [text for _, text in turns]
        history = tuple(map(Exchange, texts[:-1:2], texts[1::2]))
        options = [record({"answer": words(1200)}), *self.calling]
        prompt = replace(self.prompt, text=texts[-1], history=history, max_tokens=500)
        reply = block_on(self.model.complete(replace(prompt, schema={"anyOf": options})))
        self.usage.append(reply.usage)
        said = json.loads(reply.text)
        if "answer" in said:
            message = AIMessage(said["answer"])
        else:
            name, arguments = self.read_call(said)
            message = AIMessage(
                "", tool_calls=[{"name": name, "args": arguments, "id": uuid.uuid4().hex}]
            )
        return ChatResult(generations=[ChatGeneration(message=message)])


def prompts(ctx):
    """The supervisor's, the claims agent's and the general agent's."""
    tools, ours = by_cue(ctx.registry.tools.values()), planning_prompt(ctx.registry)

    def handoff(example):
        first = tools.get(json.loads(example.assistant)["tools"][0])
        return Exchange(
            example.user, one_line({"tool": f"transfer_to_{first.agent if first else GENERAL}"})
        )

    agents = {}
    for tool in tools.values():
        agents.setdefault(tool.agent, []).append(tool.description)
    agents.setdefault(GENERAL, []).append("Words the final answer.")
    listing = "\n".join(
        f"transfer_to_{agent}: {' '.join(lines)}" for agent, lines in agents.items()
    )
    system = f"You supervise agents. Hand over to one, then to {GENERAL}.\n{listing}\n{REPLY}"
    claims = tools["claims"].prompts()[0]
    return (
        Prompt(system, "", tuple(map(handoff, ours.examples))),
        replace(claims, system=f"{claims.system}\n{REPLY}"),
        Prompt(f"Word the final answer for the user, with the data. {REPLY}", ""),
    )


def ask(ctx, model, request):
    """Returns all that its agents said, and the usage of each model call."""
    usage, tool = [], by_cue(ctx.registry.tools.values())["claims"]
    with ctx.store.read() as db:
        dataset = tool.dataset(ctx, db)
        reading = Reading(db, dataset, request, "de", ctx.today())

    def look_up(**marks):
        try:
            wanted = reading.query(marks)
        except BadInput as error:
            return str(error)
        with ctx.store.read() as db:
            return plain_text(query.present(dataset, wanted, query.run(db, dataset, wanted)), "de")

    def adapter(prompt, calling=(), read_call=None):
        return Adapter(
            model=model, prompt=prompt, calling=calling, read_call=read_call, usage=usage
        )

    routing, querying, wording = prompts(ctx)
    claims = create_react_agent(
        adapter(querying, [reading.schema()], lambda marks: (tool.name, marks)),
        [
            StructuredTool(
                name=tool.name, description="", args_schema=reading.schema(), func=look_up
            )
        ],
        name=tool.agent,
    )
    general = create_react_agent(adapter(wording), [], name=GENERAL)
    handoffs = record({"tool": one_of(f"transfer_to_{agent.name}" for agent in (claims, general))})
    supervisor = adapter(routing, [handoffs], lambda said: (said["tool"], {}))
    supervisor.supervises = True
    graph = create_supervisor([claims, general], model=supervisor).compile()
    messages = []
    with suppress(GaveUp):
        for state in graph.stream({"messages": [("user", request)]}, stream_mode="values"):
            messages = state["messages"]
    return "\n".join(message.content for message in messages if message.type == "ai"), usage

"""Stock `langgraph-supervisor` with the product's tools, examples and model.

The model is reached through the product's own client, so the peer also has constrained decoding
and cached prefixes. It is helped further: it need only choose between the right agent and the
general one, and that agent gets the right tool of the product, with its own prompt and checks.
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

from vieraugen.assistant import chat
from vieraugen.assistant.routing import by_cue, routing_prompt
from vieraugen.core import runs
from vieraugen.models import Exchange, Prompt, Usage
from vieraugen.models.loop import block_on
from vieraugen.models.schemas import one_line, one_of, record, words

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
    usage: Any
    handoffs: Any = None
    uses: str | None = None

    @property
    def _llm_type(self):
        return "vieraugen"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        if len(self.usage) >= MOST_CALLS:
            raise GaveUp
        if self.uses and not any(message.name == self.uses for message in messages[-1:]):
            # The call that writes the arguments is the tool's own.
            return _calling(self.uses)
        turns = []
        for message in messages:
            if message.type == "system":
                continue
            calls = getattr(message, "tool_calls", None)
            name = calls[0]["name"] if calls else message.name or ""
            # Notes of hand-overs to it only confuse a small agent, so it is spared them.
            if name.startswith("transfer_to_") and not self.handoffs:
                continue
            if message.type == "ai":
                said = {"tool": calls[0]["name"]} if calls else None
                text = one_line(said or {"answer": message.content})
            else:
                text = message.content
            if turns and turns[-1][0] == (message.type == "ai"):
                turns[-1][1] += f"\n{text}"
            else:
                turns.append([message.type == "ai", text])
        texts = [text for _, text in turns]
        history = tuple(map(Exchange, texts[:-1:2], texts[1::2]))
        options = [record({"answer": words(1200)})]
        options += [record({"tool": self.handoffs})] if self.handoffs else []
        prompt = replace(self.prompt, text=texts[-1], history=history, max_tokens=500)
        reply = block_on(self.model.complete(replace(prompt, schema={"anyOf": options})))
        self.usage.append(reply.usage)
        said = json.loads(reply.text)
        return _saying(AIMessage(said["answer"])) if "answer" in said else _calling(said["tool"])


def _saying(message):
    return ChatResult(generations=[ChatGeneration(message=message)])


def _calling(name):
    return _saying(AIMessage("", tool_calls=[{"name": name, "args": {}, "id": uuid.uuid4().hex}]))


def prompts(ctx):
    """The supervisor's and the general agent's."""
    tools, ours = by_cue(ctx.registry.tools.values()), routing_prompt(ctx.registry)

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
    return (
        Prompt(system, "", tuple(map(handoff, ours.examples))),
        Prompt(f"Word the final answer for the user, with the data. {REPLY}", ""),
    )


def ask(ctx, model, request, tool):
    """Returns all that its agents said, and the usage of each model call."""
    usage, results = [], []

    def use(**_):
        if not results:
            run = chat.start(ctx, request, tool=tool)[1].result()
            with ctx.store.read() as db:
                calls = [
                    event.data for event in runs.events_of(db, run.id) if event.kind == "model"
                ]
            usage.extend(Usage(c["prompt_tokens"], 0, c["written_tokens"]) for c in calls)
            results.append(run.answer)
        return f"{results[0]}\n{REPLY}"

    routing, wording = prompts(ctx)
    specialist = create_react_agent(
        Adapter(model=model, prompt=tool.prompts()[0], usage=usage, uses=tool.name),
        [StructuredTool(name=tool.name, description="", args_schema=record(), func=use)],
        name=tool.agent,
    )
    general = create_react_agent(
        Adapter(model=model, prompt=wording, usage=usage), [], name=GENERAL
    )
    handoffs = one_of(f"transfer_to_{agent.name}" for agent in (specialist, general))
    supervisor = Adapter(model=model, prompt=routing, usage=usage, handoffs=handoffs)
    graph = create_supervisor([specialist, general], model=supervisor).compile()
    messages = []
    with suppress(GaveUp):
        for state in graph.stream({"messages": [("user", request)]}, stream_mode="values"):
            messages = state["messages"]
    return "\n".join(message.content for message in messages if message.type == "ai"), usage

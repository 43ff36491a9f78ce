"""Tools: what the assistant can do for a request. A tool reads, and at most proposes."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import create_model

from vieraugen.core.blocks import Block, Paragraph, Question
from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges
from vieraugen.core.records import Record, parse
from vieraugen.core.turn import Turn, readable
from vieraugen.errors import BadInput
from vieraugen.models import Exchange, Prompt
from vieraugen.models.schemas import Schema, one_line
from vieraugen.store.database import Db
from vieraugen.texts import join, say


@dataclass(frozen=True)
class Outcome:
    """`blocks` are shown as they are, and end the agent's work with no further model call.

    With `observation`, the model reads that instead and chooses its next step. `notes` come back
    in `Turn.continues` when the person follows up. A tool that finds on reading the request that
    the supervisor was wrong names the tool to use `instead`.
    """

    blocks: Sequence[Block] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict)
    observation: str | None = None
    notes: Mapping[str, Any] | None = None
    instead: str | None = None

    @property
    def asks_back(self) -> bool:
        return any(isinstance(block, Question) for block in self.blocks)


def announce(card: Proposal) -> list[Block]:
    """What the chat says about a card. It never claims that anything has been done."""
    key = "proposal.announced" if card.revision == 1 else "proposal.announced_again"
    text = say(key, id=card.id, summary=card.summary)
    doubts = [f for f in card.findings if f.severity != "info"]
    return [
        Paragraph(text, link=f"/proposals/{card.id}"),
        *(Paragraph(finding.text, "warning") for finding in doubts),
    ]


class Tool(ABC):
    """`description` and `requests` teach the supervisor when to choose the tool.

    The supervisor knows it by its `cue`, if the name would tell a small model too little.
    While it runs, the person sees `status.<name>` from a `texts.toml`. `follow_up` names the tool
    that takes a follow-up to this one's result, if that is another. The general agent always has
    the tools marked `general`; any other it gets only when the plan names it. A request for a
    `dictated` tool goes on with free text, which may read like a second job and is none.
    """

    name: str
    agent: str
    description: str
    requests: Sequence[str]
    cue: str | None = None
    follow_up: str | None = None
    general: bool = False
    dictated: bool = False

    @abstractmethod
    async def use(self, turn: Turn) -> Outcome:
        """Reads its arguments from `turn.request`, with the model, and does the work."""

    async def applies(self, turn: Turn) -> bool:
        """Whether the supervisor can choose it at this point of the conversation."""
        return True

    async def recognises(self, turn: Turn) -> list[tuple[str, str]]:
        """Numbers in the request that are its records', each with a noun for the supervisor."""
        return []

    async def available(self, turn: Turn) -> bool:
        return True

    def prompts(self) -> list[Prompt]:
        """The prompts whose prefixes are worth having cached before the first request."""
        return []

    def system(self, guidance: str, instruction: str | None = None) -> str:
        """The supervisor's instruction is system text, never a turn that the person did not say."""
        task = instruction or self.description
        return f"Instruction from the supervisor: {task}\n{guidance.strip()}"


class FunctionTool(Tool):
    """A typed function `(ctx, db, **arguments)`. Its schema and its prompt are derived."""

    def __init__(
        self,
        function: Callable[..., Block | Sequence[Block] | Outcome],
        agent: str,
        examples: Mapping[str, Mapping[str, Any]],
        name: str | None = None,
        general: bool = False,
    ) -> None:
        self.name, self.agent, self.general = name or function.__name__, agent, general
        self.description, _, self._guidance = (inspect.getdoc(function) or "").partition("\n\n")
        self.requests = list(examples)[:2]
        self._function, self._examples = function, examples

    @cached_property
    def arguments(self) -> type[Record]:
        hints = get_type_hints(self._function, include_extras=True)
        parameters = list(inspect.signature(self._function).parameters.values())[2:]
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self._function.__name__, __base__=Record, **fields)

    @cached_property
    def schema(self) -> Schema:
        return self.arguments.model_json_schema()

    def call(self, ctx: Context, db: Db, arguments: Mapping[str, Any]) -> Outcome:
        result = self._function(ctx, db, **dict(parse(self.arguments, arguments)))
        if isinstance(result, Outcome):
            return Outcome(result.blocks, arguments, result.observation, result.notes)
        return Outcome(result if isinstance(result, Sequence) else [result], arguments)

    async def use(self, turn: Turn) -> Outcome:
        arguments = await self._read(turn) if self.arguments.model_fields else {}
        return await turn.read(lambda db: self.call(turn.ctx, db, arguments))

    def prompts(self) -> list[Prompt]:
        return [self._prompt("")] if self.arguments.model_fields else []

    def _prompt(self, request: str, history: tuple[Exchange, ...] = ()) -> Prompt:
        guidance = f"Fill in the arguments from the request, as JSON. {self._guidance}"
        examples = exchanges(self._examples)
        return Prompt(self.system(guidance), request, examples, history, self.schema)

    async def _read(self, turn: Turn) -> dict[str, Any]:
        last = turn.continues
        followed = last and last.name == self.name and not last.asked_back
        history = (Exchange(last.request, one_line(last.arguments)),) if last and followed else ()
        prompt = self._prompt(turn.request, history)
        refined = await turn.refined(prompt, self._check)
        arguments: dict[str, Any] = readable(refined.best)
        if not refined.passed:
            raise BadInput(join(finding.text for finding in refined.best.errors))
        return arguments

    def _check(self, arguments: dict[str, Any]) -> Iterator[Finding]:
        try:
            parse(self.arguments, arguments)
        except BadInput as error:
            yield Finding("arguments", "error", error.text)

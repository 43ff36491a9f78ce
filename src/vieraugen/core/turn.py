"""What a tool may do while it serves a request: read, ask the model, show, and propose."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from vieraugen.core import cards, proposals
from vieraugen.core.blocks import Block
from vieraugen.core.cards import Origin, Proposal
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.core.refine import Refined, Round, refine
from vieraugen.core.runs import Journal, Run, ToolUse
from vieraugen.errors import ModelError
from vieraugen.models import Exchange, Model, Prompt, Reply, Usage
from vieraugen.models.model import OnText
from vieraugen.models.schemas import one_line
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

T = TypeVar("T")


@dataclass(frozen=True)
class Turn:
    """One agent's view of a run.

    `request` is the person's message; where that answers a question of ours, the messages that
    led to the question come first, one to a line. `continues` is the earlier use of a tool that
    the message follows up on, and `earlier` the uses so far in this run.
    """

    ctx: Context
    run: Run
    journal: Journal
    history: tuple[Run, ...]
    agent: str
    model: Model
    request: str
    continues: ToolUse | None = None
    earlier: tuple[ToolUse, ...] = ()

    @property
    def last_notes(self) -> Mapping[str, Any]:
        """Of the tool that ran just before: in this run, or else in the previous one."""
        before = self.earlier or (self.history[-1].report.tools if self.history else ())
        return (before[-1].notes if before else None) or {}

    async def read(self, look: Callable[[Db], T]) -> T:
        def in_transaction() -> T:
            with self.ctx.store.read() as db:
                return look(db)

        return await asyncio.to_thread(in_transaction)

    def status(self, text: Text) -> None:
        self.journal.add("status", text=text)

    def show(self, *blocks: Block) -> None:
        for block in blocks:
            self.journal.add("block", block=block)

    async def write(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        """Every model call of a run goes through here, and is counted."""
        if (temperature := self.ctx.models.temperature(self.agent)) is not None:
            prompt = replace(prompt, temperature=temperature)
        if self.model.readiness().state == "preparing":
            self.status(say("status.waiting_for_model"))
        started, usage = self.journal.ms, Usage()
        try:
            reply = await self.model.complete(prompt, on_text)
            usage = reply.usage
            return reply
        finally:
            ms = self.journal.ms - started
            self.journal.add("model", agent=self.agent, model=self.model.name, ms=ms, **vars(usage))

    async def fill(self, prompt: Prompt, failed: Round[Any] | None = None) -> dict[str, Any]:
        """An object that fits the prompt's schema. With `failed`, a repair of that round."""
        assert prompt.schema
        if failed:
            faults = " ".join(finding.message for finding in failed.errors)
            text = f"{faults} Write the corrected JSON."
            if failed.draft is None:
                prompt = replace(prompt, text=f"{prompt.text}\n{text}")
            else:
                exchange = Exchange(prompt.text, one_line(failed.draft))
                prompt = replace(prompt, history=(*prompt.history, exchange), text=text)
        assert prompt.schema
        return (await self.write(prompt)).parsed(prompt.schema)

    async def refined(
        self,
        prompt: Prompt,
        check: Callable[[dict[str, Any]], Iterable[Finding]] = lambda _: (),
        recorded: bool = True,
    ) -> Refined[dict[str, Any]]:
        """`fill`, with one repair if the reply is unreadable or the check finds an error."""
        record = self.record if recorded else None
        return await refine(partial(self.fill, prompt), check, repairs=1, record=record)

    def record(self, round_: Round[Any]) -> None:
        self.journal.add("round", **vars(round_))

    async def open_card(self, *actions: str) -> Proposal | None:
        """The conversation's latest proposal for one of these that still waits for a person."""
        waiting = await self.read(
            lambda db: cards.newest(db, "open", conversation=self.run.conversation)
        )
        seen = (card for card in waiting if self.ctx.may(card.area, "view"))
        return next((card for card in seen if card.action in actions), None)

    async def propose(self, action: str, draft: proposals.Draft, origin: Origin) -> Proposal:
        origin = replace(origin, run=self.run.id)
        return await self._announce(
            lambda: proposals.propose(self.ctx, action, draft, origin, self.run.conversation)
        )

    async def revise(self, card: Proposal, changes: Mapping[str, Any], origin: Origin) -> Proposal:
        origin = replace(origin, run=self.run.id)
        return await self._announce(
            lambda: proposals.revise(self.ctx, card.id, changes, card.revision, origin)
        )

    async def _announce(self, save: Callable[[], Proposal]) -> Proposal:
        self.status(say("status.checking"))
        card = await asyncio.to_thread(save)
        self.journal.add("proposal", id=card.id, revision=card.revision)
        return card


def readable(best: Round[T]) -> T:
    """The round's draft; if no round's reply could be read, the model has failed."""
    if best.draft is None:
        raise ModelError(best.findings[0].text)
    return best.draft

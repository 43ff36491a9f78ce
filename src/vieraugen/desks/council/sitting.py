"""Puts a question to the council, and stores each vote as it arrives."""

import asyncio
import secrets
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, field_validator

from vieraugen.core.cards import Proposal
from vieraugen.core.context import Context
from vieraugen.core.records import CONTROL_CHARACTERS, Line, Record
from vieraugen.council import Agent, Council
from vieraugen.council.counting.methods import METHODS, parameters_of
from vieraugen.council.minutes import Minutes
from vieraugen.council.votes import Question, Vote
from vieraugen.desks.council import polls
from vieraugen.desks.council.polls import Poll
from vieraugen.errors import BadInput, Refused
from vieraugen.models.loop import submit
from vieraugen.store.database import StoreError
from vieraugen.texts import say

MOST_OPTIONS = 12
LONGEST_CONTEXT = 6000
_LOOK_EVERY_SECONDS = 0.25
_RETRY_SECONDS = 1.0
_TEXTAREA: dict[str, Any] = {"widget": "textarea"}


class Motion(Record):
    council_question: Annotated[str, Field(max_length=2000, json_schema_extra=_TEXTAREA)]
    council_options: Annotated[tuple[Line, ...], Field(max_length=MOST_OPTIONS)]
    council_context: Annotated[
        str, Field(max_length=LONGEST_CONTEXT, json_schema_extra=_TEXTAREA)
    ] = ""
    council_method: Annotated[str, Field(json_schema_extra={"enum": list(METHODS)})] = "majority"
    second_round: bool = False
    stop_early: bool = False

    @field_validator("council_options")
    @classmethod
    def _distinct(cls, options: tuple[str, ...]) -> tuple[str, ...]:
        if len({option.casefold() for option in options}) < len(options):
            raise BadInput("council.repeated_option")
        return tuple(CONTROL_CHARACTERS.sub(" ", option) for option in options)

    @field_validator("council_method")
    @classmethod
    def _known(cls, method: str) -> str:
        parameters_of(method, {}, voters=None)
        return method


class Sitting:
    """Options are shuffled, and members give the kind of ballot that the method needs."""

    def __init__(
        self,
        ctx: Context,
        agents: Sequence[Agent],
        motion: Motion,
        parameters: Mapping[str, float] | None = None,
        about: Proposal | None = None,
    ) -> None:
        readiness = [agent.model.readiness() for agent in agents]
        if all(state.state == "off" for state in readiness):
            raise Refused(readiness[0].message or say("model.none"))
        self._ctx, self._about = ctx, about
        self._question = Question.checked(
            motion.council_question, motion.council_options, motion.council_context or None
        )
        self._council = Council(
            agents,
            motion.council_method,
            ballot=METHODS[motion.council_method].needs,
            shuffle=True,
            second_round=motion.second_round,
            stop_early=motion.stop_early,
            seed=secrets.randbelow(10**6),
            **parameters_of(motion.council_method, parameters or {}, voters=None),
        )
        self._arrived: list[Vote] = []
        self.id = polls.add(ctx, self._kept(self._so_far()), about)

    def start(self) -> Future[Poll]:
        return submit(self.hold())

    async def hold(self, on_vote: Callable[[Vote], object] | None = None) -> Poll:
        """Ends when the votes are in, when a person stops the poll, or when it is cancelled."""

        def arrives(vote: Vote) -> None:
            self._arrived.append(vote)
            if on_vote:
                on_vote(vote)

        work = asyncio.ensure_future(self._council.convene(self._question, arrives))
        stored, result = 0, None
        try:
            while not (await asyncio.wait([work], timeout=_LOOK_EVERY_SECONDS))[0]:
                with suppress(StoreError):
                    if (arrived := len(self._arrived)) > stored:
                        await self._store(self._so_far(), "running")
                        stored = arrived
                    if (await self._load()).status != "running":
                        break
            else:
                result = work.result()
        finally:
            work.cancel()
            await self._end(result or self._so_far(), "done" if result else "stopped")
        return await self._load()

    async def _end(self, minutes: Minutes, status: polls.Status) -> None:
        """Raises `StoreError` if the end cannot be stored now. It is still stored later."""
        try:
            await self._store(minutes, status)
        except StoreError:
            submit(self._end_later(minutes, status))
            raise

    async def _end_later(self, minutes: Minutes, status: polls.Status) -> None:
        while not self._ctx.store.closed:
            with suppress(StoreError):
                await self._store(minutes, status)
                return
            await asyncio.sleep(_RETRY_SECONDS)

    def _so_far(self) -> Minutes:
        latest = {vote.agent: vote for vote in self._arrived}
        names = self._council.names
        return Minutes(
            self._question,
            self._council.rules,
            tuple(latest[name] for name in names if name in latest),
            not_asked=tuple(name for name in names if name not in latest),
        )

    def _kept(self, minutes: Minutes) -> Minutes:
        """A proposal's content stays in its revision alone, where erasing a person finds it."""
        if self._about is None:
            return minutes
        return replace(minutes, question=replace(minutes.question, context=None))

    async def _store(self, minutes: Minutes, status: polls.Status) -> None:
        await asyncio.to_thread(polls.update, self._ctx, self.id, self._kept(minutes), status)

    async def _load(self) -> Poll:
        return await asyncio.to_thread(polls.load, self._ctx, self.id)

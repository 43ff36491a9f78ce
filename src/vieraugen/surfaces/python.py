"""Asking and deciding, as blocking calls. The command line is built on these too."""

from collections.abc import Callable, Mapping
from concurrent.futures import wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vieraugen.core import approval, inbox, proposals, runs
from vieraugen.core.cards import Proposal, Status
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.runs import Event, RunStatus, ToolUse
from vieraugen.services import documents


class Card(Proposal, frozen=True):
    """A proposal, with the paths of exported copies of what its effect produced."""

    files: tuple[Path, ...] = ()


class Proposals:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def approve_several(self, seen: Mapping[int, int]) -> list[inbox.Outcome]:
        """`seen` maps ids to revisions. A card with a warning is held back."""
        return inbox.approve_several(self._ctx, seen)

    def list(
        self, *statuses: Status, limit: int | None = None, offset: int = 0, **filters: str
    ) -> list[Card]:
        """Newest first; of every status, unless some are named. See `inbox.Filter`."""
        wanted = parse(inbox.Filter, {"status": statuses, **filters})
        with self._ctx.store.read() as db:
            found = inbox.find(self._ctx, db, wanted, limit, offset)
        return [self._card(proposal) for proposal in found]

    def get(self, id: int) -> Card:
        with self._ctx.store.read() as db:
            proposal = proposals.load(self._ctx, db, id)
        return self._card(proposal)

    def create(self, action: str, draft: proposals.Draft) -> Card:
        return self._card(proposals.propose(self._ctx, action, draft))

    def edit(self, id: int, changes: Mapping[str, Any], revision: int | None = None) -> Card:
        return self._card(proposals.revise(self._ctx, id, changes, revision))

    def approve(self, id: int, *, revision: int) -> Card:
        """Returns when the effect is `done` or has `failed`."""
        return self._card(approval.approve(self._ctx, id, revision))

    def reject(self, id: int, reason: str = "") -> Card:
        return self._card(approval.reject(self._ctx, id, reason))

    def assign(self, id: int, to: str) -> Card:
        """`to` is a user's name, address or id, `me` or `nobody`."""
        return self._card(inbox.assign(self._ctx, id, to))

    def retry(self, id: int, *, happened: bool = False) -> Card:
        """Tries a failed effect again; with `happened`, settles an uncertain one as done."""
        return self._card(approval.retry(self._ctx, id, happened=happened))

    def _card(self, proposal: Proposal) -> Card:
        stored = proposal.result.documents if proposal.result else ()
        files = tuple(documents.export(self._ctx, document) for document in stored)
        return Card.model_construct(**dict(proposal), files=files)


@dataclass(frozen=True)
class Answer:
    request: str
    answer: str
    status: RunStatus
    conversation: str
    route: list[str]
    tools: list[ToolUse]
    proposals: list[Card]
    model_calls: int
    prompt_tokens: int
    written_tokens: int
    ms: int


def ask(
    ctx: Context,
    text: str,
    conversation: str | None = None,
    watch: Callable[[list[Event]], None] | None = None,
) -> Answer:
    """`watch` is called several times a second, with the events that are new."""
    from vieraugen.assistant import chat

    run, finished = chat.start(ctx, text, conversation)
    seen = 0
    try:
        while watch and not wait([finished], timeout=0.1).done:
            with ctx.store.read() as db:
                events = runs.events_of(db, run.id, seen)
            seen += len(events)
            watch(events)
        run = finished.result()
    except KeyboardInterrupt:
        runs.request_stop(ctx, run.id)
        wait([finished], timeout=5)
        raise
    report = run.report
    return Answer(
        run.request,
        run.answer,
        run.status,
        run.conversation,
        list(report.route),
        list(report.tools),
        [Proposals(ctx).get(id) for id in report.proposals],
        report.model_calls,
        report.prompt_tokens,
        report.written_tokens,
        report.ms,
    )

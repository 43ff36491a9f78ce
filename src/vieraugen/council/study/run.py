"""Each agent votes once on each question; all methods are then counted from the same ballots."""

import asyncio
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from vieraugen.council.agent import Agent
from vieraugen.council.council import Council
from vieraugen.council.minutes import Minutes, Rules
from vieraugen.council.study.journal import Journal, key_of
from vieraugen.council.study.questions import read_questions
from vieraugen.council.study.report import Report, report_on
from vieraugen.council.votes import BallotKind, Question, Vote
from vieraugen.errors import BadInput
from vieraugen.models.loop import block_on


def run_study(
    questions: Path | str,
    agents: Sequence[Agent],
    methods: Sequence[str] = ("majority",),
    *,
    journal: Path | str | None = None,
    sample: int | None = None,
    ballot: BallotKind = "choice",
    shuffle: bool = False,
    seed: int = 0,
    timeout: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Report:
    """Votes found in `journal` are not asked for again. `progress` gets (done, total)."""
    for method in methods:
        Rules(method)
    items = read_questions(Path(questions))
    if sample is not None:
        if not 1 <= sample <= len(items):
            raise BadInput("council.bad_sample", found=sample, most=len(items))
        items = random.Random(seed).sample(items, sample)
    council = Council(agents, ballot=ballot, shuffle=shuffle, seed=seed, timeout=timeout)
    recorded = Journal(Path(journal) if journal else None)

    async def vote(seat: int, question: Question) -> Vote:
        key = key_of(council, seat, question)
        if key not in recorded.votes:
            recorded.add(key, await council.ask(seat, question))
        return replace(recorded.votes[key], weight=agents[seat].weight)

    async def convene(question: Question) -> Minutes:
        votes = await asyncio.gather(*(vote(seat, question) for seat in range(len(agents))))
        return Minutes(question, council.rules, tuple(votes))

    held = []
    for item in items:
        held.append((block_on(convene(item.question)), item.answer))
        if progress:
            progress(len(held), len(items))
    return report_on(held, methods)

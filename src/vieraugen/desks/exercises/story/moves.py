"""The catalogue of moves: an attacker's techniques, and what defenders, clients and others do."""

import random
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from vieraugen.core.records import Record
from vieraugen.desks.exercises.estate import Kind
from vieraugen.desks.exercises.injects import Fact, Modality, Objective, Status, Team
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.records import Order
from vieraugen.desks.exercises.world import World
from vieraugen.texts import Text, say

Pace = Literal["fast", "investigation", "stealth", "shift"]
# A story ends where it began, in normal operation.
_STORY_ORDER = (*list(Phase)[1:], Phase.NORMAL_OPERATION)


class Move(Record):
    """`target` is the state that its asset must be in: "fresh" (running and untouched), "held"
    (running and compromised) or "up" (either); "hit" means all that were attacked or cut off.

    `kinds`, `exposed`, `personal_data` and `disrupts` say which assets suit it best. They bind
    only with `kinds_only`, since many asset lists say little about their systems.
    """

    key: str
    technique: str | None = None
    needs: tuple[Fact, ...] = ()
    unless: tuple[Fact, ...] = ()
    during_outage: bool = False
    gives: tuple[Fact, ...] = ()
    target: Literal["fresh", "held", "up", "hit"] | None = None
    kinds: tuple[Kind, ...] = ()
    kinds_only: bool = False
    exposed: bool = False
    personal_data: bool = False
    disrupts: bool = False
    effect: Status | None = None
    modality: Modality
    sender: str
    team: Team
    objective: Objective
    pace: Pace

    def possible_in(self, world: World) -> bool:
        return (
            all(fact in world.facts for fact in self.needs)
            and not any(fact in world.facts for fact in self.unless)
            and (bool(world.lost) or not self.during_outage)
        )

    def wording(self, part: Literal["title", "event", "response"], **values: object) -> Text:
        return say(f"move.{self.key}.{part}", **values)


@dataclass(frozen=True)
class Beat:
    """A place in a storyline, and the moves that can fill it. A low rank is told first."""

    position: int
    phase: Phase
    rank: float
    moves: tuple[Move, ...]


@cache
def moves() -> dict[str, Move]:
    return {key: Move(key=key, **fields) for key, fields in _read("moves.toml").items()}


def storyline(order: Order) -> list[Beat]:
    lines = _read("storylines.toml")
    chance = random.Random(f"{order.seed} ranks")
    beats: list[Beat] = []
    for phase in _STORY_ORDER:
        for line in (*lines[order.scenario].get(phase, ()), *lines["every"].get(phase, ())):
            rank, *keys = line.split()
            offered = tuple(moves()[key] for key in keys)
            beats.append(Beat(len(beats), phase, int(rank) + chance.random(), offered))
    return beats


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))

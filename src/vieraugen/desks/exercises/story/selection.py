"""Works out the legal moves, and chooses among them by the seed and the brief."""

import random
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Effect
from vieraugen.desks.exercises.phases import Phase, next_phases
from vieraugen.desks.exercises.records import Order
from vieraugen.desks.exercises.story.casting import Cast
from vieraugen.desks.exercises.story.moves import Beat, Move, Pace, storyline
from vieraugen.desks.exercises.world import World

OPENING_HOUR = 8
_HOUR, _DAY = 60, 24 * 60
_STEPS: dict[Pace, tuple[int, ...]] = {
    "fast": (5, 15, 30),
    "investigation": (2 * _HOUR, 4 * _HOUR, 6 * _HOUR),
    "stealth": (12 * _HOUR, _DAY, 3 * _DAY),
    "shift": (2 * _DAY, 5 * _DAY),
}
_WAKING_HOURS = range(7, 21)
_STEM = 7
# A move's key and its first asset, or "" for none.
Pairing = tuple[str, str]


@dataclass(frozen=True)
class Offer:
    move: Move
    assets: tuple[str, ...] = ()

    @property
    def pairing(self) -> Pairing:
        return self.move.key, self.assets[0] if self.assets else ""


@dataclass(frozen=True)
class Step:
    """An inject without its words. `amount` is what is demanded or stolen, if anything is."""

    beat: int
    phase: Phase
    minute: int
    move: Move
    assets: tuple[str, ...]
    amount: Decimal
    offered: int
    reserve: bool = False

    @property
    def effects(self) -> tuple[Effect, ...]:
        status = self.move.effect
        return tuple(Effect(asset=asset, status=status) for asset in self.assets) if status else ()

    def applied_to(self, world: World) -> World:
        facts = {**dict.fromkeys(self.move.gives, self.minute), **world.facts}
        changed = world.affected(self.effects)
        return replace(changed, minute=self.minute, phase=self.phase, facts=facts)


class Story:
    """Depends on the order and the assets alone: no model's reply can change what happens."""

    def __init__(self, order: Order, estate: Estate) -> None:
        self.order, self.estate = order, estate
        self.cast = Cast(estate, order)
        self.beats = storyline(order)
        wished = _stems(order.brief)
        self._wished = {
            move.key
            for beat in self.beats
            for move in beat.moves
            if wished & _stems(" ".join(vars(move.wording("title", firm="")).values()))
        }

    def offers(self, beat: Beat, world: World, spent: Collection[Pairing]) -> list[Offer]:
        """Every legal way to fill the beat."""
        if beat.phase not in next_phases(world.phase):
            return []
        possible = (move for move in beat.moves if move.possible_in(world))
        offers = (offer for move in possible for offer in self._aimed(move, world))
        return [offer for offer in offers if offer.pairing not in spent]

    def select(self, beat: Beat, offers: Sequence[Offer], world: World, first: bool) -> Step:
        chance = random.Random(f"{self.order.seed} beat {beat.position}")
        liking = {move.key: chance.random() + (move.key in self._wished) for move in beat.moves}

        def score(offer: Offer) -> float:
            move, assets = offer.move, offer.assets
            fit = self.cast.fit(move, self.estate[assets[0]]) if assets else 0
            reached = bool(assets) and assets[0] in world.statuses
            return liking[move.key] + fit + reached / 3 + chance.random() / 4

        chosen = max(offers, key=score)
        # Once the firm knows, its reporting clocks run: the story no longer skips days.
        hunted = "detected" in world.facts and "contained" not in world.facts
        pace = "investigation" if hunted and chosen.move.pace == "stealth" else chosen.move.pace
        minute = 0 if first else _later(world.minute, pace, chance)
        amount = Decimal(chance.randrange(15, 250) * 10_000)
        return Step(
            beat.position, beat.phase, minute, chosen.move, chosen.assets, amount, len(offers)
        )

    def course(
        self, world: World, spent: Collection[Pairing], after: int, count: int
    ) -> list[Step]:
        """The best `count` beats behind position `after` that are legal together, or fewer."""
        waiting = sorted(self.beats[after + 1 :], key=lambda beat: beat.rank)
        steps: list[Step] = []
        while len(steps) < count:
            for beat in waiting:
                positions = sorted([beat.position, *(step.beat for step in steps)])
                if longer := self.walk(positions, world, spent, first=after < 0):
                    steps = longer
                    waiting.remove(beat)
                    break
            else:
                break
        return steps

    def walk(
        self, positions: Iterable[int], world: World, spent: Collection[Pairing], first: bool
    ) -> list[Step] | None:
        """The steps for these beats, if each has a legal move."""
        steps: list[Step] = []
        used = set(spent)
        for position in positions:
            offers = self.offers(self.beats[position], world, used)
            if not offers:
                return None
            step = self.select(self.beats[position], offers, world, first and not steps)
            steps.append(step)
            used.add(Offer(step.move, step.assets).pairing)
            world = step.applied_to(world)
        return steps

    def reserve(
        self, worlds: Sequence[World], spent: Collection[Pairing]
    ) -> tuple[Step, World] | None:
        """A move that changes nothing, for the end of the phase that it belongs to."""
        ends = {world.phase: world for world in worlds[1:]}
        for beat in sorted(self.beats, key=lambda beat: beat.rank):
            if world := ends.get(beat.phase):
                offered = self.offers(beat, world, spent)
                if idle := [o for o in offered if not (o.move.gives or o.move.target)]:
                    step = self.select(beat, idle, world, first=False)
                    return replace(step, minute=world.minute, reserve=True), world
        return None

    def _aimed(self, move: Move, world: World) -> list[Offer]:
        if move.target is None:
            return [Offer(move)]
        if move.target == "hit":
            hit = tuple(asset for asset, status in world.statuses.items() if status != "online")
            return [Offer(move, hit)] if hit else []
        targets = [asset.id for asset in self.cast.targets(move, world)]
        if move.effect != "offline":
            return [Offer(move, (asset,)) for asset in targets]
        # What takes a system down takes its twin too, or there would be no crisis to practise.
        groups = (self.cast.with_partners(asset) for asset in targets)
        return [Offer(move, tuple(a for a in group if a not in world.down)) for group in groups]


def _later(minute: int, pace: Pace, chance: random.Random) -> int:
    """Prefers a step that ends by day: supervisors do not write at three in the morning."""
    for steps in (_STEPS[pace], _STEPS["stealth"][:1], _STEPS["stealth"][1:2]):
        by_day = [s for s in steps if (OPENING_HOUR + (minute + s) // _HOUR) % 24 in _WAKING_HOURS]
        if by_day:
            return minute + chance.choice(by_day)
    return minute + _DAY


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in re.findall(r"\w+", text.casefold()) if len(word) >= _STEM}

"""The simulated firm at one moment. It follows from the injects alone, so it is never stored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Effect, Fact, Inject, Status
from vieraugen.desks.exercises.phases import Phase


@dataclass(frozen=True)
class World:
    """`statuses` holds what injects did directly, and `facts` the minute each became true.

    `down` adds the assets that stand still because of others; `lost` is the part of `down` for
    which no redundant system took over.
    """

    estate: Estate
    minute: int = 0
    phase: Phase = Phase.NORMAL_OPERATION
    statuses: Mapping[str, Status] = field(default_factory=dict)
    facts: Mapping[Fact, int] = field(default_factory=dict)
    down: frozenset[str] = frozenset()
    lost: frozenset[str] = frozenset()
    loss: Decimal = Decimal(0)

    def status(self, asset: str) -> Status:
        own = self.statuses.get(asset, "online")
        return "offline" if asset in self.down and own != "isolated" else own

    @property
    def compromised(self) -> list[str]:
        return [asset for asset, status in self.statuses.items() if status == "compromised"]

    @property
    def functions_down(self) -> list[str]:
        return sorted({name for asset in self.lost for name in self.estate[asset].functions})

    def after(self, inject: Inject) -> "World":
        if inject.reserve:
            return self
        return replace(
            self.affected(inject.effects),
            minute=inject.minute,
            phase=inject.phase,
            facts={**dict.fromkeys(inject.facts, inject.minute), **self.facts},
            loss=self.loss + inject.loss,
        )

    def affected(self, effects: Iterable[Effect]) -> "World":
        changes = {e.asset: e.status for e in effects if e.asset in self.estate}
        if not changes:
            return self
        statuses = {**self.statuses, **changes}
        failed = [asset for asset, status in statuses.items() if status in ("offline", "isolated")]
        down, lost = self.estate.spread(failed)
        return replace(self, statuses=statuses, down=down, lost=lost)


def replay(estate: Estate, injects: Iterable[Inject]) -> list[World]:
    """The world at the start, and after each inject. A rejected inject changes nothing."""
    worlds = [World(estate)]
    for inject in injects:
        worlds.append(worlds[-1] if inject.status == "rejected" else worlds[-1].after(inject))
    return worlds

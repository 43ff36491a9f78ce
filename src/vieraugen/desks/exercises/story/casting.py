"""Which of the firm's assets a story is about. A few dozen, however long the list is."""

import random
import re
from collections import Counter
from functools import cached_property

from vieraugen.desks.exercises.estate import Asset, Estate
from vieraugen.desks.exercises.records import Order
from vieraugen.desks.exercises.story.moves import Move
from vieraugen.desks.exercises.world import World

_PER_KIND, _MOST_NAMED = 5, 8
_WEIGHT = {"critical": 3, "high": 2, "medium": 1, "low": 0}


class Cast:
    def __init__(self, estate: Estate, order: Order) -> None:
        self._estate = estate
        chance = random.Random(f"{order.seed} cast")
        brief = order.brief.casefold()

        def interest(asset: Asset) -> float:
            linked = bool(asset.functions) + bool(estate.dependants.get(asset.id))
            marked = asset.exposed + asset.personal_data
            return _WEIGHT[asset.criticality] + linked + marked + 2 * chance.random()

        # Sorted by id first, so that the order of a file's rows does not change the story.
        ranked = sorted(sorted(estate, key=lambda asset: asset.id), key=interest, reverse=True)
        self.named = [asset.id for asset in ranked if _is_named(asset, brief)][:_MOST_NAMED]
        taken: Counter[str] = Counter()
        self._assets = []
        for asset in ranked:
            taken[asset.kind] += 1
            if taken[asset.kind] <= _PER_KIND or asset.id in self.named:
                self._assets.append(asset)

    def targets(self, move: Move, world: World) -> list[Asset]:
        """The assets whose state allows the move."""
        states = {"fresh": ("online",), "held": ("compromised",)}
        allowed = states.get(move.target or "", ("online", "compromised"))
        return [
            asset
            for asset in self._assets
            if world.status(asset.id) in allowed
            and (asset.kind in move.kinds or not move.kinds_only)
        ]

    def fit(self, move: Move, asset: Asset) -> float:
        """Zero for an asset that is all that the move asks for; lower for a makeshift."""
        misfit = 3.0 * (bool(move.kinds) and asset.kind not in move.kinds)
        misfit += 3 * (asset.kind == "provider" and "provider" not in move.kinds)
        misfit += move.exposed and not asset.exposed
        misfit += move.personal_data and not asset.personal_data
        misfit += 2 * (move.disrupts and asset.id not in self._disruptive)
        misfit += (move.disrupts and asset.criticality != "critical") / 2
        misfit += (bool(move.kinds) and asset.kind not in move.kinds[:2]) / 3
        return 1.5 * (asset.id in self.named) - misfit

    def with_partners(self, asset: str) -> list[str]:
        return [asset, *sorted(self._estate.partners.get(asset, ()))]

    @cached_property
    def _disruptive(self) -> set[str]:
        """Those whose loss stops a business function."""
        return {
            asset.id
            for asset in self._assets
            if any(
                self._estate[lost].functions
                for lost in self._estate.spread(self.with_partners(asset.id))[1]
            )
        }


def _is_named(asset: Asset, brief: str) -> bool:
    names = (name.casefold() for name in (asset.id, asset.name, *asset.functions) if name)
    return any(
        name in brief and re.search(rf"(?<!\w){re.escape(name)}(?!\w\w)", brief) for name in names
    )

"""The firm's systems, and what depends on what."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import Field

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.records import Line, Record
from vieraugen.errors import BadInput
from vieraugen.store.columns import metadata
from vieraugen.store.database import Db

AssetId = Annotated[str, Field(min_length=1, max_length=120, pattern=r"^[^\r\n]*$")]
Criticality = Literal["critical", "high", "medium", "low"]
Kind = Literal[
    "server",
    "application",
    "database",
    "storage",
    "backup",
    "network",
    "firewall",
    "workstation",
    "directory",
    "mailserver",
    "website",
    "payment_system",
    "monitoring",
    "provider",
]

assets = sa.Table(
    "exercise_assets",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("asset", sa.JSON, nullable=False),
)


class Asset(Record):
    """`id` is what injects call it. Redundancy is mutual, whichever of the two states it."""

    id: AssetId
    name: Line = ""
    kind: Kind = "server"
    criticality: Criticality = "medium"
    functions: tuple[Line, ...] = ()
    depends_on: tuple[AssetId, ...] = ()
    redundant_with: tuple[AssetId, ...] = ()
    exposed: bool = False
    personal_data: bool = False
    owner: Line = ""
    location: Line = ""

    @property
    def label(self) -> str:
        return f"{self.id} ({self.name})" if self.name not in ("", self.id) else self.id


class Estate:
    """A list of assets, indexed. Refuses doubled ids and links to assets that are not in it."""

    def __init__(self, listed: Iterable[Asset]) -> None:
        self.assets: dict[str, Asset] = {}
        for asset in listed:
            if asset.id in self.assets:
                raise BadInput("estate.doubled", asset=asset.id)
            self.assets[asset.id] = asset
        self.dependants: dict[str, list[str]] = defaultdict(list)
        self.partners: dict[str, set[str]] = defaultdict(set)
        for asset in self:
            for other in (*asset.depends_on, *asset.redundant_with):
                if other not in self.assets:
                    raise BadInput("estate.dangling", asset=asset.id, other=other)
            for other in asset.depends_on:
                self.dependants[other].append(asset.id)
            for other in set(asset.redundant_with) - {asset.id}:
                self.partners[asset.id].add(other)
                self.partners[other].add(asset.id)

    def __iter__(self) -> Iterator[Asset]:
        return iter(self.assets.values())

    def __len__(self) -> int:
        return len(self.assets)

    def __contains__(self, asset_id: object) -> bool:
        return asset_id in self.assets

    def __getitem__(self, asset_id: str) -> Asset:
        return self.assets[asset_id]

    def spread(self, failed: Collection[str]) -> tuple[frozenset[str], frozenset[str]]:
        """The assets that stand still if `failed` do, and those of them that nothing replaces."""
        down = set(failed)
        lost: set[str] = set()
        waiting = list(down)
        while waiting:
            fallen = waiting.pop()
            # Its fall may also end the cover that it gave to a partner.
            for asset in (fallen, *self.partners.get(fallen, ())):
                if asset in down and asset not in lost and down >= self.partners.get(asset, set()):
                    lost.add(asset)
                    following = set(self.dependants.get(asset, ())) - down
                    down |= following
                    waiting += following
        return frozenset(down), frozenset(lost)


def load_assets(db: Db) -> list[Asset]:
    rows = db.scalars(sa.select(assets.c.asset).order_by(assets.c.position))
    return [Asset.model_validate(row) for row in rows]


@contextmanager
def changing_assets(ctx: Context) -> Iterator[list[Asset]]:
    """The firm's list, to be changed in place. Exercises keep the list that they were made with."""
    ctx.require_person()
    ctx.require("exercises", "approve")
    with ctx.store.write() as db:
        listed = load_assets(db)
        yield listed
        rows = [
            {"id": asset.id, "position": position, "asset": asset.model_dump(mode="json")}
            for position, asset in enumerate(Estate(listed))
        ]
        db.execute(assets.delete())
        if rows:
            db.execute(assets.insert(), rows)
        audit.record(ctx, db, "assets.changed", "assets", count=len(rows))

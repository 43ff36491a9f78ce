"""Importing, changing and removing the firm's assets."""

from collections.abc import Mapping

from vieraugen.core.context import Context
from vieraugen.desks.exercises.estate import Asset, load_assets, save_assets
from vieraugen.desks.exercises.inventory.reading import Reading, read_assets
from vieraugen.errors import NotFound
from vieraugen.services.tables.files import Source


def import_assets(
    ctx: Context,
    source: Source,
    chosen: Mapping[str, str] | None = None,
    sheet: str | None = None,
    replace: bool = False,
) -> Reading:
    """All or nothing. Known ids are updated and other assets kept, unless the list is replaced."""
    known = {} if replace else _current(ctx)
    reading = read_assets(source, chosen, sheet, known.values())
    save_assets(ctx, (known | {asset.id: asset for asset in reading.assets}).values())
    return reading


def add_asset(ctx: Context, asset: Asset) -> None:
    save_assets(ctx, [*_current(ctx).values(), asset])


def change_asset(ctx: Context, asset_id: str, changed: Asset | None) -> None:
    """None removes it. Links to it follow a new id, or go with it."""
    assets = _current(ctx)
    if asset_id not in assets:
        raise NotFound("inventory.unknown", asset=asset_id)

    def followed(links: tuple[str, ...]) -> tuple[str, ...]:
        if changed is None:
            return tuple(link for link in links if link != asset_id)
        return tuple(changed.id if link == asset_id else link for link in links)

    def relinked(asset: Asset) -> Asset:
        needs, partners = followed(asset.depends_on), followed(asset.redundant_with)
        return asset.model_copy(update={"depends_on": needs, "redundant_with": partners})

    kept = (changed if asset.id == asset_id else asset for asset in assets.values())
    save_assets(ctx, [relinked(asset) for asset in kept if asset])


def _current(ctx: Context) -> dict[str, Asset]:
    with ctx.store.read() as db:
        return {asset.id: asset for asset in load_assets(db)}

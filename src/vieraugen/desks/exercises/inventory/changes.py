"""Importing, changing and removing the firm's assets."""

from collections.abc import Mapping

from vieraugen.core.context import Context
from vieraugen.desks.exercises.estate import Asset, changing_assets, load_assets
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
    with ctx.store.read() as db:
        known = [] if replace else load_assets(db)
    reading = read_assets(source, chosen, sheet, known)
    with changing_assets(ctx) as listed:
        kept = [] if replace else listed
        listed[:] = {asset.id: asset for asset in (*kept, *reading.assets)}.values()
    return reading


def add_asset(ctx: Context, asset: Asset) -> None:
    with changing_assets(ctx) as listed:
        listed.append(asset)


def change_asset(ctx: Context, asset_id: str, changed: Asset | None) -> None:
    """None removes it. Links to it follow a new id, or go with it."""

    def followed(links: tuple[str, ...]) -> tuple[str, ...]:
        if changed is None:
            return tuple(link for link in links if link != asset_id)
        return tuple(changed.id if link == asset_id else link for link in links)

    def relinked(asset: Asset) -> Asset:
        needs, partners = followed(asset.depends_on), followed(asset.redundant_with)
        return asset.model_copy(update={"depends_on": needs, "redundant_with": partners})

    with changing_assets(ctx) as listed:
        if all(asset.id != asset_id for asset in listed):
            raise NotFound("inventory.unknown", asset=asset_id)
        kept = (changed if asset.id == asset_id else asset for asset in listed)
        listed[:] = [relinked(asset) for asset in kept if asset]

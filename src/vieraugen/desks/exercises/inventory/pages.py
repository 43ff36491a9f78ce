"""The asset list, its graph, its import, and each asset's form."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile

from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.exercises.estate import Asset, Estate, load_assets
from vieraugen.desks.exercises.inventory import changes, drawing, words
from vieraugen.errors import BadInput, NotFound
from vieraugen.services.tables import Upload, parse_map
from vieraugen.surfaces.web import forms
from vieraugen.surfaces.web.shell import Ctx, Page, Posted, redirect, render
from vieraugen.texts import Text, say

router = APIRouter(prefix="/assets")
_PAGE_SIZE = 100
_MOST_DRAWN = 60


@router.get("")
def asset_list(request: Request, ctx: Ctx, q: str = "", page: Page = 1) -> Response:
    return _list_page(request, ctx, q, page)


@router.post("/import")
def import_file(
    request: Request,
    ctx: Ctx,
    file: UploadFile,
    maps: Annotated[str, Form()] = "",
    replace: Annotated[bool, Form()] = False,
) -> Response:
    try:
        chosen = parse_map(filter(str.strip, maps.splitlines()))
        upload = Upload(file.filename or "", file.file.read())
        reading = changes.import_assets(ctx, upload, chosen, replace=replace)
    except BadInput as error:
        return _list_page(request, ctx, problem=error.text, maps=maps)
    done = say("inventory.imported", count=len(reading.assets))
    return _list_page(request, ctx, notes=[done, *reading.notes])


@router.get("/edit")
def asset_form(request: Request, ctx: Ctx, asset: str = "") -> Response:
    return _asset_page(request, ctx, asset)


@router.post("/edit")
def save(request: Request, ctx: Ctx, posted: Posted, asset: str = "") -> Response:
    values = forms.Form(ctx, Asset).read(posted)
    try:
        if asset:
            changes.change_asset(ctx, asset, parse(Asset, values))
        else:
            changes.add_asset(ctx, parse(Asset, values))
    except BadInput as error:
        return _asset_page(request, ctx, asset, values, error.text)
    return redirect("/assets")


@router.post("/remove")
def remove(ctx: Ctx, asset: str) -> Response:
    changes.change_asset(ctx, asset, None)
    return redirect("/assets")


def _estate(ctx: Context) -> Estate:
    with ctx.store.read() as db:
        return Estate(load_assets(db))


def _drawn(estate: Estate, ids: Iterable[str]) -> drawing.Drawing:
    return drawing.draw({id: estate[id].depends_on for id in islice(ids, _MOST_DRAWN)})


def _list_page(
    request: Request,
    ctx: Context,
    q: str = "",
    page: int = 1,
    problem: Text | None = None,
    notes: Iterable[Text] = (),
    maps: str = "",
) -> Response:
    estate = _estate(ctx)
    found = [
        asset
        for asset in estate
        if q.casefold() in " ".join((asset.label, asset.location, *asset.functions)).casefold()
    ]
    linked = [asset.id for asset in found if asset.depends_on or asset.id in estate.dependants]
    return render(
        request,
        "assets.html",
        422 if problem else 200,
        estate=estate,
        assets=found[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE],
        graph=_drawn(estate, linked),
        linked=len(linked),
        q=q,
        page=page,
        more=len(found) > page * _PAGE_SIZE,
        problem=problem,
        notes=list(notes),
        maps=maps,
        columns=[field.name for field in words.fields()],
    )


def _asset_page(
    request: Request,
    ctx: Context,
    asset_id: str,
    values: Mapping[str, Any] | None = None,
    problem: Text | None = None,
) -> Response:
    estate = _estate(ctx)
    if asset_id and asset_id not in estate:
        raise NotFound("inventory.unknown", asset=asset_id)
    asset = estate.assets.get(asset_id)
    down, lost = estate.spread([asset_id] if asset else [])
    near = [asset_id, *asset.depends_on, *estate.dependants.get(asset_id, ())] if asset else []
    return render(
        request,
        "asset.html",
        422 if problem else 200,
        estate=estate,
        asset=asset,
        fields=forms.Form(ctx, Asset).fields(values or (asset.model_dump() if asset else {})),
        graph=_drawn(estate, dict.fromkeys([*near, *sorted(down)])),
        down=down,
        functions=sorted({name for id in lost for name in estate[id].functions}),
        problem=problem,
    )

"""Changing, moving, regenerating, adding and importing the injects of a draft."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Form, Request, Response, UploadFile

from vieraugen.core.context import Context
from vieraugen.core.records import Line, Prose, Record, parse
from vieraugen.desks.exercises import editing, importing, records
from vieraugen.desks.exercises.estate import AssetId
from vieraugen.desks.exercises.injects import Effect, Fact, Modality, Objective, Offset, Team
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.web.exercises import timeline_page
from vieraugen.errors import BadInput, ModelError, NotFound, Refused
from vieraugen.services.tables import Upload, parse_map
from vieraugen.surfaces.web import forms
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.texts import Text, join

router = APIRouter(prefix="/exercises")
Seen = Annotated[int, Form(alias="revision")]
_NEW = "new"
_MOST_SUGGESTED = 500


class InjectForm(Record):
    """The part of an inject that a person writes, in the order of the form."""

    title: Line = ""
    time_offset: Offset
    phase: Phase
    modality: Modality = Modality.EMAIL
    source: Line = ""
    target: Line = ""
    content: Prose
    expected_response: Prose = ""
    team: Team = "crisis_team"
    objective: Objective = "escalate"
    mitre_id: Line | None = None
    affected_assets: tuple[AssetId, ...] = ()
    loss: Decimal = Decimal(0)
    reserve: bool = False
    effects: tuple[Effect, ...] = ()


def _at(id: int, key: str) -> Response:
    return redirect(f"/exercises/{id}#{key}")


@router.get("/{id:int}/injects/{key}")
def inject_form(request: Request, ctx: Ctx, id: int, key: str) -> Response:
    return _form_page(request, ctx, id, key)


@router.post("/{id:int}/injects/{key}")
def save(request: Request, ctx: Ctx, id: int, key: str, seen: Seen, posted: Posted) -> Response:
    typed, facts = forms.Form(ctx, InjectForm).read(posted), {"facts": posted.getlist("facts")}
    try:
        values = parse(InjectForm, typed).model_dump() | facts
        if key == _NEW:
            key = max(i.inject_id for i in editing.add(ctx, id, [values], seen).injects)
        else:
            editing.change(ctx, id, key, values, seen)
    except (BadInput, Refused) as error:
        return _form_page(request, ctx, id, key, typed | facts, error.text)
    return _at(id, key)


@router.post("/{id:int}/injects/{key}/move")
def move(
    request: Request,
    ctx: Ctx,
    id: int,
    key: str,
    seen: Seen,
    time: Annotated[str, Form()],
    follow: Annotated[bool, Form()] = False,
) -> Response:
    hours, _, minutes = time.strip().upper().removeprefix("T+").partition(":")
    try:
        editing.move(ctx, id, key, f"T+{hours:0>2}:{minutes}", follow, seen)
    except (BadInput, Refused) as error:
        return timeline_page(request, ctx, id, error.text)
    return _at(id, key)


@router.post("/{id:int}/injects/{key}/regenerate")
def regenerate(request: Request, ctx: Ctx, id: int, key: str, seen: Seen) -> Response:
    try:
        editing.regenerate(ctx, id, key, seen)
    except (ModelError, Refused) as error:
        return timeline_page(request, ctx, id, error.text)
    return _at(id, key)


@router.post("/{id:int}/injects/{key}/remove")
def remove(ctx: Ctx, id: int, key: str, seen: Seen) -> Response:
    editing.remove(ctx, id, key, seen)
    return redirect(f"/exercises/{id}")


@router.post("/import")
def import_file(
    ctx: Ctx,
    file: UploadFile,
    exercise: Annotated[int | None, Form()] = None,
    maps: Annotated[str, Form()] = "",
) -> Response:
    """Into a draft, or else as a new exercise."""
    chosen = parse_map(filter(str.strip, maps.splitlines()))
    upload = Upload(file.filename or "", file.file.read())
    return redirect(f"/exercises/{importing.import_injects(ctx, exercise, upload, chosen).id}")


def _form_page(
    request: Request,
    ctx: Context,
    id: int,
    key: str,
    typed: Mapping[str, Any] | None = None,
    problem: Text | None = None,
) -> Response:
    with ctx.store.read() as db:
        exercise, estate = records.load(db, id), records.load_estate(db, id)
    injects = {inject.inject_id: inject for inject in exercise.injects}
    inject = injects.get(key)
    if inject:
        stored = {**inject.model_dump(mode="json"), "affected_assets": inject.assets}
    elif key == _NEW:
        last = exercise.injects[-1:]
        stored = last[0].model_dump(mode="json", include={"time_offset", "phase"}) if last else {}
    else:
        raise NotFound("exercise.no_inject", inject=key, known=join(injects))
    values = typed or stored
    holding = [fact for fact in values.get("facts", ()) if fact in get_args(Fact)]
    suggestions = {"asset": list(estate.assets)[:_MOST_SUGGESTED]}
    return render(
        request,
        "exercise_inject.html",
        422 if problem else 200,
        exercise=exercise,
        key=key,
        inject=inject,
        fields=forms.Form(ctx, InjectForm).fields(values, suggestions),
        facts={fact: fact in holding for fact in (*holding, *get_args(Fact))},
        problem=problem,
    )

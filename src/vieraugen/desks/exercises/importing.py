"""Reads injects from the spreadsheet that a facilitator already has, or from our own MSEL."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.exercises import editing, records
from vieraugen.desks.exercises.attack.catalogue import starter
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.injects import Fact, Inject, Modality, Objective, Team, offset_of
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.records import Exercise, Order
from vieraugen.desks.exercises.story.moves import moves
from vieraugen.errors import BadInput
from vieraugen.services.tables.files import Source
from vieraugen.services.tables.mapping import Field, key
from vieraugen.services.tables.table import Row, Table, read
from vieraugen.texts import join, say

_FIELDS = (
    Field("time_offset", aliases=("Time", "Zeit", "Offset", "Inject time"), required=True),
    Field("content", aliases=("Message", "Nachricht", "Text", "Inhalt"), required=True),
    Field("source", aliases=("From", "Von", "Absender", "Sender")),
    Field("target", aliases=("To", "An", "Empfänger", "Recipient")),
    Field("modality", aliases=("Mode", "Kanal", "Channel", "Inject mode")),
    Field("phase"),
    Field("team"),
    Field("title", aliases=("Titel", "Subject", "Betreff")),
    Field("expected_response", aliases=("Erwartete Reaktion", "Expected player action")),
    Field("objective", aliases=("Ziel", "Übungsziel")),
    Field("affected_assets", aliases=("Assets", "Systems", "Systeme", "Betroffene Assets")),
    Field("mitre_id", aliases=("Technique", "Technik", "ATT&CK")),
    Field("reserve"),
)
_CHOICES: dict[str, tuple[str, ...]] = {
    "modality": tuple(Modality),
    "phase": tuple(Phase),
    "team": get_args(Team),
    "objective": get_args(Objective),
}
_SHORT_MODES = {
    "siem": Modality.SIEM,
    "mail": Modality.EMAIL,
    "phone": Modality.CALL,
    "call": Modality.CALL,
    "telefon": Modality.CALL,
    "news": Modality.NEWS,
    "presse": Modality.NEWS,
}
_YES_NO = {
    **dict.fromkeys(("yes", "ja", "x", "true", "wahr", "1"), True),
    **dict.fromkeys(("no", "nein", "false", "falsch", "0"), False),
}
_TIME = re.compile(r"(?:T\s*)?\+?\s*([0-9]{1,4}):([0-5][0-9])(?::00)?", re.I)


def import_injects(
    ctx: Context,
    exercise_id: int | None,
    source: Source,
    chosen: Mapping[str, str] | None = None,
    revision: int | None = None,
) -> Exercise:
    """Adds all rows to a draft, or none. Without an id, they make a new exercise."""
    ctx.require_person()
    ctx.require("exercises", "propose")
    table, added = read(source, _FIELDS, chosen), []
    for row in table.rows():
        added.append(_values(table, row))
        if len(added) > editing.MOST_IN_A_DRAFT:
            raise BadInput("exercise.too_many", limit=editing.MOST_IN_A_DRAFT)
    if not added:
        raise BadInput("exercise.no_rows", file=table.sheet.file)
    if exercise_id is None:
        with ctx.store.write() as db:
            blank, assets = jobs.blank(ctx, db, Order(language=ctx.language))
            named = blank.model_copy(update={"title": table.sheet.file[:300], "state": "draft"})
            exercise_id = records.add(ctx, db, named, assets).id
    added.sort(key=lambda values: (len(values["time_offset"]), values["time_offset"]))
    return editing.add(ctx, exercise_id, added, revision)


def _values(table: Table, row: Row) -> dict[str, Any]:
    values = {name: cell for name, cell in row.values.items() if cell is not None}
    time = _TIME.fullmatch(values.get("time_offset", ""))
    if not time:
        cause = say("exercise.no_offset", value=values.get("time_offset", ""))
        raise table.error(row.number, "time_offset", cause)
    values["time_offset"] = offset_of(int(time[1]) * 60 + int(time[2]))
    for name in values.keys() & {*_CHOICES, "reserve"}:
        known = _spellings(name)
        if key(values[name]) in known:
            values[name] = known[key(values[name])]
        elif name == "objective":  # a facilitator's own objective is kept, in words
            own = values.pop(name)
            values["expected_response"] = f"{values.get('expected_response', '')}\n{own}"
        else:
            choices = join(_CHOICES.get(name, (True, False)))
            raise table.error(row.number, name, say("exercise.no_choice", choices=choices))
    listed = filter(None, map(str.strip, re.split(r"[,;\n]", values.pop("affected_assets", ""))))
    values = {"source": "", "target": "", "modality": Modality.EMAIL, **values}
    values["technical_metadata"] = {"affected_assets": tuple(listed)}
    values["facts"] = _achieved(values.get("mitre_id", ""))
    try:
        parse(Inject, {"inject_id": "INJ-001", "phase": Phase.INITIAL_INCIDENT, **values})
    except BadInput as error:
        raise BadInput(
            "exercise.row", file=table.sheet.file, row=row.number, cause=error.text
        ) from None
    return values


def _achieved(technique: str) -> tuple[Fact, ...]:
    """A spreadsheet does not say what an attack achieves; its technique does."""
    for move in moves().values():
        if technique and move.technique and move.technique.startswith(technique):
            return move.gives
    known = starter().get(technique)
    return ("access",) if known and "initial-access" in known.tactics else ()


def _spellings(name: str) -> dict[str, object]:
    if name == "reserve":
        return dict(_YES_NO)
    spellings: dict[str, object] = dict(_SHORT_MODES) if name == "modality" else {}
    for choice in _CHOICES[name]:
        wording = say(f"choice.{choice}")
        spellings |= dict.fromkeys(map(key, (choice, wording.de, wording.en)), choice)
    return spellings

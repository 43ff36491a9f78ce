"""The tool `change_claim`: a new status, handler, amount or note for one claim, as a proposal."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin, Source
from vieraugen.core.findings import Finding, ran
from vieraugen.core.prompts import exchanges, prompts_beside, quotes
from vieraugen.core.tools import Outcome, Tool, announce
from vieraugen.core.turn import Turn, readable
from vieraugen.desks.claims import records
from vieraugen.desks.claims.actions import UpdateClaim
from vieraugen.desks.claims.dataset import claims_query
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.errors import NotFound, Refused
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services.figures import Figure, find_figures, unfounded_figures, without_identifiers
from vieraugen.services.periods import find_periods, upcoming
from vieraugen.store.database import Db
from vieraugen.texts import say, verbatim

_AMOUNTS = ("estimated_cost", "reserve", "paid")
_WITH_DIGIT = re.compile(r"(?=[\w/-]*\d)\w[\w/-]+\w")
_CLAIM_NUMBER = re.compile(r"\b[A-Za-z]+[-/]\d[\w/-]*")
_MOST_CHOICES = 6


class ChangeClaim(Tool):
    name = "change_claim"
    dictated = True
    agent = claims_query.agent
    description = "Set a claim's status, handler, reserve or cost, or add a note to it."
    requests = ("Gib S-2291 an Frau Roth ab",)

    def prompts(self) -> list[Prompt]:
        wording = prompts_beside(__file__)["change"]
        return [Prompt(self.system(wording["system"]), "", exchanges(wording["examples"]))]

    async def recognises(self, turn: Turn) -> list[tuple[str, str]]:
        written = {w.upper(): w for w in _WITH_DIGIT.findall(turn.request) if not w.isdigit()}
        if not (written and turn.ctx.may(turn.ctx.registry.area_of(self.name), "view")):
            return []
        named = await turn.read(lambda db: _numbered(db, " ".join(written.values())))
        noun = "Schaden" if turn.ctx.language == "de" else "claim"
        return [(written[claim.claim_number.upper()], noun) for claim in named]

    async def use(self, turn: Turn) -> Outcome:
        request, today = turn.request, turn.ctx.today()
        named, statuses = await turn.read(lambda db: (_numbered(db, request), records.statuses(db)))
        rest = without_identifiers(request)
        periods = find_periods(rest, today, upcoming(today))
        days = {period.written: period.first for period in periods if not period.written.isdigit()}
        figures = {
            figure.written: figure
            for figure in find_figures(rest, turn.ctx.language)
            if figure.written not in (claim.claim_number for claim in named)
            and not any(p.start <= figure.start < p.end and p.written in days for p in periods)
        }
        offered = {
            **dict.fromkeys(("claimant", "assignee"), quotes(request, 3)),
            "status": one_of(statuses),
            **dict.fromkeys(_AMOUNTS, one_of(figures)),
            "follow_up_on": one_of(days),
            "note": words(500),
        }
        schema = record({"is": one_of(["change", "question", "pay out or delete"])}, offered)
        prompt = replace(self.prompts()[0], text=request, schema=schema)
        best = (await turn.refined(prompt, lambda marks: _overlooked(marks, figures))).best
        marks = readable(best)
        if marks["is"] == "question":
            return Outcome(instead=claims_query.name)
        if marks["is"] != "change":
            raise Refused("claim.cannot_pay")

        meant = named or await turn.read(lambda db: _otherwise(db, turn, marks.get("claimant")))
        if len(meant) != 1:
            numbers = tuple(claim.claim_number for claim in meant)
            return Outcome([Question(say("claim.which"), numbers)], marks)
        claim = meant[0]
        values: dict[str, Any] = {key: marks[key] for key in ("status", "assignee") if key in marks}
        values |= {key: figures[marks[key]].value for key in _AMOUNTS if key in marks}
        if "follow_up_on" in marks:
            values["follow_up_on"] = days[marks["follow_up_on"]]
        if "note" in marks:
            values["history_note"] = marks["note"]
        if not values:
            return Outcome([Question(say("claim.what_changes", number=claim.claim_number))], marks)
        doubts = [replace(finding, severity="warning") for finding in best.errors]
        doubts += unfounded_figures(marks.get("note", ""), request, field="history_note")
        origin = Origin(
            (Source(verbatim(claim.claim_number), claim.link),),
            (ran("claim-from-request", doubts),),
        )
        card = await turn.propose(UpdateClaim.name, {"claim": f"#{claim.id}", **values}, origin)
        return Outcome(announce(card), marks, notes={"link": claim.link})


def _overlooked(marks: Mapping[str, Any], figures: Mapping[str, Figure]) -> Iterator[Finding]:
    """In "from 500 to 800 €" the new amount comes last."""
    money = [written for written, figure in figures.items() if figure.currency]
    used = " ".join(marks.get(key, "") for key in (*_AMOUNTS, "note"))
    if marks["is"] == "change" and money and money[-1] not in used:
        yield Finding.error("query-unused", words=money[-1])


def _numbered(db: Db, request: str) -> list[Claim]:
    """An answer to "which claim?" is the last line, and settles it."""
    for text in (request.splitlines()[-1], request):
        written = {s for word in _WITH_DIGIT.findall(text)[:20] for s in (word, word.upper())}
        if found := records.where(db, claims.c.claim_number.in_(written), limit=_MOST_CHOICES):
            return found
    return []


def _otherwise(db: Db, turn: Turn, claimant: str | None) -> list[Claim]:
    """Those of the person named; or else the one that was just shown or changed."""
    if mistyped := _CLAIM_NUMBER.search(turn.request):
        raise NotFound("claim.unknown", claim=mistyped[0])
    if names := re.findall(r"(?i)\b(?!frau\b|herrn?\b|mrs\b)\w{3,}", claimant or ""):
        having = (claims.c.claimant_name.icontains(name, autoescape=True) for name in names)
        return records.where(db, *having, limit=_MOST_CHOICES)
    shown = re.fullmatch(r"/claims/(\d+)", turn.last_notes.get("link") or "")
    if shown:
        return [records.load(db, int(shown[1]))]
    return _numbered(db, turn.history[-1].request) if turn.history else []

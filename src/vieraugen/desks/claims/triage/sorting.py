"""Triage of one mail: read it, find its claim, and put the proposals in the inbox."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from vieraugen.core import cards, proposals
from vieraugen.core.context import Context
from vieraugen.core.turn import Turn
from vieraugen.core.usage import Metered
from vieraugen.desks.claims.fields import shown
from vieraugen.desks.claims.records import Claim
from vieraugen.desks.claims.triage import matching, proposing, results
from vieraugen.desks.claims.triage.matching import Match
from vieraugen.desks.claims.triage.proposing import Suggestion
from vieraugen.desks.claims.triage.reading import Fill, Reader, Reading
from vieraugen.desks.claims.triage.results import Traced, Triage, mail_cards, triaged
from vieraugen.errors import BadReply
from vieraugen.models import Prompt
from vieraugen.models.loop import block_on
from vieraugen.services.figures import unfounded_figures
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.mailbox import Mail
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

AGENT = "triage_agent"


def triage(ctx: Context, mail_id: int, *, background: bool = False) -> Triage:
    """With no model, code does its part alone. In the `background`, chat goes first."""
    ctx.require("claims", "propose")
    with ctx.store.read() as db:
        reader = Reader(mailbox.load(db, mail_id))
    model = Metered(ctx, AGENT)
    if model.readiness().state == "off":
        return _save(ctx, reader, reader.without_model(), [say("triage.no_model")])[0]

    async def fill(prompt: Prompt) -> dict[str, Any]:
        assert prompt.schema
        asked = replace(prompt, background=background, temperature=ctx.models.temperature(AGENT))
        return (await model.complete(asked)).parsed(prompt.schema)

    ctx = ctx.acting(replace(ctx.actor, model=model.name))
    return _save(ctx, reader, *block_on(_read(ctx, reader, fill)))[0]


async def triage_in_chat(turn: Turn, mail: Mail) -> Triage:
    turn.ctx.require("claims", "propose")
    reader = await asyncio.to_thread(Reader, mail)
    reading, remarks = await _read(turn.ctx, reader, turn.fill)
    result, made = await asyncio.to_thread(_save, turn.ctx, reader, reading, remarks, turn)
    for proposal_id in made:
        turn.journal.add("proposal", id=proposal_id, revision=1)
    return result


async def _read(ctx: Context, reader: Reader, fill: Fill) -> tuple[Reading, list[Text]]:
    try:
        reading = await reader.read(fill, ctx.language)
    except BadReply as error:
        return reader.without_model(), [error.text]
    sources = [reader.mail.author, *(passage.text for passage in reader.passages)]
    return reading, [finding.text for finding in unfounded_figures(reading.summary, *sources)]


def _save(
    ctx: Context, reader: Reader, reading: Reading, remarks: list[Text], turn: Turn | None = None
) -> tuple[Triage, list[int]]:
    """One transaction, which makes no card that the mail has already: so it can be repeated."""
    mail, made = reader.mail, []
    with ctx.store.write() as db:
        match = matching.find(db, mail, reader.clues)
        claim = proposing.claim_meant(match, reading)
        earlier = (cards.load(db, id_) for id_ in results.card_ids(db, mail.id))
        taken = {_purpose(card.action) for card in earlier if card.status != "rejected"}
        for suggestion in _suggestions(ctx, db, mail, reading, match, claim):
            if _purpose(suggestion.action) not in taken:
                made.append(file_card(ctx, db, mail, suggestion, turn))
        relevant = reading.fields if reading.reports_damage else {}
        fields = [
            Traced(field=name, value=shown(found.value), passage=found.passage)
            for name, found in (proposing.news(mail, reading, claim) if claim else relevant).items()
        ]
        row = {
            "category": reading.category,
            "summary": reading.summary,
            "claim_id": claim.id if claim else None,
            "fields": fields,
            "remarks": [*_placement(db, mail, match, claim, made), *remarks],
            "model": ctx.actor.model,
        }
        db.execute(triaged.delete().filter_by(mail_id=mail.id))
        db.execute(triaged.insert().values(mail_id=mail.id, **to_jsonable_python(row)))
        return results.of_mails(db, [mail.id])[mail.id], made


def file_card(
    ctx: Context, db: Db, mail: Mail, suggestion: Suggestion, turn: Turn | None = None
) -> int:
    prepared = proposals.prepare(ctx, db, suggestion.action, suggestion.draft)
    origin = replace(suggestion.origin, run=turn.run.id if turn else None)
    proposal_id = proposals.add(ctx, db, prepared, origin, turn.run.conversation if turn else None)
    db.execute(mail_cards.insert().values(mail_id=mail.id, proposal_id=proposal_id))
    return proposal_id


def _purpose(action: str) -> str:
    """Opening a claim and adding to one are two ways to file the same mail."""
    return action.partition(".")[0]


def _suggestions(
    ctx: Context, db: Db, mail: Mail, reading: Reading, match: Match | None, claim: Claim | None
) -> Iterator[Suggestion]:
    if match and claim:
        yield proposing.update(ctx, db, mail, reading, match, claim)
        if reading.category != "to_respond":
            return
    elif _opens_a_claim(db, mail, reading, match):
        yield proposing.new_claim(ctx, db, mail, reading, match)
    else:
        return
    if reply := proposing.reply(ctx, db, mail, reading, claim):
        yield reply


def _opens_a_claim(db: Db, mail: Mail, reading: Reading, match: Match | None) -> bool:
    named = match and match.names_the_claim
    return reading.reports_damage and not (
        named or results.waiting_claim_of_thread(db, mail.thread)
    )


def _placement(
    db: Db, mail: Mail, match: Match | None, claim: Claim | None, made: list[int]
) -> Iterator[Text]:
    if match:
        yield proposing.explained(match)
        if not claim and not made and len(match.claims) > 1:
            yield say("triage.choose")
    waiting = results.waiting_claim_of_thread(db, mail.thread)
    if not claim and waiting and waiting not in results.card_ids(db, mail.id):
        yield say("triage.thread_waits", id=waiting)

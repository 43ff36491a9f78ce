"""The tool that drafts a reply. Code chooses the recipient; the model writes the sentences."""

import re
from dataclasses import replace

from vieraugen.assistant.language import language_of
from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin, Source
from vieraugen.core.findings import Finding, ran
from vieraugen.core.prompts import LANGUAGE_NAMES, clipped
from vieraugen.core.tools import Outcome, Tool, announce
from vieraugen.core.turn import Turn, readable
from vieraugen.desks.claims.triage import sorting
from vieraugen.desks.claims.triage.selection import (
    Selection,
    closest,
    last_shown,
    prompt_from,
    sender_and_topic,
    sender_named,
    stated,
    subject_named,
)
from vieraugen.models import Prompt
from vieraugen.models.schemas import record, words
from vieraugen.services.figures import unfounded_figures
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.drafts import framed
from vieraugen.services.mail.mailbox import Mail
from vieraugen.services.mail.sentences import tidied
from vieraugen.services.query.mentions import names_an_extreme
from vieraugen.texts import say

_SEND = "mail.send"
_OF_THEIR_MAIL = 500
_CONTENT = re.compile(r"[:,]| (?:dass|und|that|and) ")


class AnswerMail(Tool):
    name = "answer_mail"
    dictated = True
    agent = sorting.AGENT
    description = "Reply to a mail that came in."
    requests = (
        "Antworte ihr, dass wir Fotos brauchen",
        "Reply to Hale's mail and say thanks",
    )

    def prompts(self) -> list[Prompt]:
        return [prompt_from("address"), prompt_from("write")]

    async def use(self, turn: Turn) -> Outcome:
        last, card = turn.continues, await turn.open_card(_SEND)
        notes = last.notes if last and last.name == self.name else None
        if card and notes and card.draft["answers"] == notes["mail"]:
            request = f"{notes['request']}\n{turn.request}"
            mail = await turn.read(lambda db: mailbox.load(db, notes["mail"]))
            body, origin = await _write(turn, request, mail)
            card = await turn.revise(card, {"body": body}, origin)
        else:
            if not (meant := await _mail_meant(turn)):
                return Outcome([Question(say("triage.which_mail"))])
            request, mail = turn.request, meant
            body, origin = await _write(turn, request, mail)
            card = await turn.propose(_SEND, {"answers": mail.id, "body": body}, origin)
        return Outcome(announce(card), card.draft, notes={"mail": mail.id, "request": request})


async def _mail_meant(turn: Turn) -> Mail | None:
    """The latest that fits; where the request names none, the one that was just shown."""
    lines = re.sub(r"(?i)^(?:re|aw): ", "Re ", turn.request).splitlines()
    opening = " ".join(_CONTENT.split(line)[0] for line in lines)
    schema = record(optional=sender_and_topic(opening))
    prompt = replace(prompt_from("address"), text=turn.request, schema=schema)
    named = readable((await turn.refined(prompt)).best) if schema["properties"] else {}
    person, about = (stated(named, key) for key in ("person", "about"))
    person = person or await turn.read(lambda db: sender_named(db, opening))
    about = about or ("" if person else await turn.read(lambda db: subject_named(db, opening)))
    shown = None if person or about else last_shown(turn)
    if not (person or about or shown or names_an_extreme(turn.request)):
        return None
    wanted = Selection(person=person, about="" if person else about, mail_id=shown)
    selection = await closest(turn, wanted)
    return await turn.read(lambda db: selection.find(db, 1)[0][0])


def _times_in(text: str) -> list[str]:
    """A reply may repeat the sender's day or hour. Their amounts and accounts stay flagged."""
    return re.findall(r"\b\d\d?:\d\d\b|\b\d\d?\.\d\d?\.\d{0,4}|\b\d\d? Uhr", text)


async def _write(turn: Turn, request: str, mail: Mail) -> tuple[str, Origin]:
    start = " ".join(mail.text[:2000].split())
    language = language_of(start, turn.ctx.language)
    lines = (
        f"Their mail: {clipped(start, _OF_THEIR_MAIL)}",
        f"Request: {request}",
        f"Write in {LANGUAGE_NAMES[language]}.",
    )
    schema = record({"text": words(900)})
    prompt = replace(prompt_from("write"), text="\n".join(lines), schema=schema)
    sources = request, mail.subject, *_times_in(start)
    written = tidied((await turn.fill(prompt))["text"], *sources)
    findings = [
        *unfounded_figures(written, *sources, field="body"),
        Finding.warning("triage-model-read", "body", mail=mail.label),
    ]
    body = await turn.read(lambda db: framed(turn.ctx, db, written, mail.sender_name, language))
    return body, Origin((Source(mail.label, mail.link),), (ran("triage-wording", findings),))

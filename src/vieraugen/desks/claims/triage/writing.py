"""The tool that drafts a mail. Code chooses the recipient; the model writes the sentences."""

from dataclasses import dataclass, replace
from typing import Any

from vieraugen.assistant.language import language_of
from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin, Source
from vieraugen.core.findings import Finding, ran
from vieraugen.core.prompts import clipped
from vieraugen.core.tools import Outcome, Tool, announce
from vieraugen.core.turn import Turn
from vieraugen.desks.claims.triage import sorting
from vieraugen.desks.claims.triage.reading import LANGUAGE_NAMES
from vieraugen.desks.claims.triage.selection import Selection, last_shown, prompt_from, stated
from vieraugen.errors import NotFound
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services import contacts
from vieraugen.services.figures import unfounded_figures
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.addresses import addresses_in
from vieraugen.services.mail.drafts import framed
from vieraugen.services.mail.mailbox import Mail
from vieraugen.store.database import Db
from vieraugen.texts import say

_OF_THEIR_MAIL = 500


@dataclass(frozen=True)
class _Addressee:
    """A reply goes where the answered mail says; any other mail, `to` these addresses."""

    name: str = ""
    to: tuple[str, ...] = ()
    answered: Mail | None = None


class WriteMail(Tool):
    name = "write_mail"
    agent = sorting.AGENT
    description = "Drafts a reply or a new plain mail."
    requests = ("Antworte ihr, dass wir Fotos brauchen", "Mail Seidel that we are closed on Friday")

    async def use(self, turn: Turn) -> Outcome:
        last = turn.continues
        mine = last if last and last.name == self.name and not last.asked_back else None
        if mine and mine.notes and (card := await turn.open_card("mail.send")):
            request, earlier = f"{mine.notes.get('request', '')}\n{turn.request}", card.draft
            answers = earlier["answers"]
            answered = await turn.read(lambda db: mailbox.load(db, answers)) if answers else None
            addressee = _Addressee(mine.notes.get("name", ""), answered=answered)
            body, origin = await _write(turn, request, addressee)
            card = await turn.revise(card, {"body": body}, origin)
            return Outcome(announce(card), card.draft, notes={**mine.notes, "request": request})

        request = turn.request
        schema = record(
            {"kind": one_of(["reply", "new"])}, {"person": words(80), "subject": words(80)}
        )
        wish = await turn.fill(replace(prompt_from("address"), text=request, schema=schema))
        found = await turn.read(lambda db: _addressee(turn, db, wish))
        if isinstance(found, Question):
            return Outcome([found], wish)
        body, origin = await _write(turn, request, found)
        draft: dict[str, Any] = {"to": list(found.to), "body": body}
        notes: dict[str, Any] = {"name": found.name, "request": request}
        if found.answered:
            draft["answers"] = notes["mail"] = found.answered.id
        else:
            draft["subject"] = " ".join(wish.get("subject", "").split())
        return Outcome(announce(await turn.propose("mail.send", draft, origin)), draft, notes=notes)

    def prompts(self) -> list[Prompt]:
        return [prompt_from("address"), prompt_from("write")]


def _addressee(turn: Turn, db: Db, wish: dict[str, str]) -> _Addressee | Question:
    person = stated(wish.get("person", ""), turn.request)
    # After a question of ours, the last line is the person's choice.
    choice = turn.request.splitlines()[-1] if turn.continues and turn.continues.asked_back else ""
    if typed := addresses_in(choice) or addresses_in(person):
        person = typed[0]
    if wish["kind"] == "reply" and not choice:
        selection = Selection(person=person, mail_id=None if person else last_shown(turn))
        try:
            [mail], _ = selection.find(db, 1)
            return _Addressee(mail.sender_name, answered=mail)
        except NotFound:
            if not person:
                raise
    if typed:
        return _Addressee(to=tuple(typed))
    match = contacts.match(db, choice or person)
    if match.contact and match.contact.email:
        return _Addressee(match.contact.contact_person, (match.contact.email,))
    known = [f"{c.name} <{c.email}>" for c in match.candidates if c.email]
    senders = (
        mailbox.newest(db, *Selection(person=person).conditions(db), limit=5) if person else []
    )
    choices = dict.fromkeys([*known, *(mail.author for mail in senders if mail.sender)])
    return Question(say("triage.which_address"), tuple(choices))


async def _write(turn: Turn, request: str, addressee: _Addressee) -> tuple[str, Origin]:
    mail, language = addressee.answered, turn.ctx.language
    theirs = ""
    if mail:
        language = language_of(mail.text[:2000], language)
        theirs = f"Their mail: {clipped(' '.join(mail.text[:2000].split()), _OF_THEIR_MAIL)}\n"
    text = f"{theirs}Request: {request}\nWrite in {LANGUAGE_NAMES[language]}."
    schema = record({"text": words(900)})
    written = (await turn.fill(replace(prompt_from("write"), text=text, schema=schema)))["text"]
    findings = list(unfounded_figures(written, request, mail.subject if mail else "", field="body"))
    if mail:
        findings.append(Finding.warning("triage-model-read", "body", mail=mail.label))
    body = await turn.read(lambda db: framed(turn.ctx, db, written, addressee.name, language))
    sources = (Source(mail.label, mail.link),) if mail else ()
    return body, Origin(sources, (ran("triage-wording", findings),))

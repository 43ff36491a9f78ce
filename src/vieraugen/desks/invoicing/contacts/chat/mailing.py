"""The tool `mail_contact`: a reminder or an invoice, written by code, or a text by the model."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace

from vieraugen.core.blocks import Block, Paragraph, Question
from vieraugen.core.cards import Origin, Source
from vieraugen.core.findings import Finding, ran
from vieraugen.core.prompts import LANGUAGE_NAMES, clipped, prompts_beside
from vieraugen.core.tools import Outcome, announce
from vieraugen.core.turn import Turn, readable
from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.books import letters, open_items, reminders
from vieraugen.desks.invoicing.books.open_items import OpenItem
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.contacts.chat.reading import (
    Marks,
    MustAsk,
    ReadingTool,
    contact_meant,
    invoice_named,
    names,
)
from vieraugen.errors import BadInput, NotFound, Refused
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact
from vieraugen.services.contacts.names import words_of
from vieraugen.services.figures import unfounded_figures
from vieraugen.services.mail.addresses import addresses_in
from vieraugen.services.mail.drafts import MailDraft
from vieraugen.services.mail.sentences import tidied
from vieraugen.services.periods import MONTH
from vieraugen.store.database import Db
from vieraugen.texts import Language, money, say

_SEND = "mail.send"
_FOR_THE_MAILBOX = {"reply": "answer_mail", "question": "read_mail"}
_REPLY = re.compile(r"(?i)antwort|zurück|repl[yi]|answer|respon|\bback\b")
_QUESTION = re.compile(r"(?i)(?:hat|haben|ist|gibt|kam|w[aei]\w+|has|have|did|is|any|wh\w+)\b")
_OTHER_CHANNEL = re.compile(
    r"(?i)(?:(?:please|bitte|und|and|also|dann|then) )*(?:call|phone|ring|text|faxe?|rufe?)\b"
    r"|(?!.*mail)[^,:]*\b(?:sms|whatsapp|per fax|by fax|text message)\b"
)
_MOST_ANNOUNCED = 10
_TEXT = record({"subject": words(100), "text": words(1200)})
_NAMES = re.compile(
    r"\b(?:Herrn?|Frau|Dr|Mrs?|Ms)\.? (?P<person>[A-ZÄÖÜ][\w-]+)"
    r"|(?P<firm>\b[A-ZÄÖÜ][\w-]+) (?:GmbH|AG|KG|UG|Ltd|Inc)\b"
    r"|(?P<place>\b[A-ZÄÖÜ][\w-]{2,}(?:straße|str\.|allee|gasse| Straße| Street| Road))"
    r"|(?P<link>(?:https?://|www\.)\S+|\S+@\S+\w)"
    r"|(?P<gap>\[[^\]]*\])"
)
# German gives every noun a capital; in English one within a sentence is a name.
_ENGLISH_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")


class WriteMail(ReadingTool):
    name = "mail_contact"
    dictated = True

    def prompts(self) -> list[Prompt]:
        return [*super().prompts(), self.prompt(prompts_beside(__file__)["mail_text"])]

    async def read(self, turn: Turn) -> Marks:
        if _OTHER_CHANNEL.match(turn.request):
            raise Refused("letter.only_mail")
        replies = ["reply"] if _REPLY.search(turn.request) else []
        questions = ["question"] if _QUESTION.match(turn.request) else []
        kind = one_of(["reminder", "invoice", "text", *questions, *replies])
        return await self.marked(turn, record({"kind": kind}, {"to": names(turn.request)}))

    async def act(self, turn: Turn, marks: Marks) -> Outcome:
        if other := _FOR_THE_MAILBOX.get(marks["kind"]):
            if other in turn.ctx.registry.tools:
                return Outcome(instead=other)
            marks = {**marks, "kind": "text"}
        last, card = turn.continues, await turn.open_card(_SEND)
        if last and card and (asked := (last.notes or {}).get("asked")) and "to" not in marks:
            request = f"{asked}\n{turn.request}"
            contact = await turn.read(lambda db: contact_meant(db, turn, None))
            draft, origin = await self._text(turn, contact, request, card.draft["to"])
            changes = draft.model_dump(include={"subject", "body"})
            revised = await turn.revise(card, changes, origin)
            return Outcome(announce(revised), notes={**(last.notes or {}), "asked": request})
        number = None
        if marks["kind"] != "text":
            number = await turn.read(lambda db: invoice_named(db, turn.request))
        if marks["kind"] == "invoice" and not number and await turn.open_card("invoice.issue"):
            return Outcome([Paragraph(say("letter.after_approval"))])
        contact = await turn.read(lambda db: _addressee(db, turn, marks.get("to"), number))
        if marks["kind"] == "reminder" and not (contact or marks.get("to")):
            return await _remind_all(turn)
        to = _recipients(turn.request, contact)
        notes: dict[str, object] = {"contact": contact and contact.id}
        if marks["kind"] == "text":
            draft, origin = await self._text(turn, contact, turn.request, to)
            return Outcome(
                announce(await turn.propose(_SEND, draft, origin)),
                notes=notes | {"asked": turn.request},
            )
        if contact is None:
            raise MustAsk(Question(say("contact.which_name")))
        if marks["kind"] == "reminder":
            return Outcome(await _remind(turn, contact, number, to), notes=notes)
        draft, origin = await turn.read(lambda db: _invoice_again(db, contact, number, to))
        return Outcome(announce(await turn.propose(_SEND, draft, origin)), notes=notes)

    async def _text(
        self, turn: Turn, contact: Contact | None, request: str, to: list[str]
    ) -> tuple[MailDraft, Origin]:
        company = await turn.read(Company.load)
        language: Language = "en" if contact and contact.language == "en" else turn.ctx.language
        known = [request, company.name, *(str(value) for _, value in contact or ())]
        text = f"{clipped(request, 2000)}\nLanguage: {LANGUAGE_NAMES[language]}"
        prompt = replace(self.prompts()[1], text=text, schema=_TEXT)

        def unfounded(written: Marks) -> list[Finding]:
            return list(_unfounded(_wording(written, known), known, language))

        refined = await turn.refined(
            prompt, lambda written: (replace(f, severity="error") for f in unfounded(written))
        )
        written: Marks = readable(refined.best)
        body = letters.framed(company, contact, tidied(written["text"], *known), language)
        draft = MailDraft(to=to, subject=" ".join(written["subject"].split()), body=body)
        return draft, Origin(checks=(ran("letter-from-request", unfounded(written)),))


def _wording(written: Marks, sources: list[str]) -> str:
    """An English subject may give every word a capital, so none of them counts as a name."""
    return f"{written['subject'].capitalize()}.\n{tidied(written['text'], *sources)}"


def _unfounded(text: str, sources: list[str], language: Language) -> Iterator[Finding]:
    yield from unfounded_figures(text, *sources, field="body")
    named = [found[found.lastgroup or 0] for found in _NAMES.finditer(text)]
    named += _ENGLISH_NAME.findall(MONTH.sub("", text)) if language == "en" else []
    named += [m[0] for m in MONTH.finditer(text) if not MONTH.search(sources[0])]
    known = set(words_of(" ".join(sources)))
    if unknown := [name for name in named if name[0] == "[" or not set(words_of(name)) <= known]:
        yield Finding.warning("letter-unfounded", "body", names=", ".join(dict.fromkeys(unknown)))


def _addressee(db: Db, turn: Turn, quote: str | None, number: str | None) -> Contact | None:
    # With an invoice to go by, a word that has a capital only for beginning a sentence is no name.
    if quote and number and contacts.match(db, quote) == contacts.Match():
        opens = re.search(rf"(?:^|[.!?] ){re.escape(quote)}", turn.request)
        quote = None if quote.islower() or (opens and quote[1:].islower()) else quote
    if quote and "@" in quote and (number or not contacts.match(db, quote).exact):
        quote = None
        if not number:
            return None
    if number:
        buyer = contacts.load(db, invoices.by_number(db, number).contact_id)
        if not quote or buyer in contacts.match_quoted(db, quote).candidates:
            return buyer
    return contact_meant(db, turn, quote)


def _recipients(request: str, contact: Contact | None) -> list[str]:
    """An address counts as the recipient where it follows "an" or "to", or nobody else is named."""
    written = addresses_in(request)
    asked = [a for a in written if re.search(rf"(?i)\b(?:an|to):? <?{re.escape(a)}", request)]
    if to := asked or ([contact.email] if contact and contact.email else written[-1:]):
        return to
    if contact:
        raise MustAsk(Question(say("letter.which_address", name=contact.name)))
    raise MustAsk(Question(say("contact.which_name")))


def _entry_of(db: Db, contact: Contact, number: str) -> invoices.Entry:
    entry = invoices.by_number(db, number)
    if entry.contact_id != contact.id:
        raise BadInput(
            "letter.other_customer", number=number, buyer=entry.buyer_name, name=contact.name
        )
    return entry


def _invoice_again(
    db: Db, contact: Contact, number: str | None, to: list[str]
) -> tuple[MailDraft, Origin]:
    columns = invoices.invoices.c
    theirs = invoices.ENTRIES.where(columns.contact_id.in_(contacts.ids_of(db, contact.id)))
    latest = theirs.order_by(columns.issue_date.desc(), columns.id.desc()).limit(1)
    found = [_entry_of(db, contact, number)] if number else invoices.entries(db, latest)
    if not found:
        raise NotFound("letter.no_invoice", name=contact.name)
    entry = found[0]
    amount = money(invoices.load(db, entry.id).amount_due)
    document = say("timeline.document", kind=say(f"choice.{entry.kind}"), number=entry.number)
    text = say("letter.again", document=document, day=entry.issue_date, amount=amount)
    draft = MailDraft(
        to=to,
        subject=document(contact.language),
        body=letters.framed(Company.load(db), contact, text(contact.language), contact.language),
        attachments=invoices.files(db, entry.id),
    )
    chosen = (
        [] if number else [Finding.warning("letter-latest", "attachments", number=entry.number)]
    )
    source = Source(document, f"/invoices/{entry.id}")
    return draft, Origin((source,), (ran("letter-from-request", chosen),))


async def _remind(turn: Turn, contact: Contact, number: str | None, to: list[str]) -> list[Block]:
    def overdue(db: Db) -> list[OpenItem]:
        wanted = _entry_of(db, contact, number).first_id if number else None
        theirs = [i for i in open_items.of_contact(db, contact.id) if i.open > 0]
        theirs = [item for item in theirs if wanted in (None, item.invoice_id)]
        if late := [item for item in theirs if item.days_overdue(turn.ctx.today())]:
            return late
        if theirs:
            raise Refused("reminder.not_due", number=theirs[0].number, day=theirs[0].due_date)
        raise Refused("reminder.nothing_open", name=number or contact.name)

    return await _propose_reminder(turn, contact, await turn.read(overdue), to)


async def _propose_reminder(
    turn: Turn, contact: Contact, items: list[OpenItem], to: list[str]
) -> list[Block]:
    def note(proposal_id: int) -> None:
        with turn.ctx.store.write() as db:
            reminders.note_proposal(db, proposal_id, items)

    draft = await turn.read(lambda db: reminders.draft(turn.ctx, db, contact, items))
    origin = await turn.read(lambda db: reminders.origin(turn.ctx, db, items))
    card = await turn.propose(_SEND, draft.model_copy(update={"to": to}), origin)
    await asyncio.to_thread(note, card.id)
    return announce(card)


async def _remind_all(turn: Turn) -> Outcome:
    due, notes = await turn.read(lambda db: reminders.due(turn.ctx, db))
    blocks: list[Block] = []
    for contact, items in due[:_MOST_ANNOUNCED]:
        blocks += await _propose_reminder(turn, contact, items, [contact.email])
    if due[_MOST_ANNOUNCED:]:
        more = say("reminder.more", n=len(due) - _MOST_ANNOUNCED)
        blocks.append(Paragraph(more, link="/books/open"))
    blocks = blocks or [Paragraph(say("reminder.none"))]
    return Outcome([*blocks, *(Paragraph(note, "quiet") for note in notes[:_MOST_ANNOUNCED])])

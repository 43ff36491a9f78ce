"""What these tools share: the model quotes the request, and code finds the records."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from vieraugen.core.blocks import Question
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges, prompts_beside, quotes
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.desks.invoicing.books.references import Numbers, is_telling
from vieraugen.desks.invoicing.drafting.buyer import chosen_in, last_spoken_of
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.errors import NotFound
from vieraugen.models import Prompt
from vieraugen.models.schemas import Schema
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact
from vieraugen.services.contacts.names import Name
from vieraugen.store.database import Db
from vieraugen.texts import say

Marks = dict[str, Any]
_WORD = re.compile(r"\w(?:[\w.@/&+-]*\w)?")
_CONTENT = re.compile(r",? (?:dass|that) ")
# What a request calls a contact or its details is nobody's name.
_NO_NAME = re.compile(
    r"\b(?:kunden?|kontakte?|ansprechpartner\w*|\w*adresse|anschrift|telefon\w*|rechnung|zahlung|"
    r"customers?|clients?|contacts?|address|phone|e-?mail|invoice|payment|"
    r"vat|ust\w*|number|\w*nummer|details|terms|their|deren|dessen|zahlungsziel)\b|\d{3}-|['’]s\b.|"
    r"\b(?:the|an?|to|for|from|about|and|vo[nm]|de[mnr]|die|das|für|mit|und)$",
    re.IGNORECASE,
)
# The capital of a sentence's first word makes it look like a part of the name that follows.
_ORDER = re.compile(
    r"(?i)^(?:(?:teil|schreib|sag|frag|schick|informier|erinner|mahn|bitt|dank|send)e?|"
    r"mail|tell|ask|write|remind|chase|notify|let|thank|set|update|change)(?: |$)"
)
_LABEL = re.compile(r"#(\d+)\)$")


class MustAsk(Exception):
    """Ends a tool's work with a question to the person."""

    def __init__(self, question: Question) -> None:
        self.question = question


class ReadingTool(Tool):
    """Its wording stands under its name in `prompts.toml`."""

    agent = "crm_agent"

    def __init__(self) -> None:
        self._wording = prompts_beside(__file__)[self.name]
        self.description, self.requests = self._wording["description"], self._wording["requests"]

    def prompts(self) -> list[Prompt]:
        return [self.prompt(self._wording)]

    def prompt(self, wording: Mapping[str, Any]) -> Prompt:
        examples = exchanges(wording["examples"])
        return Prompt(self.system(wording["system"]), "", examples, max_tokens=300)

    async def use(self, turn: Turn) -> Outcome:
        last = turn.continues
        # Choosing among what we offered changes nothing about the rest of the request.
        if last and last.asked_back and (chosen := await turn.read(lambda db: _chosen(db, turn))):
            turn, marks = replace(turn, request=f"{last.request}\n{chosen}"), last.arguments
        else:
            marks = await self.read(turn)
        try:
            return replace(await self.act(turn, marks), arguments=marks)
        except MustAsk as asked:
            return Outcome([asked.question], marks, notes={"choices": asked.question.choices})

    @abstractmethod
    async def read(self, turn: Turn) -> Marks: ...

    @abstractmethod
    async def act(self, turn: Turn, marks: Marks) -> Outcome: ...

    async def marked(
        self, turn: Turn, schema: Schema, check: Callable[[Marks], Iterable[Finding]] = lambda _: ()
    ) -> Marks:
        prompt = replace(self.prompts()[0], text=turn.request, schema=schema)
        refined = await turn.refined(prompt, check)
        marks: Marks = readable(refined.best)
        return marks


def _chosen(db: Db, turn: Turn) -> str | None:
    notes = turn.continues.notes if turn.continues else None
    choices, reply = (notes or {}).get("choices", ()), turn.run.request
    if reply in choices:
        return reply
    offered = [int(found[1]) for choice in choices if (found := _LABEL.search(choice))]
    contact = chosen_in(db, reply, offered).contact if offered else None
    return contact.label if contact else None


def names(request: str) -> Schema:
    return quotes(request, without=_NO_NAME)


def whole_name(quote: str, request: str) -> str:
    """A model that quotes "Müller" of "Müller Bau GmbH" must not get us Müller GmbH."""
    rest = re.match(r"(?: (?:&|[A-ZÄÖÜ][\w.-]*)){1,5}", request.partition(quote)[2])
    words = rest[0].split() if rest else []
    for count in range(len(words), 0, -1):
        if Name.read(f"x {words[count - 1]}").legal_form:
            return " ".join([quote, *words[:count]])
    return quote


def which_of(name: str, found: contacts.Match) -> MustAsk:
    choices = tuple(candidate.label for candidate in found.candidates)
    return MustAsk(Question(say("contact.which", name=name), choices))


def chosen_label(turn: Turn) -> str | None:
    """The contact that the person has chosen, when we asked."""
    return next(filter(_LABEL.search, reversed(turn.request.splitlines()[1:])), None)


def contact_meant(db: Db, turn: Turn, quote: str | None) -> Contact | None:
    """The one that the person chose or named, or else the one last spoken of."""
    if chosen := chosen_label(turn):
        return contacts.resolve(db, chosen)
    if quote and turn.request.startswith(quote) and not contacts.match(db, quote).contact:
        quote = _ORDER.sub("", quote)
    if not (quote := quote or contacts.only_mention(db, _CONTENT.split(turn.request)[0])):
        return last_spoken_of(db, turn)
    name = whole_name(quote, turn.request)
    found = contacts.match_quoted(db, name, turn.request)
    if found.candidates:
        raise which_of(name, found)
    if not found.contact:
        raise NotFound("contact.not_found", name=name)
    return found.contact


def invoice_named(db: Db, request: str) -> str | None:
    """The number of one of our invoices. What only looks like one is an error, not a guess."""
    written = [word for word in _WORD.findall(request)[:200] if sum(map(str.isdigit, word)) > 2]
    endings = {re.findall(r"\d+", word)[-1] for word in written}
    column = invoices.c.number
    near = db.scalars(sa.select(column).where(sa.or_(False, *map(column.endswith, endings))))
    after_a_noun = re.findall(
        r"(?i)(?:rechnung|invoice|nr|no)\W{1,3}([\w/-]*\d[\w/-]*)(?![.,]?\d)", request
    )
    for number in reversed(Numbers(near).named_in(request)):
        if is_telling(number) or number in after_a_noun:
            return number
    if unknown := re.search(r"\b[A-Z]{1,4}[-/]\d{2,}[-/\d]*\b(?![.@])", request):
        raise NotFound("invoice.unknown", number=unknown[0])
    return None

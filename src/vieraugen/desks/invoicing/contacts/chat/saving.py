"""The tool `save_contact`. A value that the request does not hold never reaches the card."""

import re
from collections.abc import Iterator
from typing import Any

from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin, Proposal
from vieraugen.core.findings import Finding, ran
from vieraugen.core.prompts import quotes
from vieraugen.core.records import field_label
from vieraugen.core.tools import Outcome, announce
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing.contacts.actions import CreateContact, UpdateContact
from vieraugen.desks.invoicing.contacts.chat.reading import (
    Marks,
    MustAsk,
    ReadingTool,
    contact_meant,
    names,
    whole_name,
)
from vieraugen.errors import BadInput
from vieraugen.models.schemas import Schema, one_of, record, words
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact
from vieraugen.services.contacts.countries import country_code
from vieraugen.services.contacts.names import Name, words_of
from vieraugen.services.figures import find_figures
from vieraugen.services.mail.addresses import addresses_in
from vieraugen.texts import Language, say

_QUOTED = ("new_name", "contact_person", "street", "postcode", "city", "country", "phone")
_COPIED = ("customer_number", "terms", "notes")
# These have a shape of their own, so code finds them and the model need not spell them out.
_VAT_ID = re.compile(r"\b(?:ATU|CHE-?|[A-Z]{2}) ?\d(?:[ .]?\d){6,11}(?:[A-Z]\d\d|[A-Z]{1,2})?\b")
_LEITWEG_ID = re.compile(r"(?i)leitweg\D{0,80}?(\d{2,12}(?:-[A-Z0-9]{1,30})?-\d\d)\b")
_TERMS = re.compile(r"(?i)\b(?:\d{1,3}[ -](?:tage|day|woche|week)\w*|(?<=\bnet )\d\d?\b)")
_PAYMENT = re.compile(r"(?i)zahl|ziel|frist|pay|terms|\bnet\b")

_STREET = re.compile(
    r"(?i)(?!.*\d (?:tagen?|days)\b)(?=.*[^\W\d]{3})"
    r"(?=.*(?:\b\d{1,4}[a-z]?\b|str|weg|platz|allee|gasse|road))[^,:@\n]+"
)
_POSTCODE = re.compile(r"\b(?:\d{4,5}(?: [A-Z]{2})?|\d\d-\d{3}|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b")
_PHONE = re.compile(r"(?<![\w-])[+(]?\d[\d ()/.-]{4,}\d")
_BEFORE_A_TOWN = r"(?:\d|[,:\n]|\b(?:in|aus|nach|ort|stadt|to|from|city|town|ist?))"
_A_PERSON = r"ansprech|zuständig|herr|frau|z\. ?h|person|(?<!\ba )(?<!new )(?<!as )contact|attn"
_WHOSE = r"\b(?:beim?|von|to|of|at)(?: de[mr]| the)?(?: kunden| firma)?"
_NO_DETAIL = re.compile(r"[@:\n]|, ")
_FILLER = re.compile(
    r"(?:(?:ich|wir|bitte|leg|lege|an|anlegen|hinzu\w*|füge?|ein|eine[n]?|neue?[nr]?|firma|"
    r"i|please|add|create|want|to|an?|new|company)\b ?)+",
    re.IGNORECASE,
)


class SaveContact(ReadingTool):
    name = "save_contact"

    async def read(self, turn: Turn) -> Marks:
        known = await turn.read(lambda db: contacts.only_mention(db, turn.request))
        # What is entered "bei Müller" changes Müller.
        theirs = known and re.search(rf"(?i){_WHOSE} {re.escape(known)}", turn.request)
        deeds = [*([] if theirs else ["add"]), "change", "delete"]
        schema = record({"do": one_of(deeds)}, _offered(turn.request))

        def check(marks: Marks) -> Iterator[Finding]:
            yield from _invented(marks, turn.request)
            if marks["do"] == "change" and known and known not in marks.get("name", known):
                yield Finding.error("contact-other", name=known)

        return await self.marked(turn, schema, check)

    async def act(self, turn: Turn, marks: Marks) -> Outcome:
        if marks["do"] == "delete":
            raise BadInput("contact.cannot_delete")
        values, doubts = _values(marks, turn.request, turn.ctx.language)
        origin = Origin(checks=(ran("contact-from-request", doubts),))
        if waiting := await _card_meant(turn, marks):
            return Outcome(announce(await turn.revise(waiting, values, origin)))
        if marks["do"] == "add":
            if "name" not in marks:
                raise MustAsk(Question(say("contact.new_name")))
            name = whole_name(marks["name"], turn.request)
            kind = "person" if Name.read(name).salutation else "company"
            draft = values | {"name": name, "kind": kind}
            if draft.get("contact_person", "\n") in name:
                del draft["contact_person"]
            return Outcome(announce(await turn.propose(CreateContact.name, draft, origin)))
        contact = await turn.read(lambda db: contact_meant(db, turn, marks.get("name")))
        if contact is None:
            raise MustAsk(Question(say("contact.which_name")))
        if not values:
            raise MustAsk(Question(say("contact.what_changes", name=contact.name)))
        card = await turn.propose(UpdateContact.name, _change(contact, values), origin)
        return Outcome(announce(card), notes={"contact": contact.id})


def _offered(request: str) -> dict[str, Schema]:
    """A field is on offer only if the request has something of its kind."""

    def if_said(pattern: str, schema: Schema) -> Schema:
        return schema if re.search(pattern, request, re.IGNORECASE) else one_of([])

    name = one_of(quote for quote in names(request)["enum"] if not _NO_DETAIL.search(quote))
    return {
        "name": one_of(quote for quote in name["enum"] if not _FILLER.fullmatch(quote)),
        "new_name": if_said(r"hei(?:ß|ss)|name|nenn|firmier|called", name),
        "contact_person": if_said(_A_PERSON, name),
        "street": one_of(q for q in quotes(request)["enum"] if _STREET.fullmatch(q)),
        "postcode": one_of(_POSTCODE.findall(request)),
        "city": one_of(q for q in name["enum"] if _stands_like_a_town(q, request)),
        "country": one_of(filter(_is_country, name["enum"])),
        "phone": one_of(_PHONE.findall(request)),
        "customer_number": if_said(r"kunden-?n|debitor|(?:customer|client) (?:n|id)", words(40)),
        "terms": if_said(r"\b(?:tage|woche|monat|day|week|month)", words(60)),
        "notes": if_said(r"noti|vermerk|hinweis|merk|note|comment", words(200)),
    }


def _stands_like_a_town(quote: str, request: str) -> bool:
    placed = rf"(?i){_BEFORE_A_TOWN}\s*{re.escape(quote)}(?![\w.-]*@)"
    return not re.search(r"\d", quote) and bool(re.search(placed, request))


def _is_country(quote: str) -> bool:
    """A code counts in capitals only: "in" and "at" are words."""
    try:
        return bool(country_code(quote)) and (len(quote) > 3 or quote.isupper())
    except BadInput:
        return False


async def _card_meant(turn: Turn, marks: Marks) -> Proposal | None:
    """A new contact that still waits for approval, if the request names it or nobody."""
    card = await turn.open_card(CreateContact.name)
    named = set(Name.read(whole_name(marks.get("name", "?"), turn.request)).words)
    return card if card and named <= set(Name.read(card.draft["name"]).words) else None


def _change(contact: Contact, values: dict[str, Any]) -> dict[str, Any]:
    if "notes" in values:
        values = values | {"notes": f"{contact.notes}\n{values['notes']}".strip()}
    return {"contact": contact.label, **values}


def _is_said(value: str, request: str) -> bool:
    wanted = " ".join(words_of(value))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words_of(request))} "


def _invented(marks: Marks, request: str) -> Iterator[Finding]:
    for name in _COPIED:
        if name in marks and not _is_said(marks[name], request):
            yield Finding.error("contact-invented", name, value=marks[name])


def _values(marks: Marks, request: str, language: Language) -> tuple[dict[str, Any], list[Finding]]:
    values: dict[str, Any] = {
        name: marks[name]
        for name in (*_QUOTED, *_COPIED)
        if name in marks and _is_said(marks[name], request) and "@" not in marks[name]
    }
    shaped = {
        "email": addresses_in(request),
        "vat_id": _VAT_ID.findall(request),
        "leitweg_id": _LEITWEG_ID.findall(request),
    }
    if _PAYMENT.search(request) and "notes" not in marks:
        shaped["terms"] = _TERMS.findall(request)
    # In "from A to B" the new value comes last.
    found = {name: several[-1] for name, several in shaped.items() if several}
    # The model tends to put these under some other key.
    misplaced = {n for n, v in values.items() if any(f in v for f in found.values())}
    if values.get("contact_person", "\n") == values.get("city"):
        misplaced.add("contact_person")
    values = {n: v for n, v in values.items() if n not in misplaced} | found
    doubts = [
        Finding.warning("contact-dropped", f.field, what=field_label(f.field), value=marks[f.field])
        for f in _invented(marks, request)
        if f.field
    ]
    doubts += _unused(request, [*values.values(), marks.get("name", ""), *shaped["email"]])
    if "new_name" in values:
        values["name"] = whole_name(values.pop("new_name"), request)
    if days := _days(values.pop("terms", ""), language):
        values["payment_days"] = days
    if "country" in values:
        values["country"] = country_code(values["country"])
    return values, doubts


def _days(terms: str, language: Language) -> int | None:
    figures = find_figures(terms, language)
    weeks = re.search(r"(?i)woche|week", terms)
    months = re.search(r"(?i)monat|month", terms)
    return int(figures[-1].value * (7 if weeks else 30 if months else 1)) if figures else None


def _unused(request: str, taken: list[str]) -> Iterator[Finding]:
    """A number that is in the request but not on the card was probably overlooked."""
    used = set(re.findall(r"\d+", " ".join(taken)))
    said = re.sub(r"\(.*#\d+\)", "", request)
    if left := [number for number in re.findall(r"\d+", said) if number not in used]:
        yield Finding.warning("contact-unused", numbers=", ".join(left))

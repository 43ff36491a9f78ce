"""The tool `save_contact`. A value that the request does not hold never reaches the card."""

import re
from collections.abc import Iterator
from typing import Any

from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin, Proposal
from vieraugen.core.findings import Finding, ran
from vieraugen.core.records import field_label
from vieraugen.core.tools import Outcome, announce
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing.contacts.actions import CreateContact, UpdateContact
from vieraugen.desks.invoicing.contacts.chat.reading import (
    Marks,
    MustAsk,
    ReadingTool,
    contact_meant,
    quotes,
    whole_name,
)
from vieraugen.errors import BadInput
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services.contacts import Contact
from vieraugen.services.contacts.countries import country_code
from vieraugen.services.contacts.names import Name, words_of
from vieraugen.services.figures import find_figures
from vieraugen.services.mail.addresses import addresses_in
from vieraugen.texts import Language, say

_COPIED = ("new_name", "contact_person", "street", "postcode", "city", "country", "phone")
_COPIED_TOO = ("customer_number", "terms", "notes")
# These have a shape of their own, so code finds them and the model need not spell them out.
_VAT_ID = re.compile(r"\b(?:ATU|CHE-?|[A-Z]{2}) ?\d(?:[ .]?\d){6,11}(?:[A-Z]\d\d|[A-Z]{1,2})?\b")
_LEITWEG_ID = re.compile(r"(?i)leitweg\D{0,80}?(\d{2,12}(?:-[A-Z0-9]{1,30})?-\d\d)\b")


class SaveContact(ReadingTool):
    name = "save_contact"

    async def read(self, turn: Turn) -> Marks:
        copied = {name: words(200) for name in (*_COPIED, *_COPIED_TOO)}
        schema = record(
            {"do": one_of(["add", "change", "delete"])}, {"name": quotes(turn.request), **copied}
        )
        return await self.marked(turn, schema, lambda marks: _invented(marks, turn.request))

    async def act(self, turn: Turn, marks: Marks) -> Outcome:
        if marks["do"] == "delete":
            raise BadInput("contact.cannot_delete")
        values, doubts = _values(marks, turn.request, turn.ctx.language)
        origin = Origin(checks=(ran("contact-from-request", doubts),))
        if waiting := await _card_meant(turn, marks):
            return Outcome(announce(await turn.revise(waiting, values, origin)))
        if marks["do"] == "add":
            if "name" not in marks:
                raise MustAsk(Question(say("contact.which_name")))
            name = whole_name(marks["name"], turn.request)
            kind = "person" if Name.read(name).salutation else "company"
            draft = values | {"name": name, "kind": kind}
            return Outcome(announce(await turn.propose(CreateContact.name, draft, origin)))
        contact = await turn.read(lambda db: contact_meant(db, turn, marks.get("name")))
        if contact is None:
            raise MustAsk(Question(say("contact.which_name")))
        if not values:
            raise MustAsk(Question(say("contact.what_changes", name=contact.name)))
        card = await turn.propose(UpdateContact.name, _change(contact, values), origin)
        return Outcome(announce(card), notes={"contact": contact.id})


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
    for name in (*_COPIED, *_COPIED_TOO):
        # A country that the model merely concluded is dropped without a second call.
        if name in marks and name != "country" and not _is_said(marks[name], request):
            yield Finding.error("contact-invented", name, value=marks[name])


def _values(marks: Marks, request: str, language: Language) -> tuple[dict[str, Any], list[Finding]]:
    values: dict[str, Any] = {
        name: marks[name]
        for name in (*_COPIED, *_COPIED_TOO)
        if name in marks and _is_said(marks[name], request) and "@" not in marks[name]
    }
    shaped = {
        "email": addresses_in(request),
        "vat_id": _VAT_ID.findall(request),
        "leitweg_id": _LEITWEG_ID.findall(request),
    }
    # In "from A to B" the new value comes last.
    found = {name: several[-1] for name, several in shaped.items() if several}
    # The model tends to put these under some other key.
    values = {n: v for n, v in values.items() if not any(f in v for f in found.values())} | found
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
        try:
            values["country"] = country_code(values["country"])
        except BadInput as error:
            doubts.append(Finding("contact-country", "warning", error.text, "country"))
            del values["country"]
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

"""The tool `find_contact`."""

import re

import sqlalchemy as sa

from vieraugen.core.blocks import Block, Paragraph
from vieraugen.core.tools import Outcome
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing.contacts.actions import as_table, facts
from vieraugen.desks.invoicing.contacts.chat.reading import (
    Marks,
    ReadingTool,
    chosen_label,
    names,
    which_of,
    whole_name,
)
from vieraugen.desks.invoicing.drafting.buyer import THEM, last_spoken_of
from vieraugen.models.schemas import record
from vieraugen.services import contacts
from vieraugen.services.contacts.names import Name
from vieraugen.store.database import Db
from vieraugen.texts import say

_LISTED = 25
_SEVERAL = re.compile(r"(?i)\b(?:alle|all|liste?|kunden|kontakte|customers|contacts|such\w*)\b")


class FindContact(ReadingTool):
    name = "find_contact"

    async def read(self, turn: Turn) -> Marks:
        quote = names(turn.request)
        return await self.marked(turn, record(optional={"name": quote, "town": quote}))

    async def act(self, turn: Turn, marks: Marks) -> Outcome:
        name = whole_name(marks["name"], turn.request) if "name" in marks else ""
        town = marks.get("town", "")

        def look_up(db: Db) -> Outcome:
            if chosen := chosen_label(turn):
                return _look_up(db, chosen, "")
            sought = _sought(db, turn.request, name, town)
            known = any(sought) and (sought[1] or contacts.match(db, sought[0]) != contacts.Match())
            same = THEM.search(turn.request) or not (any(sought) or _SEVERAL.search(turn.request))
            if not known and same and (last := last_spoken_of(db, turn)):
                return _look_up(db, last.label, "")
            return _look_up(db, *sought, one=not _SEVERAL.search(turn.request))

        return await turn.read(look_up)


def _sought(db: Db, request: str, name: str, town: str) -> tuple[str, str]:
    """A name or a town that we know counts, where the model has missed it or mixed the two up."""
    if name and contacts.match_quoted(db, name) != contacts.Match():
        return name, town
    for code in re.findall(r"\b(?:[A-Za-z]+-?\d[\w-]*|\S+@\S+\w)", request)[:3]:
        if contacts.match(db, code).exact:
            return code, ""
    city = contacts.contacts.c.city
    said = {word.title() for word in re.findall(r"\b(?:in|aus|from) (\w+)", request)}
    if known := db.scalar(sa.select(city).where(city.in_(said)).limit(1)):
        return "", known
    mentioned = contacts.only_mention(db, request)
    return (mentioned, "") if mentioned else (name, town)


def _employer(name: str, found: contacts.Match) -> contacts.Contact | None:
    """The one firm whose contact person has this name."""
    wanted = set(Name.read(name).words)
    firms = [c for c in found.candidates if wanted <= set(Name.read(c.contact_person).words)]
    return firms[0] if len(firms) == len(found.candidates) == 1 else None


def _look_up(db: Db, name: str, town: str, one: bool = False) -> Outcome:
    search = f"{name} {town}".strip()
    found = contacts.match_quoted(db, name) if name else contacts.Match()
    if contact := found.contact or _employer(name, found):
        title = Paragraph(say("contact.found", name=contact.name), link=contact.link)
        return Outcome([title, facts(contact)], notes={"contact": contact.id})
    if one and found.candidates[1:]:
        raise which_of(name, found)
    listed = list(found.candidates) or contacts.listing(db, search, _LISTED + 1)
    if not listed:
        text = say("contact.not_found", name=search) if search else say("contact.none_yet")
        return Outcome([Paragraph(text, link="/contacts")])
    about = (
        say("contact.near" if name else "contact.in_town", name=search)
        if search
        else say("contact.count", n=contacts.count(db))
    )
    blocks: list[Block] = [Paragraph(about), as_table(listed[:_LISTED])]
    if listed[_LISTED:]:
        blocks.append(Paragraph(say("contact.first_only", n=_LISTED), "quiet", "/contacts"))
    return Outcome(blocks)

"""The tool `find_contact`."""

from vieraugen.core.blocks import Block, Paragraph
from vieraugen.core.tools import Outcome
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing.contacts.actions import as_table, facts
from vieraugen.desks.invoicing.contacts.chat.reading import Marks, ReadingTool, quotes, whole_name
from vieraugen.models.schemas import record
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import say

_LISTED = 25


class FindContact(ReadingTool):
    name = "find_contact"

    async def read(self, turn: Turn) -> Marks:
        quote = quotes(turn.request)
        return await self.marked(turn, record(optional={"name": quote, "town": quote}))

    async def act(self, turn: Turn, marks: Marks) -> Outcome:
        name = whole_name(marks["name"], turn.request) if "name" in marks else ""
        return await turn.read(lambda db: _look_up(db, name, marks.get("town", "")))


def _look_up(db: Db, name: str, town: str) -> Outcome:
    search = f"{name} {town}".strip()
    found = contacts.match(db, name) if name else contacts.Match()
    if contact := found.contact:
        title = Paragraph(say("contact.found", name=contact.name), link=contact.link)
        return Outcome([title, facts(contact)], notes={"contact": contact.id})
    listed = list(found.candidates) or contacts.listing(db, search, _LISTED + 1)
    if not listed:
        text = say("contact.not_found", name=search) if search else say("contact.none_yet")
        return Outcome([Paragraph(text, link="/contacts")])
    about = (
        say("contact.near", name=search) if search else say("contact.count", n=contacts.count(db))
    )
    blocks: list[Block] = [Paragraph(about), as_table(listed[:_LISTED])]
    if listed[_LISTED:]:
        blocks.append(Paragraph(say("contact.first_only", n=_LISTED), "quiet", "/contacts"))
    return Outcome(blocks)

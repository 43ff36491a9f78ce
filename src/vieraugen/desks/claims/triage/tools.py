"""The triage agent's tools for reading and sorting mail."""

import asyncio
from functools import partial

from vieraugen.core.blocks import Paragraph
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn
from vieraugen.desks.claims.triage import background, results, sorting, views
from vieraugen.desks.claims.triage.reading import reading_prompt
from vieraugen.desks.claims.triage.selection import Selection, prompt_from, selection_for
from vieraugen.models import Prompt
from vieraugen.services.mail import fetching, mailbox
from vieraugen.services.mail.mailbox import Mail
from vieraugen.store.database import Db
from vieraugen.texts import say

_LISTED = 15
_TRIAGED_IN_CHAT = 8


class ReadMail(Tool):
    """The mail's own words are shown. At most its sender and subject reach the model."""

    name = "read_mail"
    agent = sorting.AGENT
    description = "Show or search mail that came in, and its attachments."
    requests = (
        "Was schreibt Frau Ritter in ihrer letzten Nachricht?",
        "What is in the mailbox?",
    )

    def prompts(self) -> list[Prompt]:
        return [prompt_from("select"), prompt_from("pick")]

    async def use(self, turn: Turn) -> Outcome:
        selection = await selection_for(turn)
        return await turn.read(lambda db: self._show(db, selection))

    def _show(self, db: Db, selection: Selection) -> Outcome:
        found, total = selection.find(db, _LISTED)
        triaged = results.of_mails(db, (mail.id for mail in found))
        first = found[0]
        if len(found) == 1:
            blocks = [views.head(first, triaged.get(first.id)), *views.contents(first, brief=True)]
            key, link = "triage.shown", first.link
        else:
            blocks = [views.listing(found, triaged)]
            key, link = "triage.listed", "/mail"
        counted = say(key, shown=len(found), total=total, filters=selection.filters)
        blocks.append(Paragraph(counted, "quiet", link))
        blocks += [Paragraph(state.text, "quiet") for state in fetching.states(db)]
        return Outcome(blocks, _arguments(selection), notes={"mail": first.id})


class TriageMail(Tool):
    name = "triage_mail"
    agent = sorting.AGENT
    description = "Sort mail, file it to a claim, or open a claim from it."
    requests = (
        "Sortiere den Posteingang",
        "Open a claim from the mail by Hale",
    )

    def prompts(self) -> list[Prompt]:
        return [prompt_from("select"), reading_prompt()]

    async def use(self, turn: Turn) -> Outcome:
        selection = await selection_for(turn)
        chosen, later = await turn.read(lambda db: _to_triage(db, selection))
        known = await turn.read(lambda db: results.of_mails(db, (mail.id for mail in chosen)))
        for number, mail in enumerate(chosen, 1):
            turn.status(say("triage.progress", done=number, total=len(chosen)))
            result = known.get(mail.id)
            if result is None or result.category is None:
                result = await sorting.triage_in_chat(turn, mail)
            turn.show(*await turn.read(partial(views.outcome, mail=mail, result=result)))
        await asyncio.to_thread(background.start, turn.ctx, later)
        rest = [Paragraph(say("triage.queued", count=len(later)), link="/mail")] if later else []
        return Outcome(rest, _arguments(selection), notes={"mail": chosen[-1].id})


def _to_triage(db: Db, selection: Selection) -> tuple[list[Mail], list[int]]:
    """Of a whole mailbox, the mails that are still to do; if there are none, the latest."""
    if selection.which == "all" and not selection.count:
        waiting = background.untriaged(db, *selection.conditions(db))
    else:
        waiting = []
    waiting = waiting or [mail.id for mail in reversed(selection.find(db, _TRIAGED_IN_CHAT)[0])]
    return [mailbox.load(db, id_) for id_ in waiting[:_TRIAGED_IN_CHAT]], waiting[_TRIAGED_IN_CHAT:]


def _arguments(selection: Selection) -> dict[str, object]:
    return {name: value for name, value in vars(selection).items() if value}

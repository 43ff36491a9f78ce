"""The tools that draft an invoice or an offer from a request, and revise the open card."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin, Proposal, Source
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.refine import Round, refine
from vieraugen.core.tools import Outcome, Tool, announce
from vieraugen.core.turn import Turn, readable
from vieraugen.desks.invoicing import articles
from vieraugen.desks.invoicing.drafting import buyer, marks
from vieraugen.desks.invoicing.drafting.completion import completed, completed_change
from vieraugen.desks.invoicing.drafting.critic import critic_prompt, criticise
from vieraugen.desks.invoicing.drafting.marks import Marks
from vieraugen.desks.invoicing.drafting.wording import Wording
from vieraugen.errors import BadInput, NotFound, Refused
from vieraugen.models import Prompt
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import join, say

INVOICE, OFFER = "invoice.issue", "offer.issue"
_SHOWN_LINES = 12
# A request that names only one of the two means that one, whichever the supervisor chose.
_DOCUMENTS = {
    "draft_invoice": re.compile(r"(?i)re?chn(?:ung|e)|faktur|invoic|\bbill|\bcharge"),
    "draft_offer": re.compile(r"(?i)angebot|\b(?:an)?biete|voranschlag|\bquot|\boffer\b|estimate"),
}


@dataclass(frozen=True)
class Pending:
    """A draft, or changes to `card`, that lack only the contact. It is kept while we ask."""

    action: str
    values: dict[str, Any]
    checks: tuple[Checked, ...]
    request: str
    written: str | None
    card: int | None = None
    offered: list[int] = field(default_factory=list)


class _Drafting(Tool):
    agent = "crm_agent"
    follow_up = "change_draft"

    async def use(self, turn: Turn) -> Outcome:
        notes = turn.continues.notes if turn.continues and turn.continues.asked_back else None
        if notes:
            pending, reply = TypeAdapter(Pending).validate_python(notes), turn.run.request
            match = await turn.read(lambda db: buyer.chosen_in(db, reply, pending.offered))
            if not match.contact and not match.candidates:  # perhaps the contact exists by now
                reply = pending.written or reply
                match = await turn.read(lambda db: contacts.match(db, reply))
            return await _conclude(turn, replace(pending, written=reply), match)
        wording = Wording(turn.request, turn.ctx.language, turn.ctx.today())
        if foreign := wording.currencies - {"EUR"}:
            raise Refused("drafting.only_euro", currency=join(sorted(foreign)))
        drafted = await self._draft(turn, wording)
        if isinstance(drafted, Outcome):
            return drafted
        if (written := drafted.written) is None:
            return await _conclude(turn, drafted, None)
        turn.status(say("status.finding_contact"))
        written = written or await _customer_named(turn, drafted.values.get("lines", ()))
        if not written and buyer.THEM.search(turn.request):
            spoken_of = await turn.read(lambda db: buyer.last_spoken_of(db, turn))
            written = spoken_of.label if spoken_of else None
        match = await turn.read(lambda db: contacts.match_quoted(db, written or "", turn.request))
        return await _conclude(turn, replace(drafted, written=written or ""), match)

    @abstractmethod
    async def _draft(self, turn: Turn, wording: Wording) -> Pending | Outcome: ...

    def _prompt(self, section: str, instruction: str | None = None) -> Prompt:
        wording = prompts_beside(__file__)[section]
        examples = exchanges(wording["examples"])
        return Prompt(self.system(wording["system"], instruction), "", examples, max_tokens=900)


class DraftSale(_Drafting):
    dictated = True

    def __init__(self, name: str, action: str, description: str, requests: list[str]) -> None:
        self.name, self._action, self.description = name, action, description
        self.requests = requests

    def prompts(self) -> list[Prompt]:
        # Invoices and offers share one prefix.
        return [self._prompt("new", "Draft an invoice or an offer."), critic_prompt()]

    async def _draft(self, turn: Turn, wording: Wording) -> Pending | Outcome:
        named = documents_named(turn.request)
        if named and self.name not in named:
            return Outcome(instead=named[0])
        prompt = replace(self.prompts()[0], text=turn.request)

        async def draft(failed: Round[Marks] | None) -> Marks:
            quoting = bool(failed and any(f.rule == "not-in-request" for f in failed.errors))
            asked = replace(prompt, schema=marks.new_schema(wording, quoting))
            return completed(wording, await turn.fill(asked, failed))

        async def critic(marked: Marks) -> list[Finding]:
            whole = marked["to"] and marked["lines"] and all(m["price"] for m in marked["lines"])
            named = whole and _grounded(wording, marked["to"])
            return await criticise(turn, wording, marked) if named else []

        refined = await refine(
            draft,
            partial(marks.check, wording),
            critic,
            repairs=1,
            record=turn.record,
        )
        marked, doubts = readable(refined.best), list[Finding]()
        if not marked["lines"]:
            return Outcome([Question(say("drafting.for_what"))], marked)
        lines = [marks.line_of(wording, line, doubts) for line in marked["lines"]]
        if wording.tax_in_doubt:
            doubts.append(Finding.warning("prices-as-net", "lines"))
        values = {"lines": lines, **marks.terms_of(wording, marked)}
        checks = _checks(refined.best, doubts, all("unit_price" in line for line in lines))
        return Pending(self._action, values, checks, turn.request, _grounded(wording, marked["to"]))


class ChangeDraft(_Drafting):
    name = "change_draft"
    description = "Change the invoice or offer that was just drafted."
    requests = (
        "Previous: Rechnung an Lang KG: 4 Stunden Wartung zu 90 €\nRequest: Nimm lieber 6 Stunden",
        "Add travel costs of 120 euros to the draft",
    )

    def prompts(self) -> list[Prompt]:
        return [self._prompt("change")]

    async def applies(self, turn: Turn) -> bool:
        return bool(turn.history and await turn.open_card(INVOICE, OFFER))

    async def _draft(self, turn: Turn, wording: Wording) -> Pending | Outcome:
        card = await turn.open_card(INVOICE, OFFER)
        if card is None:
            raise NotFound("drafting.no_card")
        lines = card.draft["lines"][:_SHOWN_LINES]
        names = marks.line_names(lines)
        shown = [
            " ".join(filter(None, (line["quantity"], line["unit"], f'"{name}"')))
            + (f" at {line['unit_price']}" if line["unit_price"] else "")
            for name, line in zip(names, lines, strict=True)
        ]
        text = f"Draft: {'; '.join(shown)}\nRequest: {turn.request}"
        prompt = replace(self.prompts()[0], text=text, schema=marks.change_schema(wording, names))

        async def draft(failed: Round[Marks] | None) -> Marks:
            return completed_change(wording, await turn.fill(prompt, failed))

        refined = await refine(draft, partial(marks.check, wording), repairs=1, record=turn.record)
        marked, doubts = readable(refined.best), list[Finding]()
        added = ({"description": line["item"]} for line in marked["add"])
        if mentioned := await _customer_named(turn, [*lines, *added]):
            # A customer's name in a change says whom the draft is for, and renames no line.
            others = [c for c in marked.get("change", ()) if mentioned not in c.get("new_item", "")]
            marked = {"to": mentioned, **marked, "change": others}
        changed = marks.changed_lines(wording, lines, marked, doubts)
        values = marks.terms_of(wording, marked)
        if changed != lines:
            values["lines"] = changed + card.draft["lines"][_SHOWN_LINES:]
        if marked.get("to", "").casefold().endswith(("kunde", "kundin", "customer", "client")):
            marked = {key: value for key, value in marked.items() if key != "to"}
        if not values and "to" not in marked:
            raise BadInput("drafting.no_change")
        written = _grounded(wording, marked["to"]) if "to" in marked else None
        checks = _checks(refined.best, doubts, criticised=False)
        return Pending(card.action, values, checks, turn.request, written, card.id)


async def _customer_named(turn: Turn, lines: Iterable[Mapping[str, Any]]) -> str | None:
    """One that the model passed over. "2 Tage Logistik" is a line, whatever a firm is called."""
    name = await turn.read(lambda db: contacts.only_mention(db, turn.request))
    items = " ".join(line["description"] for line in lines).casefold()
    return name if name and name.casefold() not in items else None


def documents_named(request: str) -> list[str]:
    """The drafting tools whose document the request speaks of."""
    return [name for name, word in _DOCUMENTS.items() if word.search(request)]


def _grounded(wording: Wording, name: str) -> str:
    """A customer whom the request does not name is no customer."""
    return "" if name in wording.references or any(marks.invented(wording, [name])) else name


def _checks(best: Round[Any], doubts: list[Finding], criticised: bool) -> tuple[Checked, ...]:
    """What repair did not settle goes to the person as a warning: they may know better."""
    left = [replace(f, severity="warning") if f.severity == "error" else f for f in best.findings]
    checks = [ran("request", [*(f for f in left if f.rule != "critic"), *doubts])]
    if criticised and best.criticised:
        checks.append(ran("critic", (f for f in left if f.rule == "critic")))
    return tuple(checks)


async def _conclude(turn: Turn, pending: Pending, match: contacts.Match | None) -> Outcome:
    values, checks = dict(pending.values), pending.checks
    sources = [Source(say("drafting.source_request", request=pending.request))]
    if match and not match.contact:
        waiting = replace(pending, offered=[candidate.id for candidate in match.candidates])
        arguments = {"buyer": pending.written, **values}
        return Outcome(
            buyer.ask_about(pending.written or "", match), arguments, notes=vars(waiting)
        )
    if match and (contact := match.contact):
        values["buyer"] = await turn.read(lambda db: buyer.reference(db, contact))
        matched = buyer.how_matched(pending.written or "", match)
        checks = (ran("request", [*checks[0].findings, *matched]), *checks[1:])
        link = f"/contacts/{contact.id}"
        sources.append(Source(say("drafting.source_contact", name=contact.label), link))

    card = await turn.open_card(pending.action) if pending.card else None
    if pending.card and not (card and card.id == pending.card):
        raise NotFound("drafting.no_card")
    fields = turn.ctx.registry.action(pending.action).draft.model_fields
    values = {name: value for name, value in values.items() if name in fields}
    if "lines" in values:
        values["lines"], unpriced = await turn.read(lambda db: _priced(db, values["lines"]))
        if unpriced:
            return Outcome([Question(say("drafting.what_price", items=join(unpriced)))], values)
    if card:
        card = await turn.revise(card, values, _continued(card, sources, checks))
    else:
        card = await turn.propose(pending.action, values, Origin(tuple(sources), checks))
    return Outcome(announce(card), values)


def _continued(card: Proposal, sources: list[Source], checks: tuple[Checked, ...]) -> Origin:
    """Earlier warnings stand until a person edits the card: a change may not have touched them."""
    earlier = [f for c in card.origin.checks for f in c.findings if f.severity != "info"]
    findings = dict.fromkeys([*earlier, *checks[0].findings])
    return Origin((*card.origin.sources, *sources), (ran("request", findings),))


def _priced(db: Db, lines: Iterable[Mapping[str, Any]]) -> tuple[list[dict[str, Any]], list[str]]:
    """A line with no price gets the name of our article. Also returns those that are none."""
    priced, unknown = [dict(line) for line in lines], []
    for line in priced:
        name = line["description"]
        if line.get("unit_price") is None and not articles.find(db, name):
            if article := articles.resembling(db, name):
                line["description"] = article.name
            else:
                unknown.append(name)
    return priced, unknown


TOOLS: list[Tool] = [
    DraftSale(
        "draft_invoice",
        INVOICE,
        "Write a new invoice (Rechnung): bill or charge a customer for work or goods.",
        [
            "Stell Hansen & Co 5 Stunden Wartung à 90 € in Rechnung",
            "Bill Orbit Ltd for a site audit",
        ],
    ),
    DraftSale(
        "draft_offer",
        OFFER,
        "Write a new offer or quote (Angebot) for a customer.",
        [
            "Angebot für Lang KG: 3 Lizenzen je 200 €",
            "Biete Ostwald eine Wartung an",
        ],
    ),
    ChangeDraft(),
]

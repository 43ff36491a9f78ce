"""Cancelling, crediting, correcting and repeating an invoice, and invoicing an offer."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, get_args

from vieraugen.core.blocks import Paragraph, Question
from vieraugen.core.cards import Origin
from vieraugen.core.prompts import quotes
from vieraugen.core.records import Record
from vieraugen.core.tools import Outcome, Tool, announce
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing import invoices, recurring
from vieraugen.desks.invoicing.drafting.tools import documents_named
from vieraugen.desks.invoicing.drafts import CancelDraft, SaleDraft
from vieraugen.desks.invoicing.issuing import redraft
from vieraugen.desks.invoicing.issuing.chat import finding, reading
from vieraugen.desks.invoicing.issuing.chat.finding import Mention, Unclear
from vieraugen.desks.invoicing.issuing.schedules import RecurringDraft
from vieraugen.errors import NotFound, Refused
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services import contacts
from vieraugen.services.figures import find_figures, without_identifiers
from vieraugen.store.database import Db
from vieraugen.texts import say

_ON_OFFERS = ("accept", "instalment")
_DEEDS = ("cancel", "credit", "correct", "copy", "recur", *_ON_OFFERS, "approve", "delete")
_NO_NAMES = re.compile(r"\d{3}|rechnung|angebot|invoice|offer|quot|\bbill\b", re.IGNORECASE)
_CREDIT = re.compile(r"gutschr|\bgut\b|erstatt|minder|nachlass|erlass|credit|refund|reduc", re.I)
_NET = re.compile(
    r"(?i)\b(?:netto\w*|net|(?:zzgl|zuzüglich|plus|ex\w*|before)\.? (?:\d+ ?% )?"
    r"(?:mwst|ust|vat|tax|\w*steuer))\b"
)
_LATEST = re.compile(r"letzt|neu[e]?st|jüngst|aktuell|\blast\b|latest|newest|recent", re.I)


class ActOnInvoice(Tool):
    name = "act_on_invoice"
    agent = "crm_agent"
    follow_up = "change_draft"
    description = (
        "Cancel, credit (Gutschrift), correct or repeat an issued invoice; bill an accepted offer."
    )
    requests = (
        "Storniere die Rechnung R-204",
        "Birk accepted our offer, turn it into an invoice",
    )

    def prompts(self) -> list[Prompt]:
        return [reading.prompt_for(self, "act")]

    async def use(self, turn: Turn) -> Outcome:
        request = turn.request
        figures = find_figures(without_identifiers(request), turn.ctx.language)
        not_numbers = {f.written for f in figures if f.percent or f.currency}
        numbers = [n for n in finding.possible_numbers(request) if n not in not_numbers]
        is_offer = await turn.read(lambda db: finding.names_an_offer(db, request))
        credits = not is_offer and (not_numbers or _CREDIT.search(request))
        deeds = [deed for deed in _DEEDS if deed != "credit" or credits]
        offered = {
            "number": one_of(numbers),
            "customer": quotes(request, without=_NO_NAMES),
            "amount": one_of(f.written for f in figures if not f.percent),
            "percent": one_of(f.written for f in figures if f.percent),
            "every": one_of(get_args(recurring.Every)),
            "reason": words(200),
        }
        said = await reading.read(turn, self.prompts()[0], record({"do": one_of(deeds)}, offered))
        if said["do"] in ("approve", "delete"):
            raise Refused(f"invoice.cannot_{said['do']}")
        values = {figure.written: abs(figure.value) for figure in figures}
        wish = said | {key: values[said[key]] for key in ("amount", "percent") if key in said}
        try:
            action, draft = await turn.read(
                lambda db: _draft(db, turn.ctx.today(), turn.request, wish)
            )
        except Unclear as unclear:
            return Outcome(unclear.blocks, said)
        except NotFound:
            # Work that "can be billed now" need not have had an offer.
            of_an_offer = numbers or "draft_offer" in documents_named(request)
            if said["do"] == "accept" and not of_an_offer:
                return Outcome(instead="draft_invoice")
            raise
        blocks = announce(await turn.propose(action, draft, Origin()))
        if said["do"] == "correct":
            blocks.append(Paragraph(say("invoice.say_what_changes"), "quiet"))
        return Outcome(blocks, said)


def _draft(db: Db, today: date, request: str, wish: Mapping[str, Any]) -> tuple[str, Record]:
    latest = bool(_LATEST.search(request))
    customer = _customer(db, request, wish.get("customer", ""))
    mention = Mention(wish.get("number", ""), customer, latest)
    which = finding.which_offer if wish["do"] in _ON_OFFERS else finding.which_invoice
    number = which(db, today, request, mention)
    percent: Decimal | None = wish.get("percent")
    match wish["do"]:
        case "cancel":
            return "invoice.cancel", CancelDraft(invoice=number, reason=wish.get("reason", ""))
        case "recur" if "every" in wish:
            return "recurring.start", _schedule(db, today, number, wish["every"])
        case "recur":
            raise Unclear(Question(say("recurring.how_often")))
        case "credit" if percent or wish.get("amount"):
            net = bool(_NET.search(request))
            draft = redraft.partial_credit(db, number, percent, wish.get("amount"), net=net)
        case "credit":
            raise Unclear(Question(say("invoice.credit_how_much", number=number)))
        case "correct":
            draft = redraft.correction(db, number)
        case "copy":
            draft = redraft.repeat(db, number)
        case "accept" | "instalment" if percent:
            draft = redraft.instalment(db, number, percent)
        case "instalment":
            raise Unclear(Question(say("offer.instalment_how_much", number=number)))
        case _:
            draft = redraft.from_offer(db, number)
    return "invoice.issue", draft


def _customer(db: Db, request: str, quote: str) -> str:
    """With no name to quote, a small model quotes other words. An unknown name still counts."""
    inner = quote[1:] if request.startswith(quote) else quote
    if inner != inner.lower() or (quote and contacts.match_quoted(db, quote) != contacts.Match()):
        return quote
    return contacts.only_mention(db, request) or ""


def _schedule(db: Db, today: date, number: str, every: recurring.Every) -> RecurringDraft:
    """It carries on where the invoice left off, but not in the past."""
    invoice = invoices.load(db, invoices.current(db, number).id)
    covered = invoice.supply_end or recurring.period(every, invoice.supply_date, 0)[1]
    sale = redraft.repeat(db, number).model_dump(include=set(SaleDraft.model_fields))
    return RecurringDraft(**sale, every=every, first_day=max(covered + timedelta(1), today))

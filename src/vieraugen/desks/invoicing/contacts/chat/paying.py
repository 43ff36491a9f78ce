"""The tool `record_payment`."""

import re
from collections.abc import Iterator
from decimal import Decimal

from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin, Source
from vieraugen.core.findings import Finding, ran
from vieraugen.core.tools import Outcome, announce
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing import invoices
from vieraugen.desks.invoicing.books import open_items, payments
from vieraugen.desks.invoicing.books.actions import RecordPayment
from vieraugen.desks.invoicing.books.analyst import analyst
from vieraugen.desks.invoicing.books.open_items import OpenItem
from vieraugen.desks.invoicing.contacts.chat.reading import (
    Marks,
    MustAsk,
    ReadingTool,
    contact_meant,
    invoice_named,
    names,
)
from vieraugen.errors import BadInput, Refused
from vieraugen.models.schemas import one_of, record
from vieraugen.services import contacts
from vieraugen.services.figures import Figure, find_figures, without_identifiers
from vieraugen.services.periods import Period, find_periods
from vieraugen.store.database import Db
from vieraugen.texts import join, money, say

_MOST_CHOICES = 8
# In words and without a currency, up to this is no amount: "two things".
_LARGEST_COUNT = 12
_PART = re.compile(
    r"\bteil|hälfte|an(?:ge)?zahl|\b(?:rate|part\w*ly|partial|part|half|"
    r"deposit|instal+ment|some of)\b",
    re.IGNORECASE,
)
_PAY = re.compile(r"(?i)\b(?:(?:(?:be)?zahl|überweis|begleich)(?:en?)?|pay|transfer|wire|send)\b")
_RECORD = re.compile(r"(?i)\b(?:book|record|mark|enter|log|(?:ver)?buchen?|erfassen?|eintragen)\b")
_NUMBERED = re.compile(r"(?i)\b(?:rechnung|invoice|nummer|number|nr|no)\W{1,3}$")
_CASH = re.compile(r"\bbar(?:geld|zahlung)?\b|\bcash\b", re.IGNORECASE)


class RecordPaymentTool(ReadingTool):
    name = "record_payment"

    async def read(self, turn: Turn) -> Marks:
        days, figures = _days_and_figures(turn)
        request = turn.request
        unsaid = _PART.search(request) and not any(f.currency for f in figures.values())
        optional = {
            "from": names(request),
            "amount": one_of([*figures, *(["part"] if unsaid else [])]),
            "day": one_of(days),
            "method": one_of(["cash"] if _CASH.search(request) else []),
        }
        kinds = ["news", *([] if _RECORD.search(request) else ["question"])]
        kinds += ["order to pay"] if _PAY.search(request) else []
        schema = record({"is": one_of(kinds)}, optional)
        return await self.marked(turn, schema, lambda marks: _overlooked(marks, figures))

    async def act(self, turn: Turn, marks: Marks) -> Outcome:
        if marks["is"] == "question":
            return Outcome(instead=analyst.name)
        if marks["is"] == "order to pay":
            raise Refused("payment.no_transfers")
        days, figures = _days_and_figures(turn)
        if marks.get("amount", "part") == "part" and _PART.search(turn.request):
            # The answer to that question is the last line.
            reply = turn.request.partition("\n")[2].splitlines()[-1:]
            answered = [w for w in figures if reply and w in reply[0]]
            if len(answered) != 1:
                raise MustAsk(Question(say("payment.how_much")))
            marks = {**marks, "amount": answered[0]}
        draft: dict[str, object] = {"method": marks["method"]} if "method" in marks else {}
        amount = None
        if figure := figures.get(marks.get("amount", "")):
            if figure.currency not in (None, "EUR"):
                raise BadInput("takeover.foreign")
            draft["amount"] = amount = figure.value
        if day := days.get(marks.get("day") or next(iter(days), "")):
            draft["paid_on"] = day.first
        doubts = [
            Finding.warning("payment-unused", words=f.field) for f in _overlooked(marks, figures)
        ]
        checks = (ran("letter-from-request", doubts),)
        waiting = await turn.open_card(RecordPayment.name)
        number = await turn.read(lambda db: invoice_named(db, turn.request))
        if (
            waiting
            and turn.continues
            and not (turn.continues.asked_back or number or "from" in marks)
        ):
            return Outcome(announce(await turn.revise(waiting, draft, Origin(checks=checks))))
        item = await turn.read(lambda db: _item(db, turn, marks.get("from"), number, amount))
        origin = Origin((Source(say("books.source", number=item.number), item.link),), checks)
        card = await turn.propose(RecordPayment.name, {"invoice": item.number, **draft}, origin)
        return Outcome(announce(card), notes={"contact": item.contact_id})


def _days_and_figures(turn: Turn) -> tuple[dict[str, Period], dict[str, Figure]]:
    text = without_identifiers(turn.request)
    days = [p for p in find_periods(text, turn.ctx.today()) if p.first == p.last]
    figures = [
        figure
        for figure in find_figures(text, turn.ctx.language)
        if not figure.percent
        and (figure.currency or figure.written[-1].isdigit() or figure.value > _LARGEST_COUNT)
        and not _NUMBERED.search(text, 0, figure.start)
        and not any(d.start < figure.end and figure.start < d.end for d in days)
    ]
    return {day.written: day for day in days}, {figure.written: figure for figure in figures}


def _overlooked(marks: Marks, figures: dict[str, Figure]) -> Iterator[Finding]:
    """Without an amount the whole invoice counts as paid, so none may be missed."""
    for written, figure in figures.items():
        passed_over = marks.get("amount") != written if figure.currency else "amount" not in marks
        if marks["is"] == "news" and passed_over:
            yield Finding.error("payment-unused", written, words=written)


def _item(
    db: Db, turn: Turn, payer: str | None, number: str | None, amount: Decimal | None
) -> OpenItem:
    if number:
        item = open_items.balance_of(db, invoices.by_number(db, number).first_id)
        named = contacts.match_quoted(db, payer).contact if payer else None
        if named and named.id != item.contact_id:
            raise BadInput(
                "letter.other_customer", number=number, buyer=item.customer, name=named.name
            )
        return item
    if payer and contacts.match_quoted(db, payer) == contacts.Match():
        a_name = None if payer.islower() and not turn.request.islower() else payer
        payer = contacts.only_mention(db, turn.request.replace(payer, "")) or a_name
    contact = contact_meant(db, turn, payer)
    if contact is None:
        raise MustAsk(Question(say("payment.which_invoice")))
    theirs = [item for item in open_items.of_contact(db, contact.id) if item.open > 0]
    if not theirs:
        raise Refused("reminder.nothing_open", name=contact.name)
    today = turn.ctx.today()
    fitting = [
        i
        for i in theirs
        if amount and (i.open == amount or payments.skonto_taken(db, i, amount, today))
    ]
    if len(likely := fitting or theirs) == 1:
        return likely[0]
    listed = join(
        say("payment.choice", number=i.number, open=money(i.open)) for i in likely[:_MOST_CHOICES]
    )
    choices = tuple(item.number for item in likely[:_MOST_CHOICES])
    raise MustAsk(Question(say("payment.which_of", name=contact.name, listed=listed), choices))

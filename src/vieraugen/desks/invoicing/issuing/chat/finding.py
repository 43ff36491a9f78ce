"""Which invoice or offer a request means. Where several could be, the person is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from vieraugen.core.blocks import Block, Question
from vieraugen.desks.invoicing import listing, numbering, offers
from vieraugen.desks.invoicing.invoices import invoices, is_cancelled
from vieraugen.desks.invoicing.issuing import overviews
from vieraugen.errors import NotFound
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import say

_WORD = re.compile(r"\w(?:[\w/.,-]*\w)?")
_NUMBER = re.compile(r"[A-Za-z]{1,4}[/_-]?\d[\d/_-]{2,}")
_MOST_CHOICES = 6
_MOST_NUMBERS = 30


@dataclass(frozen=True)
class Mention:
    number: str = ""
    customer: str = ""
    latest: bool = False


class Unclear(Exception):
    """Carries the question that would clear it up."""

    def __init__(self, *blocks: Block) -> None:
        self.blocks = blocks


def possible_numbers(request: str) -> list[str]:
    numbers = [word for word in _WORD.findall(request) if any(map(str.isdigit, word))]
    return numbers[-_MOST_NUMBERS:]


def names_an_offer(db: Db, request: str) -> bool:
    return bool(_numbers_in(db, offers.offers, request)) and not _numbers_in(db, invoices, request)


def which_invoice(db: Db, today: date, request: str, mention: Mention) -> str:
    if number := _spelled_out(db, invoices, request):
        return number
    if said := _unmistakable(request) or mention.number:
        found = listing.select(db, today, numbering.named(invoices, said))
        if not found:
            raise NotFound("invoice.unknown", number=said)
    else:
        standing = [invoices.c.original_id.is_(None), ~is_cancelled]
        wanted = [*standing, *_of_customer(db, invoices, mention.customer)]
        found = listing.select(db, today, *wanted, limit=_MOST_CHOICES)
    return _the_one([entry.number for entry in found], mention, listing.as_table(found), "invoice")


def which_offer(db: Db, today: date, request: str, mention: Mention) -> str:
    table = offers.offers
    if number := _spelled_out(db, table, request):
        return number
    if said := _unmistakable(request) or mention.number:
        found = offers.listing(db, numbering.named(table, said))
        if not found:
            raise NotFound("offer.unknown", number=said)
    else:
        wanted = [offers.NOT_INVOICED, *_of_customer(db, table, mention.customer)]
        found = offers.listing(db, *wanted, limit=_MOST_CHOICES)
    numbers = [offer.number for offer in found]
    return _the_one(numbers, mention, overviews.of_offers(found, today), "offer")


def _spelled_out(db: Db, table: sa.Table, request: str) -> str | None:
    known = _numbers_in(db, table, request)
    if len(known) > 1:
        raise Unclear(Question(say("invoice.one_at_a_time"), tuple(known)))
    return known[0] if known else None


def _numbers_in(db: Db, table: sa.Table, request: str) -> list[str]:
    """A whole number needs no model. Bare digits may be an amount, unless they are the reply."""
    reply = request.splitlines()[-1].strip()
    said = [word for word in possible_numbers(request) if not word.isdigit() or word == reply]
    spellings = {spelling for word in said for spelling in (word, word.upper())}
    known = sorted(db.scalars(sa.select(table.c.number).where(table.c.number.in_(spellings))))
    return [reply] if reply in known else known


def _unmistakable(request: str) -> str | None:
    """A word such as `RE-2031-07`. If it is mistyped, no other document may stand in for it."""
    return next(filter(_NUMBER.fullmatch, possible_numbers(request)), None)


def _of_customer(db: Db, table: sa.Table, name: str) -> list[sa.ColumnElement[bool]]:
    if not name:
        return []
    match = contacts.match_quoted(db, name)
    meant = [match.contact] if match.contact else match.candidates
    if not meant:
        raise NotFound("contact.unknown", name=name)
    return [table.c.contact_id.in_([id for c in meant for id in contacts.ids_of(db, c.id)])]


def _the_one(numbers: Sequence[str], mention: Mention, table: Block, kind: str) -> str:
    if not numbers:
        raise NotFound(f"{kind}.none_fits")
    if len(numbers) == 1 or mention.latest:
        return numbers[0]
    raise Unclear(table, Question(say(f"{kind}.which"), tuple(numbers)))

"""Offers, articles and recurring invoices as tables, for pages and commands alike."""

from collections.abc import Sequence
from datetime import date
from urllib.parse import urlencode

from vieraugen.core.blocks import Table
from vieraugen.core.records import field_label
from vieraugen.desks.invoicing.articles import Article
from vieraugen.desks.invoicing.offers import Offer
from vieraugen.desks.invoicing.recurring import Schedule
from vieraugen.texts import Text, join, money, say


def of_offers(found: Sequence[Offer], today: date) -> Table:
    rows = [
        (
            offer.number,
            offer.issue_date,
            offer.buyer_name,
            money(offer.gross),
            offer.valid_until,
            say(f"offer.state.{offer.state_on(today)}", invoice=offer.invoice),
        )
        for offer in found
    ]
    head = _head("number", "date", "customer", "amount", "valid_until", "state")
    return Table.of(head, rows, (3,), [f"/offers/{offer.id}" for offer in found])


def of_articles(found: Sequence[Article]) -> Table:
    head = map(field_label, ["name", "article_number", "unit", "unit_price", "vat_rate"])
    rows = [(a.name, a.article_number, a.unit, money(a.unit_price), a.vat_rate) for a in found]
    queries = (urlencode(article.model_dump(exclude_none=True)) for article in found)
    return Table.of(head, rows, (3, 4), [f"/new/article.save?{query}" for query in queries])


def of_schedules(found: Sequence[Schedule]) -> Table:
    rows = [
        (
            schedule.id,
            schedule.buyer_name,
            join(line.description.partition("\n")[0] for line in schedule.draft.lines[:3]),
            say(f"choice.{schedule.every}"),
            schedule.next_day or say("recurring.ended"),
        )
        for schedule in found
    ]
    return Table.of(_head("number", "customer", "subject", "every", "next"), rows)


def _head(*names: str) -> list[Text]:
    return [say(f"invoice.column.{name}") for name in names]

"""Offers and suppliers' bills as datasets: `crm_data_analyst` answers about them too."""

from functools import partial

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.prompts import words_beside
from vieraugen.desks.invoicing.offers import NOT_INVOICED, offers
from vieraugen.desks.invoicing.receiving.bills import bills
from vieraugen.services.contacts import contacts
from vieraugen.services.query import Choice, Dataset, Field
from vieraugen.store.columns import Cents
from vieraugen.store.database import Db
from vieraugen.texts import say

words = partial(words_beside, __file__)


def offers_dataset(ctx: Context, db: Db) -> Dataset:
    row = offers.c
    expired = row.valid_until < ctx.today()
    state = sa.case((~NOT_INVOICED, "invoiced"), (expired, "expired"), else_="open")
    states = {"open": "undecided", "expired": "expired", "invoiced": "accepted"}
    fields = [
        Field("number", say("invoice.column.number"), "text", row.number, identifier=True),
        Field("customer", say("books.customer"), "text", row.buyer_name, words("customer")),
        Field("date", say("analyst.date"), "date", row.issue_date),
        Field("valid_until", say("invoice.column.valid_until"), "date", row.valid_until),
        Field("gross", say("analyst.gross"), "money", row.gross, words("gross")),
        Field(
            "status",
            say("analyst.status"),
            "text",
            state,
            choices=[Choice((value,), words(name)) for value, name in states.items()],
            shown=[(value, say(f"analyst.{value}")) for value in states],
        ),
    ]
    return Dataset(
        title=say("analyst.offers"),
        words=words("rows", "offers"),
        source=offers.join(contacts, contacts.c.id == row.contact_id),
        fields=fields,
        date="date",
        amount="gross",
        listed=[field.name for field in fields],
        newest=(row.id.desc(),),
        oldest=(row.id,),
        searched=sa.func.lower(row.number + " " + row.buyer_name + " " + contacts.c.name_key),
        link="/offers/" + sa.cast(row.id, sa.String),
        currency="EUR",
    )


def bills_dataset(ctx: Context, db: Db) -> Dataset:
    """Whether a bill has been paid is not on record, so words for that select nothing."""
    counted = bills.select().where(bills.c.recorded_at.is_not(None), bills.c.currency == "EUR")
    source = counted.subquery()
    row = source.c

    def amount(name: str) -> Field:
        column = row[f"total_{name}"]
        signed = sa.type_coerce(sa.case((row.is_credit, -column), else_=column), Cents)
        return Field(name, say(f"field.total_{name}"), "money", signed, words(name))

    return Dataset(
        title=say("analyst.bills"),
        words=words("rows", "bills", "unpaid", "paid"),
        source=source,
        fields=[
            Field("number", say("books.invoice"), "text", row.number, identifier=True),
            Field("supplier", say("field.supplier"), "text", row.supplier, words("supplier")),
            Field("date", say("analyst.date"), "date", row.issue_date),
            Field("due_date", say("books.due"), "date", row.due_date, words("due_date")),
            *map(amount, ("net", "vat", "gross")),
        ],
        date="date",
        amount="gross",
        listed=("number", "supplier", "date", "due_date", "gross"),
        newest=(row.issue_date.desc().nulls_last(), row.id.desc()),
        oldest=(row.issue_date.nulls_last(), row.id),
        searched=sa.func.lower(row.number + " " + row.supplier),
        link="/bills/" + sa.cast(row.id, sa.String),
        currency="EUR",
        note=say("analyst.bills_note"),
        received=True,
    )

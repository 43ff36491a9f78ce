"""The tool `crm_data_analyst`: the invoices as a dataset for the typed query."""

from datetime import date
from typing import get_args

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.prompts import prompts_beside
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing.books.balances import balances
from vieraugen.desks.invoicing.books.payments import payments
from vieraugen.desks.invoicing.books.related import bills_dataset, offers_dataset, words
from vieraugen.desks.invoicing.drafting.buyer import THEM, last_spoken_of
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.desks.invoicing.snapshot import Kind
from vieraugen.services.contacts import contacts
from vieraugen.services.contacts.countries import names_of
from vieraugen.services.query import Choice, Dataset, Field, Filter, QueryTool
from vieraugen.store.columns import Cents
from vieraugen.store.database import Db
from vieraugen.texts import label, say

_WORDING = prompts_beside(__file__)
_STATUSES = ("open", "overdue", "paid", "credit", "cancelled", "adjustment")
# Beyond so many customers a name is found by searching, once the model has pointed at it.
_KNOWN_NAMES = 1000


def _status(today: date) -> sa.ColumnElement[str]:
    """A chain's balance stands with its first invoice; its other rows only adjust that."""
    return sa.case(
        (invoices.c.kind == "cancellation", "cancelled"),
        (balances.c.invoice_id.is_(None), "adjustment"),
        ((balances.c.open > 0) & (balances.c.due_date < today), "overdue"),
        (balances.c.open > 0, "open"),
        (balances.c.billed == 0, "cancelled"),
        (balances.c.open < 0, "credit"),
        else_="paid",
    )


def dataset(ctx: Context, db: Db) -> Dataset:
    row, customer = invoices.c, contacts.c
    billed = sa.exists().where(row.contact_id == customer.id)
    names = db.scalars(sa.select(customer.name).where(billed).limit(_KNOWN_NAMES)).all()
    received = sa.select(sa.func.sum(payments.c.amount)).where(payments.c.invoice_id == row.id)
    statuses = [
        Choice(("open", "overdue"), words("unpaid")),
        Choice(("overdue",), words("overdue")),
        Choice(("paid",), words("paid"), opposite=("open", "overdue")),
        Choice(("cancelled",), words("cancelled")),
    ]
    kinds = [Choice((kind,), words(kind)) for kind in ("credit_note", "instalment", "final")]
    abroad = sa.select(customer.country).where(billed, customer.country != "DE").distinct()
    foreign = tuple(sorted(db.scalars(abroad)))
    countries = [Choice((code,), names_of(code)) for code in foreign]
    countries += [Choice(("DE",), words("at_home")), Choice(foreign or ("",), words("abroad"))]
    fields = [
        Field("number", say("books.invoice"), "text", row.number, identifier=True),
        Field(
            "customer",
            say("books.customer"),
            "text",
            customer.name,
            words("customer"),
            known=names,
        ),
        Field("city", say("field.city"), "text", customer.city, words("city")),
        Field("date", say("analyst.date"), "date", row.issue_date, words("date")),
        Field("due_date", say("books.due"), "date", balances.c.due_date, words("due_date")),
        Field("net", say("analyst.net"), "money", row.net, words("net")),
        Field("vat", say("analyst.vat"), "money", row.vat, words("vat")),
        Field("gross", say("analyst.gross"), "money", row.gross, words("gross")),
        Field(
            "open",
            say("books.open"),
            "money",
            balances.c.open,
            words("unpaid", "overdue"),
        ),
        Field(
            "received",
            say("analyst.received"),
            "money",
            sa.type_coerce(received.scalar_subquery(), Cents),
        ),
        Field(
            "status",
            say("analyst.status"),
            "text",
            _status(ctx.today()),
            choices=statuses,
            shown=[(status, say(f"analyst.{status}")) for status in _STATUSES],
        ),
        Field(
            "kind",
            say("analyst.kind"),
            "text",
            row.kind,
            choices=kinds,
            shown=[(kind, label(f"choice.{kind}", kind)) for kind in get_args(Kind)],
        ),
        Field(
            "country", say("field.country"), "text", customer.country, words("country"), countries
        ),
    ]
    spellings = (customer.name, row.buyer_name, customer.name_key, customer.city)
    return Dataset(
        title=say("analyst.title"),
        words=words("rows"),
        source=invoices.join(contacts, customer.id == row.contact_id).outerjoin(balances),
        fields=fields,
        date="date",
        amount="gross",
        listed=("number", "customer", "date", "due_date", "status", "gross", "open"),
        newest=(row.issue_date.desc(), row.id.desc()),
        oldest=(row.issue_date, row.id),
        searched=sa.func.lower(sum((" " + text for text in spellings), row.number)),
        link="/invoices/" + sa.cast(row.id, sa.String),
        currency="EUR",
        note=say("analyst.note"),
        one=("invoice", "bill", "Rechnung"),
    )


def _theirs(db: Db, turn: Turn) -> Filter | None:
    pointed_at = "contact" in turn.last_notes and THEM.search(turn.request)
    contact = last_spoken_of(db, turn) if pointed_at else None
    return Filter(field="customer", test="is", values=(contact.name,)) if contact else None


analyst = QueryTool(
    name="crm_data_analyst",
    agent="crm_agent",
    description=_WORDING["description"],
    requests=_WORDING["requests"],
    dataset=dataset,
    examples=_WORDING["examples"],
    cue="invoice_questions",
    spoken_of=_theirs,
    related=[(words("offers"), offers_dataset), (words("bills"), bills_dataset)],
)

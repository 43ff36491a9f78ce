"""Claims as the typed query sees them, and the tool of `claims_data_agent`."""

from functools import partial

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.prompts import prompts_beside, words_beside
from vieraugen.desks.claims import records
from vieraugen.desks.claims.fields import FIELDS, title
from vieraugen.desks.claims.imports.importing import age
from vieraugen.desks.claims.records import ExtraColumn, claims
from vieraugen.services.query import Choice, Dataset, Field, QueryTool
from vieraugen.services.query.dataset import Kind
from vieraugen.store.database import Db
from vieraugen.texts import say, verbatim

_KINDS: dict[str, Kind] = {"amount": "money", "number": "number", "date": "date", "moment": "date"}
_IDENTIFIERS = ("claim_number", "policy_number", "license_plate", "vin")
_DETAILS = "description incident_date incident_location license_plate assignee reserve paid"
_words = partial(words_beside, __file__)


def claims_dataset(ctx: Context, db: Db) -> Dataset:
    statuses = [
        Choice((status,), (status, *_words(f"status {status}")))
        for status in records.statuses(db)
        if status.casefold() not in ("offen", "open")
    ]
    open_ = Choice(tuple(records.open_statuses(db)), _words("open"))
    closed = tuple(choice.values[0] for choice in statuses if choice.values[0] not in open_.values)
    taken = {word.casefold() for choice in statuses for word in choice.words}
    if closed and (unused := tuple(word for word in _words("closed") if word not in taken)):
        statuses.append(Choice(closed, unused))
    own = [
        Field(
            field.name,
            title(field.name),
            _KINDS.get(field.kind, "text"),
            claims.c[field.name],
            words=(*field.aliases, *_words(field.name)),
            choices=(*statuses, open_) if field.name == "status" else (),
            known=records.distinct(db, claims.c.assignee) if field.name == "assignee" else (),
            identifier=field.name in _IDENTIFIERS,
        )
        for field in FIELDS
    ]
    return Dataset(
        title=say("claims.dataset"),
        words=_words("rows", "formats"),
        source=claims,
        fields=[*own, *map(_imported_field, records.extras(db))],
        date="received_at",
        amount="estimated_cost",
        listed=("claim_number", "received_at", "status", "claimant_name", "policy_number"),
        newest=records.NEWEST_FIRST,
        oldest=(claims.c.received_at.nulls_last(), claims.c.received_time, claims.c.id),
        searched=claims.c.search_text,
        link="/claims/" + sa.cast(claims.c.id, sa.String),
        currency="EUR",
        note=age(db),
        details=_DETAILS.split(),
        synonyms=[topic.split() for topic in _words("topics")],
        one=("claim", "case", "loss", "Schaden", "Fall", "Vorgang"),
    )


def _imported_field(column: ExtraColumn) -> Field:
    value = claims.c.extra[column.name]
    read = value.as_float() if column.kind == "number" else value.as_string()
    name = f"{column.name}_imported" if column.name in claims.c else column.name
    kind = _KINDS.get(column.kind, "text")
    return Field(name, verbatim(column.label), kind, read, known=column.choices or ())


claims_query = QueryTool(
    "cap_cqn_read",
    agent="claims_data_agent",
    cue="claims",
    description="List, find, count or sum insurance claims (Schäden, Fälle), "
    "by number, name, plate or status.",
    requests=[
        "Welche Schäden sind noch in Prüfung?",
        "Average cost of claims per handler",
    ],
    dataset=claims_dataset,
    examples=prompts_beside(__file__)["query"],
    general=True,
)

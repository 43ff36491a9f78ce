"""Claims as an Excel sheet, with every field and every imported column."""

from collections.abc import Iterable
from datetime import date

from vieraugen.desks.claims import records
from vieraugen.desks.claims.fields import KINDS, title
from vieraugen.desks.claims.records import Claim, ExtraColumn
from vieraugen.services.tables.writing import Worksheet
from vieraugen.store.database import Db
from vieraugen.texts import say


def worksheet(db: Db, claims: Iterable[Claim]) -> Worksheet:
    extras = records.extras(db)
    rows = (
        [*(getattr(claim, name) for name in KINDS), *(extra_value(claim, e) for e in extras)]
        for claim in claims
    )
    return Worksheet(say("nav.claims"), [*map(title, KINDS), *(e.label for e in extras)], rows)


def extra_value(claim: Claim, column: ExtraColumn) -> object:
    value = claim.extra.get(column.name)
    return date.fromisoformat(value) if value and column.kind == "date" else value

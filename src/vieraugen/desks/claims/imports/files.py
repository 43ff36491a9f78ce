"""Opening a CSV or Excel file as a table of claims."""

from collections.abc import Mapping

from vieraugen.desks.claims.fields import FIELDS
from vieraugen.services import tables
from vieraugen.services.tables.files import Source
from vieraugen.services.tables.table import UNSTATED


def open_table(
    source: Source,
    chosen: Mapping[str, str],
    conventions: tables.Conventions = UNSTATED,
    sheet: str | None = None,
) -> tables.Table:
    """Refuses a file whose amounts would be missed, or in which no field is recognised at all."""
    table = tables.read(source, FIELDS, chosen, conventions, sheet)
    likely = "estimated_cost" in table.suggestions() and "estimated_cost" not in chosen
    if likely or not table.mapping:
        table.require("estimated_cost")
    return table

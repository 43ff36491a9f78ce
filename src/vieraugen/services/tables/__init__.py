"""CSV and Excel files, read as people really save them.

    fields = [Field("name", aliases=("Firma",), required=True), Field("amount", "amount")]
    table = read(path, fields, parse_map(["amount=Betrag"]))
    for row in table.rows():
        row.number, row.values["amount"], row.extra
    table.notes  # what was skipped or concluded: show it

Large imports take `table.batches()` and convert a column at a time.
"""

from vieraugen.services.tables.mapping import Field, parse_map
from vieraugen.services.tables.sheets import Batch, Sheet, Upload, open_sheet
from vieraugen.services.tables.table import Row, Table, read
from vieraugen.services.tables.values import Conventions

__all__ = [
    "Batch",
    "Conventions",
    "Field",
    "Row",
    "Sheet",
    "Table",
    "Upload",
    "open_sheet",
    "parse_map",
    "read",
]

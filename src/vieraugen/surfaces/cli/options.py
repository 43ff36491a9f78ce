"""Arguments and options of the commands that read tables, or take any field of a record."""

from pathlib import Path
from typing import Annotated, Literal

import typer

File = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]
Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="FIELD=COLUMN", help="Which column holds a field. FIELD= leaves it out."
    ),
]
Sheet = Annotated[str | None, typer.Option(help="Which sheet of a workbook.")]
DecimalMark = Annotated[Literal["point", "comma"] | None, typer.Option(help="If it is unclear.")]
DateOrder = Annotated[
    Literal["day-first", "month-first"] | None, typer.Option(help="If it is unclear.")
]
# The `context_settings` of a command that takes any field of a record, for `shell.pairs`.
ANY_FIELD = {"allow_extra_args": True, "ignore_unknown_options": True}

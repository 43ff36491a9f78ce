"""Inserting very many rows."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from vieraugen.store.database import Db


def insert_all(
    db: Db, table: sa.Table, columns: Sequence[str], rows: Sequence[tuple[Any, ...]]
) -> None:
    """Straight to the driver, so the values must be in their stored form already."""
    marks = ", ".join(["?" if db.dialect.name == "sqlite" else "%s"] * len(columns))
    if rows:
        db.exec_driver_sql(
            f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({marks})", rows
        )

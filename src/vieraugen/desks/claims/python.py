"""`office.claims`."""

from collections.abc import Mapping
from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.core.records import parse
from vieraugen.desks.claims import indicators, listing, records
from vieraugen.desks.claims.imports import importing, odata
from vieraugen.desks.claims.imports.files import open_table
from vieraugen.desks.claims.imports.importing import Summary
from vieraugen.desks.claims.records import Claim
from vieraugen.services.tables import Conventions
from vieraugen.services.tables.table import UNSTATED


class Claims:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def import_file(
        self,
        path: str | Path,
        mapping: Mapping[str, str] | None = None,
        conventions: Conventions = UNSTATED,
        sheet: str | None = None,
    ) -> Summary:
        """`mapping` names the column of a field, as `--map` does."""
        return importing.run(self._ctx, open_table(Path(path), mapping or {}, conventions, sheet))

    def refresh(self, url: str | None = None, mapping: Mapping[str, str] | None = None) -> Summary:
        """Imports an OData v4 entity set; without `url`, the one in the settings."""
        with odata.fetched(self._ctx, url, mapping or {}) as table:
            return importing.run(self._ctx, table)

    def get(self, reference: str) -> Claim:
        """By claim number, or as `#12` by id."""
        with self._ctx.store.read() as db:
            return records.find(db, reference)

    def indicators(self, reference: str) -> list[Finding]:
        with self._ctx.store.read() as db:
            return indicators.of(db, records.find(db, reference))

    def list(self, limit: int | None = None, **selection: object) -> list[Claim]:
        """Newest received first. The keywords are the fields of `listing.Selection`."""
        with self._ctx.store.read() as db:
            return [*listing.select(db, parse(listing.Selection, selection), limit)]

"""`office.documents`: the document search from Python."""

from collections.abc import Sequence
from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.library import shelf
from vieraugen.desks.invoicing.library.shelf import Shelved
from vieraugen.services.extract import read_file
from vieraugen.services.search import Found, find


class Documents:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def add(self, path: Path | str) -> Shelved:
        return shelf.add(self._ctx, Path(path).name, read_file(Path(path)))

    def remove(self, id: int) -> Shelved:
        return shelf.remove(self._ctx, id)

    def search(self, query: str, within: Sequence[str] = (), limit: int | None = 10) -> Found:
        """`within` names collections: `documents`, `bills`, `mail`, `claims`; or all."""
        return find(self._ctx, query, within, limit)

    def list(self, limit: int | None = None) -> list[Shelved]:
        """Newest first."""
        with self._ctx.store.read() as db:
            return shelf.newest(db, limit)

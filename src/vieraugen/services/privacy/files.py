"""Stored files that name a person, and their copies in the home's `exports` folder."""

import html
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Going, Holding, Share
from vieraugen.services.documents import documents
from vieraugen.store.columns import metadata
from vieraugen.store.database import Db

_LARGEST_PART = 256 * 2**20


class LooseFiles(Share):
    """Files that no record points to, such as an exported list or the upload for a draft."""

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        loose = sa.and_(*(documents.c.id.not_in(used) for used in _references()))
        return [holding(db, id) for id in naming(db, person, loose)]

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        return going["document"]


def holding(db: Db, id: int, *rows: sa.Select[str]) -> Holding:
    file = db.execute(sa.select(documents.c.name, documents.c.created_at).filter_by(id=id)).one()
    name = sa.select(documents.c.name).filter_by(id=id)
    day = file.created_at.astimezone().date()
    return Holding("document", id, file.name, f"/files/{id}", dated=day, rows=(name, *rows))


def naming(db: Db, person: Person, among: sa.ColumnElement[bool]) -> list[int]:
    """By name, or in plain text or an office file. PDFs and scans are found through the index."""
    query = sa.select(*documents.c["id", "name", "content"]).where(among).order_by(documents.c.id)
    return [
        id
        for id, name, content in db.execute(query.execution_options(yield_per=1))
        if person.named_in(name) or any(map(person.named_in, _texts(content)))
    ]


def _texts(content: bytes) -> Iterator[str]:
    if content.startswith(b"PK"):
        with suppress(Exception), zipfile.ZipFile(io.BytesIO(content)) as archive:
            for part in archive.infolist():
                if part.filename.endswith(".xml") and part.file_size <= _LARGEST_PART:
                    yield html.unescape(archive.read(part).decode(errors="replace"))
    elif b"\0" not in content[:1024]:
        try:
            yield html.unescape(content.decode())
        except UnicodeDecodeError:
            yield content.decode("cp1252", errors="replace")


def drop_unused(db: Db, ids: Iterable[int], shares: Sequence[Share]) -> None:
    """The same bytes are stored once, so another person's record may still need a file."""
    used = {id for reference in _references() for id in db.scalars(reference)}
    for id in set(ids) - used:
        if not any(share.uses(db, id) for share in shares):
            db.execute(documents.delete().filter_by(id=id))


def _references() -> list[sa.Select[int]]:
    keys = (key for table in metadata.tables.values() for key in table.foreign_keys)
    columns = (key.parent for key in keys if key.references(documents) and not key.ondelete)
    return [sa.select(column).where(column.is_not(None)) for column in columns]


def remove_exported_copies(ctx: Context) -> None:
    """Of files that are no longer stored."""
    with ctx.store.read() as db:
        stored = {(str(id), name) for id, name in db.execute(sa.select(*documents.c["id", "name"]))}
    for copy in (ctx.settings.home / "exports").glob("[0-9]*/*"):
        folder = copy.parent.name
        if folder.isdecimal() and copy.is_file() and (folder, copy.name) not in stored:
            copy.unlink(missing_ok=True)

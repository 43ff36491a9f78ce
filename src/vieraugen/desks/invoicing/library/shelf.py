"""The documents that people have added for search."""

from dataclasses import dataclass, replace
from datetime import datetime

import sqlalchemy as sa

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.errors import BadInput, NotFound
from vieraugen.services import documents, search
from vieraugen.services.extract import extract
from vieraugen.services.search.index import passages, sources
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

COLLECTION = "documents"


@dataclass(frozen=True)
class Shelved:
    """`id` is the stored file's. `notes` say what was left unread, and come only from `add`."""

    id: int
    name: str
    added_at: datetime
    pages: int | None
    passages: int
    notes: tuple[Text, ...] = ()

    @property
    def link(self) -> str:
        return f"/files/{self.id}"


def add(ctx: Context, name: str, content: bytes) -> Shelved:
    """The same file under the same name is added once. One without readable text is refused."""
    ctx.require_person()
    ctx.require("invoicing", "propose")
    read = extract(name, content)
    if not read.pages:
        raise BadInput(join(read.notes, " ") if read.notes else say("library.no_text", file=name))
    with ctx.store.write() as db:
        id = documents.add(ctx, db, name, read.media_type, content)
        if not listed(db, sources.c.key == str(id)):
            source = search.Source(COLLECTION, str(id), documents.name_of(db, id), f"/files/{id}")
            search.put(ctx, db, source, read.pages)
            audit.record(ctx, db, "document.added", f"document {id}", file=name)
        return replace(load(db, id), notes=read.notes)


def remove(ctx: Context, id: int) -> Shelved:
    """Takes a document out of the search. The stored file stays, as a claim or mail may have it."""
    ctx.require_person()
    ctx.require("invoicing", "propose")
    with ctx.store.write() as db:
        shelved = load(db, id)
        search.remove(db, COLLECTION, str(id))
        audit.record(ctx, db, "document.removed", f"document {id}", file=shelved.name)
    return shelved


def load(db: Db, id: int) -> Shelved:
    found = listed(db, sources.c.key == str(id))
    if not found:
        raise NotFound("document.unknown", id=id)
    return found[0]


def newest(db: Db, limit: int | None = None, offset: int = 0) -> list[Shelved]:
    return listed(db, sa.true(), limit, offset)


def listed(
    db: Db, wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Shelved]:
    own = passages.c.source_id == sources.c.id
    last_page = sa.select(sa.func.max(passages.c.page)).where(own).scalar_subquery()
    count = sa.select(sa.func.count()).where(own).scalar_subquery()
    query = sa.select(*sources.c["key", "title", "added_at"], last_page, count)
    query = query.where(sources.c.collection == COLLECTION, wanted).order_by(sources.c.id.desc())
    rows = db.execute(query.limit(limit).offset(offset))
    return [Shelved(int(key), *rest) for key, *rest in rows]

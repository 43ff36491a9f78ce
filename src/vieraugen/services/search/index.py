"""What can be found: sources, cut into passages that each know their page."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.errors import BadInput
from vieraugen.services import documents
from vieraugen.services.extract import Page, extract
from vieraugen.services.search.text import passages_of, stems
from vieraugen.store.columns import Moment, id_column, metadata
from vieraugen.store.database import Db, insert

# Each with the area whose people may search it.
COLLECTIONS = {"documents": "invoicing", "bills": "invoicing", "mail": "claims", "claims": "claims"}

sources = sa.Table(
    "search_sources",
    metadata,
    id_column(),
    sa.Column("collection", sa.String, nullable=False),
    sa.Column("key", sa.String, nullable=False),
    sa.Column("title", sa.String, nullable=False),
    sa.Column("link", sa.String, nullable=False),
    sa.Column("added_at", Moment, nullable=False),
    sa.UniqueConstraint("collection", "key"),
)
passages = sa.Table(
    "search_passages",
    metadata,
    id_column(),
    sa.Column("source_id", sa.ForeignKey("search_sources.id"), nullable=False, index=True),
    sa.Column("page", sa.Integer),
    sa.Column("part", sa.String),
    sa.Column("scanned", sa.Boolean, nullable=False),
    sa.Column("embedded", sa.Boolean, nullable=False, index=True),
    sa.Column("vector", sa.LargeBinary),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("stems", sa.Text, nullable=False),
    info={"full_text": "stems"},
)


@dataclass(frozen=True)
class Source:
    """`key` is the desk's own id within `collection`, and `link` the page that shows it."""

    collection: str
    key: str
    title: str
    link: str


def put(ctx: Context, db: Db, source: Source, pages: Iterable[Page]) -> None:
    """Replaces what was stored for the source. Its words can be found at once."""
    remove(db, source.collection, source.key)
    title = CONTROL_CHARACTERS.sub(" ", source.title)
    source_id = insert(db, sources, added_at=ctx.now(), **vars(source) | {"title": title})
    # The title counts in every passage: "Mietvertrag Kaution" names a file and a word in it.
    named = stems(title)
    rows = [
        {
            "source_id": source_id,
            "page": page.number,
            "part": page.part,
            "scanned": page.scanned,
            "embedded": False,
            "text": text,
            "stems": " ".join([*named, *stems(page.part or ""), *stems(text)]),
        }
        for page in pages
        for text in passages_of(CONTROL_CHARACTERS.sub(" ", page.text))
    ]
    if rows:
        db.execute(passages.insert(), rows)


def put_files(ctx: Context, collection: str, document_ids: Iterable[int]) -> None:
    """Reads and puts each stored file that is new. One without readable text is left out."""
    for id in document_ids:
        with ctx.store.read() as db:
            if db.scalar(sa.select(_source_id(collection, str(id)))):
                continue
            file = documents.load(db, id)
        with suppress(BadInput):
            pages = extract(file.name, file.content).pages
            with ctx.store.write() as db:
                put(ctx, db, Source(collection, str(id), file.name, f"/files/{id}"), pages)


def remove(db: Db, collection: str, key: str) -> None:
    source = _source_id(collection, key)
    db.execute(passages.delete().where(passages.c.source_id == source))
    db.execute(sources.delete().where(sources.c.collection == collection, sources.c.key == key))


def text_of(db: Db, collection: str, key: str) -> str:
    query = sa.select(passages.c.text).where(passages.c.source_id == _source_id(collection, key))
    return "\n".join(db.scalars(query.order_by(passages.c.id)))


def visible_collections(ctx: Context, wanted: Sequence[str] = ()) -> list[str]:
    """Of those wanted, or else of `COLLECTIONS`. Any other holds public text, such as ATT&CK."""
    closed = [name for name, area in COLLECTIONS.items() if not ctx.may(area, "view")]
    return [name for name in wanted or COLLECTIONS if name not in closed]


def within(collections: Iterable[str]) -> sa.ColumnElement[bool]:
    return sources.c.collection.in_(list(collections))


def _source_id(collection: str, key: str) -> sa.ScalarSelect[int]:
    query = sa.select(sources.c.id).where(sources.c.collection == collection, sources.c.key == key)
    return query.scalar_subquery()

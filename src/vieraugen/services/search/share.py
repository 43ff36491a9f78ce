"""What the search index holds about a person: passages, their words and their vectors."""

from collections.abc import Iterable

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Going, Holding, Share
from vieraugen.services.privacy import files
from vieraugen.services.search import index
from vieraugen.services.search.index import passages, sources
from vieraugen.store.database import Db

# In these collections a source's key is the id of a stored file.
_OF_FILES = ("documents", "claims")


class SearchShare(Share):
    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        for id in ids_naming(db, person, *_OF_FILES):
            yield files.holding(db, id, text_query(id, *_OF_FILES))

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        kinds = {"mail": "mail", "bills": "bill", **dict.fromkeys(_OF_FILES, "document")}
        for collection, kind in kinds.items():
            for id in going[kind]:
                index.remove(db, collection, str(id))
        return ()

    def uses(self, db: Db, document_id: int) -> bool:
        listed = (sources.c.collection.in_(_OF_FILES), sources.c.key == str(document_id))
        return db.scalar(sa.select(sources.c.id).where(*listed).limit(1)) is not None


def ids_naming(db: Db, person: Person, *collections: str) -> list[int]:
    read = sa.select(sources.c.key, sources.c.title, passages.c.text).outerjoin(passages)
    texts = read.where(sources.c.collection.in_(collections)).subquery()
    return sorted(map(int, person.keys(db, texts.c.key, texts.c.title, texts.c.text)))


def text_query(id: int, *collections: str) -> sa.Select[str]:
    wanted = (sources.c.collection.in_(collections), sources.c.key == str(id))
    return sa.select(passages.c.text).join(sources).where(*wanted).order_by(passages.c.id)

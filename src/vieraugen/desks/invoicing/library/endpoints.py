"""`/documents`. Their search covers other desks' texts too, and is the office's."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.library import shelf
from vieraugen.services import search
from vieraugen.services.search.index import sources
from vieraugen.store.columns import LARGEST_ID
from vieraugen.surfaces.api.arguments import ById, Uploaded
from vieraugen.surfaces.api.endpoints import Endpoints
from vieraugen.surfaces.api.paging import Order, Page, Paging

endpoints = Endpoints()
_NEWEST = Order(sources.c.id)
_CHARACTERS_AT_A_TIME = 40_000


@dataclass(frozen=True)
class DocumentLine:
    """`id` is also the stored file's."""

    id: int
    name: str
    pages: int | None
    added_at: datetime

    @classmethod
    def of(cls, shelved: shelf.Shelved) -> "DocumentLine":
        return cls(shelved.id, shelved.name, shelved.pages, shelved.added_at)


@endpoints.get("/documents")
def documents_list(ctx: Context, given: Paging) -> Page[DocumentLine]:
    """List the documents that were added to the search, newest first."""
    ours = sources.c.collection == shelf.COLLECTION
    with ctx.store.read() as db:
        found = _NEWEST.page(db, given, lambda these: shelf.listed(db, these), ours)
    return found.each(DocumentLine.of)


@dataclass(frozen=True)
class AddedDocument(DocumentLine):
    """`notes` say what was left unread."""

    passages: int
    notes: list[str]


@endpoints.post("/documents", "propose", status=201)
def documents_add(ctx: Context, given: Uploaded) -> AddedDocument:
    """Add a PDF, Word, Excel, text, HTML or mail file, or a scan, to the search."""
    added = shelf.add(ctx, given.file.name, given.file.content)
    notes = [note(ctx.language) for note in added.notes]
    return AddedDocument(**vars(DocumentLine.of(added)), passages=added.passages, notes=notes)


class TextFrom(ById):
    start: Annotated[int, Field(ge=0, le=LARGEST_ID)] = 0
    """The `next_start` of the part before."""


@dataclass(frozen=True)
class DocumentText(DocumentLine):
    """A long `text` comes in parts. `next_start` is null with the last."""

    text: str
    next_start: int | None


@endpoints.get("/documents/{id}")
def documents_show(ctx: Context, given: TextFrom) -> DocumentText:
    """Read a document's text."""
    with ctx.store.read() as db:
        line = DocumentLine.of(shelf.load(db, given.id))
        text = search.text_of(db, shelf.COLLECTION, str(given.id))
    end = given.start + _CHARACTERS_AT_A_TIME
    next_start = end if end < len(text) else None
    return DocumentText(**vars(line), text=text[given.start : end], next_start=next_start)

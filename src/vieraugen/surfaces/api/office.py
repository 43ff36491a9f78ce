"""What belongs to no desk: the caller, stored files, the search and the audit log."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field

from vieraugen.core import audit, roles
from vieraugen.core.context import Context
from vieraugen.core.roles import OFFICE, Role
from vieraugen.services import documents, search
from vieraugen.services.search.finding import LONGEST_QUERY
from vieraugen.surfaces.api.arguments import Arguments, ById
from vieraugen.surfaces.api.endpoints import Download, Endpoints

endpoints = Endpoints()
_COLLECTION = Field(pattern=f"^({'|'.join(search.COLLECTIONS)})$")


@dataclass(frozen=True)
class Caller:
    """`roles` are the holder's, narrowed by the token's scopes. `today` is the office's date."""

    id: int
    name: str
    roles: dict[str, Role]
    today: date


@endpoints.get("/me")
def me(ctx: Context, given: Arguments) -> Caller:
    """Show whom you act for, your role in each area, and today's date."""
    held = {area: roles.role_in(ctx.actor.roles, area) for area in ctx.registry.areas}
    in_force = {area: role for area, role in held.items() if role}
    return Caller(ctx.actor.id, ctx.actor.name, in_force, ctx.today())


@endpoints.get("/files/{id}", for_models=False)
def files_download(ctx: Context, given: ById) -> Download:
    """Download a stored file, such as an invoice's PDF or a mail's attachment."""
    with ctx.store.read() as db:
        documents.require_visible(ctx, db, given.id)
        document = documents.load(db, given.id)
    return Download(document.name, document.media_type, document.content)


class Sought(Arguments):
    query: Annotated[str, Field(min_length=1, max_length=LONGEST_QUERY)]
    within: tuple[Annotated[str, _COLLECTION], ...] = ()
    """Only in `documents`, `bills`, `mail` or `claims`."""
    words: bool = False
    """By words only, not by meaning."""
    limit: Annotated[int, Field(ge=1, le=100)] = 10


@dataclass(frozen=True)
class Passage:
    """`id` is that of the record in its `collection`, and `part` an attachment's name."""

    file: str
    page: int | None
    text: str
    collection: str
    id: str
    part: str | None


@dataclass(frozen=True)
class Passages:
    """`note` says why the search by meaning was left out or incomplete."""

    items: list[Passage]
    note: str | None


@endpoints.get("/documents/search")
def documents_search(ctx: Context, given: Sought) -> Passages:
    """Search documents, received bills, mail and claims' files. The best passage comes first."""
    found = search.find(
        ctx, given.query, given.within, given.limit, only_words=given.words, wait=False
    )
    items = [
        Passage(h.source.title, h.page, h.text, h.source.collection, h.source.key, h.part)
        for h in found.hits
    ]
    return Passages(items, found.note(ctx.language) if found.note else None)


@dataclass(frozen=True)
class Verified:
    """`erased` counts the entries whose content was erased on record."""

    ok: bool
    entries: int
    erased: int
    problem: str | None


@endpoints.get("/audit/verify", area=OFFICE)
def audit_verify(ctx: Context, given: Arguments) -> Verified:
    """Check that no entry of the audit log was changed, removed or reordered."""
    with ctx.store.read() as db:
        verdict = audit.verify(db)
    problem = verdict.problem(ctx.language) if verdict.problem else None
    return Verified(verdict.ok, verdict.entries, verdict.erased, problem)

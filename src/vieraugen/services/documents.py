"""Files, kept in the database. A stored file never changes."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.roles import ALL
from vieraugen.errors import Forbidden, NotFound
from vieraugen.store.columns import Moment, has_id, id_column, metadata
from vieraugen.store.database import Db, insert

documents = sa.Table(
    "documents",
    metadata,
    id_column(),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("media_type", sa.String, nullable=False),
    sa.Column("sha256", sa.String, nullable=False, index=True),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)
# The desks whose people may open a file. The same bytes can reach several desks.
document_areas = sa.Table(
    "document_areas",
    metadata,
    sa.Column("document_id", sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("area", sa.String, primary_key=True),
)


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Document(File):
    """A stored file."""

    id: int


def safe_name(name: str) -> str:
    """A name that is only a name on every system: no path, no control character, not hidden."""
    cleaned = re.sub(r"[^\w .,()+&=@-]", "_", name).strip(". ")
    stem, suffix = Path(cleaned).stem, Path(cleaned).suffix
    return (stem.encode()[:200].decode(errors="ignore") or "file") + suffix[:12]


def add(ctx: Context, db: Db, name: str, media_type: str, content: bytes) -> int:
    """The same bytes under the same name are stored once."""
    name, digest = safe_name(name), hashlib.sha256(content).hexdigest()
    same = sa.select(documents.c.id).where(documents.c.sha256 == digest, documents.c.name == name)
    document_id = db.scalar(same) or insert(
        db,
        documents,
        name=name,
        media_type=media_type,
        sha256=digest,
        created_at=ctx.now(),
        content=content,
    )
    _file_under(ctx, db, document_id)
    return document_id


def require_visible(ctx: Context, db: Db, document_id: int) -> None:
    """For an id that a person named. Ids that come from a desk's own records need no check."""
    areas = _areas_of(db, document_id)
    if not (_own_area(ctx) in areas or any(ctx.may(area, "view") for area in (ALL, *areas))):
        raise Forbidden("document.forbidden", id=document_id)


def share(ctx: Context, db: Db, document_ids: Iterable[int]) -> None:
    """Shows files that the person may open to the people of the context's area."""
    for document_id in document_ids:
        require_visible(ctx, db, document_id)
        _file_under(ctx, db, document_id)


def load(db: Db, document_id: int) -> Document:
    name, media_type, content = _columns(db, document_id, "name", "media_type", "content")
    return Document(name, media_type, content, document_id)


def name_of(db: Db, document_id: int) -> str:
    return str(_columns(db, document_id, "name")[0])


def export(ctx: Context, document_id: int) -> Path:
    """Writes a copy into the home's `exports` folder."""
    with ctx.store.read() as db:
        document = load(db, document_id)
    path = ctx.settings.home / "exports" / str(document.id) / document.name
    if not path.exists() or path.read_bytes() != document.content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(document.content)
    return path


def _own_area(ctx: Context) -> str:
    """Holds what a person uploads into a form, until it is part of a card."""
    return f"user {ctx.actor.id}"


def _areas_of(db: Db, document_id: int) -> list[str]:
    name_of(db, document_id)  # refuses an unknown id
    return list(db.scalars(sa.select(document_areas.c.area).filter_by(document_id=document_id)))


def _file_under(ctx: Context, db: Db, document_id: int) -> None:
    area = ctx.area or _own_area(ctx)
    if area not in _areas_of(db, document_id):
        db.execute(document_areas.insert().values(document_id=document_id, area=area))


def _columns(db: Db, document_id: int, *names: str) -> sa.Row[*tuple[Any, ...]]:
    query = sa.select(*documents.c[names]).where(has_id(documents, document_id))
    row = db.execute(query).first()
    if row is None:
        raise NotFound("document.unknown", id=document_id)
    return row

"""Files, kept in the database. A stored file never changes."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from vieraugen.core.cards import LARGEST_ID
from vieraugen.core.context import Context
from vieraugen.errors import NotFound
from vieraugen.store.columns import Moment, id_column, metadata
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
class Document:
    id: int
    name: str
    media_type: str
    content: bytes


def safe_name(name: str) -> str:
    """A name that is only a name on every system: no path, no control character, not hidden."""
    cleaned = re.sub(r"[^\w .,()+&=@-]", "_", name).strip(". ")
    stem, suffix = Path(cleaned).stem, Path(cleaned).suffix
    return (stem.encode()[:200].decode(errors="ignore") or "file") + suffix[:12]


def add(ctx: Context, db: Db, name: str, media_type: str, content: bytes) -> int:
    """The same bytes under the same name are stored once."""
    name, digest = safe_name(name), hashlib.sha256(content).hexdigest()
    same = sa.select(documents.c.id).where(documents.c.sha256 == digest, documents.c.name == name)
    return db.scalar(same) or insert(
        db,
        documents,
        name=name,
        media_type=media_type,
        sha256=digest,
        created_at=ctx.now(),
        content=content,
    )


def load(db: Db, document_id: int) -> Document:
    return Document(document_id, *_columns(db, document_id, "name", "media_type", "content"))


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


def _columns(db: Db, document_id: int, *names: str) -> sa.Row[*tuple[Any, ...]]:
    query = sa.select(*documents.c[names]).where(documents.c.id == document_id)
    row = db.execute(query).first() if 0 < document_id <= LARGEST_ID else None
    if row is None:
        raise NotFound("document.unknown", id=document_id)
    return row

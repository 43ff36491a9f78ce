"""Who is acting, and how they prove it."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from vieraugen.store.columns import Moment, id_column, metadata
from vieraugen.store.database import Db, insert

TokenKind = Literal["link", "session", "api"]
LIFETIME: dict[TokenKind, timedelta] = {
    "link": timedelta(hours=12),
    "session": timedelta(days=14),
    "api": timedelta(days=365),
}

users = sa.Table("users", metadata, id_column(), sa.Column("name", sa.String, nullable=False))
tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("digest", sa.String, primary_key=True),
    sa.Column("user_id", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("expires_at", Moment, nullable=False),
)


@dataclass(frozen=True)
class Actor:
    """A person; with `model`, that model working for them, which may read and propose only."""

    id: int
    name: str
    model: str | None = None


def owner(db: Db) -> Actor | None:
    row = db.execute(users.select().order_by(users.c.id).limit(1)).first()
    return Actor(row.id, row.name) if row else None


def find_user(db: Db, user_id: int) -> Actor:
    return Actor(user_id, db.scalars(sa.select(users.c.name).where(users.c.id == user_id)).one())


def add_user(db: Db, name: str) -> Actor:
    return Actor(insert(db, users, name=name), name)


def issue_token(db: Db, actor: Actor, kind: TokenKind, now: datetime) -> str:
    """Only a digest is stored, so the database holds nothing that logs in."""
    token = secrets.token_urlsafe(32)
    db.execute(tokens.delete().where(tokens.c.expires_at < now))
    db.execute(
        tokens.insert().values(
            digest=_digest(token), user_id=actor.id, kind=kind, expires_at=now + LIFETIME[kind]
        )
    )
    return token


def token_holder(db: Db, token: str, kind: TokenKind, now: datetime) -> Actor | None:
    valid = (tokens.c.digest == _digest(token), tokens.c.kind == kind, tokens.c.expires_at > now)
    row = db.execute(users.select().join(tokens).where(*valid)).first()
    return Actor(row.id, row.name) if row else None


def revoke_token(db: Db, token: str) -> None:
    db.execute(tokens.delete().where(tokens.c.digest == _digest(token)))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

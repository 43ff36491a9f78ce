"""Who is acting, and how they prove it."""

import hashlib
import secrets
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from vieraugen.core.roles import EVERY_ROLE, Roles, narrowed
from vieraugen.errors import Forbidden
from vieraugen.store.columns import Moment, id_column, metadata
from vieraugen.store.database import Db, insert

TokenKind = Literal["link", "invitation", "session", "api"]
LIFETIME: dict[TokenKind, timedelta] = {
    "link": timedelta(hours=12),
    "invitation": timedelta(days=7),
    "session": timedelta(days=14),
    "api": timedelta(days=365),
}

users = sa.Table(
    "users",
    metadata,
    id_column(),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("email", sa.String, index=True, unique=True),
    sa.Column("roles", sa.JSON, nullable=False, server_default="{}"),
    sa.Column("disabled", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("password_hash", sa.String),
    sa.Column("oidc_issuer", sa.String),
    sa.Column("oidc_subject", sa.String),
)
tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("digest", sa.String, primary_key=True),
    sa.Column("user_id", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("expires_at", Moment, nullable=False),
    sa.Column("name", sa.String, nullable=False, server_default=""),
    sa.Column("scopes", sa.JSON(none_as_null=True)),
)
login_attempts = sa.Table(
    "login_attempts",
    metadata,
    id_column(),
    sa.Column("key", sa.String, nullable=False, index=True),
    sa.Column("at", Moment, nullable=False, index=True),
)


@dataclass(frozen=True)
class Proof:
    """The token that an actor showed."""

    kind: TokenKind
    digest: str


@dataclass(frozen=True)
class Actor:
    """A person; with `model`, that model working for them, which may read and propose only."""

    id: int
    name: str
    model: str | None = None
    roles: Roles = field(default_factory=dict, hash=False)
    proof: Proof | None = field(default=None, repr=False, compare=False)


def owner(db: Db) -> Actor | None:
    """The first user, with every role: whoever acts as the owner could rewrite the database."""
    row = db.execute(users.select().order_by(users.c.id).limit(1)).first()
    return Actor(row.id, row.name, roles=EVERY_ROLE) if row else None


def find_user(db: Db, user_id: int) -> Actor:
    """With the roles that they hold now, which are none if they are disabled."""
    row = db.execute(users.select().where(users.c.id == user_id)).one()
    return Actor(user_id, row.name, roles={} if row.disabled else row.roles)


def add_user(db: Db, name: str, roles: Roles, email: str | None = None) -> Actor:
    return Actor(insert(db, users, name=name, roles=dict(roles), email=email), name, roles=roles)


def issue_token(
    db: Db,
    actor: Actor,
    kind: TokenKind,
    now: datetime,
    *,
    scopes: Roles | None = None,
    name: str = "",
    lifetime: timedelta | None = None,
) -> str:
    """Only a digest is stored, so the database holds nothing that logs in."""
    if actor.proof and actor.proof.kind == "api":
        # The new token would outlast the old one's scopes, expiry and revocation.
        raise Forbidden("actor.token_from_token")
    token = secrets.token_urlsafe(32)
    db.execute(tokens.delete().where(tokens.c.expires_at < now))
    db.execute(
        tokens.insert().values(
            digest=digest(token),
            user_id=actor.id,
            kind=kind,
            expires_at=now + (lifetime or LIFETIME[kind]),
            name=name,
            scopes=None if scopes is None else dict(scopes),
        )
    )
    return token


def token_holder(db: Db, token: str, kind: TokenKind, now: datetime) -> Actor | None:
    """With the roles that the person holds now, narrowed by the token's scopes."""
    return _holder(db, Proof(kind, digest(token)), now)


def confirmed(db: Db, actor: Actor, now: datetime) -> Actor:
    """For a program that stays open: the actor's token may have ended, or their roles changed."""
    if actor.proof is None:
        return actor
    holder = _holder(db, actor.proof, now)
    if holder is None:
        raise Forbidden("actor.token_ended")
    return replace(holder, model=actor.model)


def revoke_token(db: Db, token: str) -> None:
    db.execute(tokens.delete().where(tokens.c.digest == digest(token)))


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _holder(db: Db, proof: Proof, now: datetime) -> Actor | None:
    valid = (
        tokens.c.digest == proof.digest,
        tokens.c.kind == proof.kind,
        tokens.c.expires_at > now,
    )
    query = sa.select(*users.c["id", "name", "roles"], tokens.c.scopes).join_from(users, tokens)
    row = db.execute(query.where(*valid, ~users.c.disabled)).first()
    if row is None:
        return None
    roles = row.roles if row.scopes is None else narrowed(row.roles, row.scopes)
    return Actor(row.id, row.name, roles=roles, proof=proof)

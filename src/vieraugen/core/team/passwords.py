"""Passwords: chosen through an invitation, hashed with Argon2id, and tried only so often."""

import threading
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING

import sqlalchemy as sa

from vieraugen.core import actors, audit
from vieraugen.core.actors import Actor, login_attempts, tokens, users
from vieraugen.core.context import Context
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.core.team import people
from vieraugen.errors import BadInput, Refused
from vieraugen.store.database import Db, insert

if TYPE_CHECKING:
    from argon2 import PasswordHasher

SHORTEST, LONGEST = 12, 1000
WINDOW_MINUTES = 15
TRIES_PER_ACCOUNT, TRIES_PER_ADDRESS = 5, 50
# Each hash takes 19 MB, so a crowd at the login page must queue.
_hashing = threading.Semaphore(1)


class Throttled(Refused):
    """Too many wrong passwords of late."""


def invite(ctx: Context, who: int | str) -> str:
    """The path of a link, good once, at which the person chooses a password. It ends older ones."""
    with ctx.store.write() as db:
        people.require_administrator(ctx, db)
        person = people.find(ctx, db, who)
        if person.disabled:
            raise Refused("people.is_disabled", name=person.name)
        if not person.email:
            raise Refused("people.no_email")
        db.execute(tokens.delete().filter_by(user_id=person.id, kind="invitation"))
        token = actors.issue_token(db, actors.find_user(db, person.id), "invitation", ctx.now())
        audit.record(ctx, db, "user.invited", person.subject)
    return f"/invitation?token={token}"


def invited(ctx: Context, db: Db, token: str) -> Actor:
    actor = actors.token_holder(db, token, "invitation", ctx.now())
    if actor is None:
        raise Refused("login.invitation_ended")
    return actor


def accept(ctx: Context, token: str, password: str) -> Actor:
    with ctx.store.read() as db:
        invited(ctx, db, token)
    hashed = _hash(password)
    with ctx.store.write() as db:
        actor = invited(ctx, db, token)
        _set(ctx.acting(actor), db, hashed)
    return actor


def change(ctx: Context, current: str, password: str, address: str) -> None:
    """Whoever has a password must give it. All of the person's logins end."""
    with ctx.store.read() as db:
        person = people.find(ctx, db, ctx.actor.id)
    if not person.email:
        raise Refused("people.no_email")
    if person.has_password and not holder(ctx, person.email, current, address):
        raise BadInput("login.wrong_current")
    hashed = _hash(password)
    with ctx.store.write() as db:
        _set(ctx.confirmed(db), db, hashed)


def holder(ctx: Context, email: str, password: str, address: str) -> Actor | None:
    """An unknown address gets the same answers as a known one, after the same work."""
    email = CONTROL_CHARACTERS.sub(" ", email).strip().lower()
    with ctx.store.write() as db:
        # Counted before it is judged, so that simultaneous tries cannot pass the limit.
        _count(ctx, db, _key("account", email), TRIES_PER_ACCOUNT)
        from_there = _count(ctx, db, _key("address", address), TRIES_PER_ADDRESS)
        row = db.execute(users.select().where(users.c.email == email, ~users.c.disabled)).first()
    if not _matches(row.password_hash if row else None, password) or row is None:
        return None
    with ctx.store.write() as db:
        db.execute(login_attempts.delete().filter_by(key=_key("account", email)))
        db.execute(login_attempts.delete().filter_by(id=from_there))
        return actors.find_user(db, row.id)


def _count(ctx: Context, db: Db, key: str, most: int) -> int:
    long_ago = ctx.now() - timedelta(minutes=WINDOW_MINUTES)
    db.execute(login_attempts.delete().where(login_attempts.c.at <= long_ago))
    if db.scalars(sa.select(sa.func.count()).where(login_attempts.c.key == key)).one() >= most:
        raise Throttled("login.throttled", minutes=WINDOW_MINUTES)
    return insert(db, login_attempts, key=key, at=ctx.now())


def _key(kind: str, value: str) -> str:
    """A digest, since people type their password into the wrong field."""
    return actors.digest(f"{kind} {value}")


def _set(ctx: Context, db: Db, hashed: str) -> None:
    person = people.find(ctx, db, ctx.actor.id)
    people.update(db, person.id, password_hash=hashed)
    db.execute(tokens.delete().where(tokens.c.user_id == person.id, tokens.c.kind != "api"))
    db.execute(login_attempts.delete().filter_by(key=_key("account", person.email or "")))
    audit.record(ctx, db, "user.password_set", person.subject)


def _hash(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise BadInput("login.password_length", shortest=SHORTEST, longest=LONGEST)
    with _hashing:
        return _hasher().hash(password)


def _matches(hashed: str | None, password: str) -> bool:
    from argon2.exceptions import VerificationError

    with _hashing:
        if hashed is None:
            _hasher().hash(password)
            return False
        try:
            return _hasher().verify(hashed, password)
        except VerificationError:
            return False


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    # The first setting of OWASP's Password Storage Cheat Sheet.
    return PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)

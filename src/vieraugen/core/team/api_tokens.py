"""API tokens: for HTTP, MCP and `VIERAUGEN_TOKEN`. One never allows more than its holder may do."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from vieraugen.core import actors, audit
from vieraugen.core.actors import tokens
from vieraugen.core.context import Context
from vieraugen.core.records import Line, Record
from vieraugen.core.roles import Roles, described
from vieraugen.core.team import people
from vieraugen.errors import BadInput, Forbidden, NotFound, Refused
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

_ID_LENGTH = 12


class Wish(Record):
    name: Annotated[Line, Field(min_length=1)]
    days: Annotated[int, Field(ge=1, le=365)] = 90


@dataclass(frozen=True)
class Token:
    """`id` is the start of its digest. Without `scopes`, it has all of its holder's roles."""

    id: str
    name: str
    scopes: Roles | None
    expires_at: datetime

    @property
    def reach(self) -> Text:
        return say("tokens.all_roles") if self.scopes is None else described(self.scopes)


def create(
    ctx: Context, wish: Wish, scopes: Roles | None, who: int | str | None = None
) -> tuple[Token, str]:
    """Returns the secret too, which is kept nowhere.

    Only whoever can write to the home may make one for somebody else: a policy's second person
    must not be the first under another name.
    """
    ctx.require_person()
    if scopes is not None and not scopes:
        raise BadInput("tokens.no_scopes")
    with ctx.store.write() as db:
        person = people.find(ctx, db, who or ctx.actor.id)
        if person.id != ctx.actor.id and ctx.actor.proof:
            raise Forbidden("tokens.only_own")
        if person.disabled:
            raise Refused("people.is_disabled", name=person.name)
        holder = ctx.actor
        if person.id != holder.id:
            people.require_administrator(ctx, db)
            holder = actors.find_user(db, person.id)
        now, lifetime = ctx.now(), timedelta(days=wish.days)
        secret = actors.issue_token(
            db, holder, "api", now, scopes=scopes, name=wish.name, lifetime=lifetime
        )
        token = Token(actors.digest(secret)[:_ID_LENGTH], wish.name, scopes, now + lifetime)
        audit.record(ctx, db, "token.created", person.subject, token=token)
    return token, secret


def listing(ctx: Context, db: Db, who: int | str | None = None) -> list[Token]:
    holder = people.find(ctx, db, who or ctx.actor.id)
    query = tokens.select().filter_by(user_id=holder.id, kind="api")
    query = query.where(tokens.c.expires_at > ctx.now()).order_by(tokens.c.expires_at)
    return [
        Token(row.digest[:_ID_LENGTH], row.name, row.scopes, row.expires_at)
        for row in db.execute(query)
    ]


def revoke(ctx: Context, token_id: str, who: int | str | None = None) -> Token:
    ctx.require_person()
    with ctx.store.write() as db:
        holder = people.find(ctx, db, who or ctx.actor.id)
        if holder.id != ctx.actor.id:
            people.require_administrator(ctx, db)
        token = next((t for t in listing(ctx, db, holder.id) if t.id == token_id), None)
        if token is None:
            raise NotFound("tokens.unknown", id=token_id)
        theirs = tokens.delete().filter_by(user_id=holder.id, kind="api")
        db.execute(theirs.where(tokens.c.digest.startswith(token.id)))
        audit.record(ctx, db, "token.revoked", holder.subject, token=token)
    return token

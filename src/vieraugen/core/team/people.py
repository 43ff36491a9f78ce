"""The people of an office. Nobody is deleted, since records name them; they are disabled."""

from dataclasses import dataclass, replace
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field, field_validator

from vieraugen.core import actors, audit, roles
from vieraugen.core.actors import tokens, users
from vieraugen.core.context import Context
from vieraugen.core.records import Line, Record
from vieraugen.core.roles import OFFICE, Roles
from vieraugen.errors import BadInput, NotFound, Refused
from vieraugen.store.columns import LARGEST_ID
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


class Details(Record):
    """The address is the name by which the person logs in."""

    name: Annotated[Line, Field(min_length=1)]
    email: Line = ""

    @field_validator("email")
    @classmethod
    def _an_address(cls, email: str) -> str:
        from email_validator import EmailNotValidError, validate_email

        try:
            if email:
                validate_email(email, check_deliverability=False)
        except EmailNotValidError:
            raise BadInput("people.bad_email", email=email) from None
        return email.lower()


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    email: str | None
    roles: Roles
    disabled: bool
    has_password: bool
    has_provider: bool

    @property
    def subject(self) -> str:
        return f"user {self.id}"

    @property
    def login(self) -> Text:
        ways = {
            "disabled": self.disabled,
            "provider": self.has_provider,
            "password": self.has_password,
        }
        return say(f"people.login.{next((way for way in ways if ways[way]), 'link')}")

    @property
    def administers(self) -> bool:
        return not self.disabled and roles.allows(self.roles, OFFICE, "administer")


def listing(ctx: Context) -> list[Person]:
    ctx.require(OFFICE, "view")
    with ctx.store.read() as db:
        return _where(db, sa.true())


def find(ctx: Context, db: Db, who: int | str) -> Person:
    """By id or e-mail address. Everybody may look at themselves."""
    text = str(who).strip().lower()
    is_id = text.isdecimal() and len(text) < len(str(LARGEST_ID))
    found = _where(db, users.c.id == int(text) if is_id else users.c.email == text)
    if not found or found[0].id != ctx.actor.id:
        ctx.require(OFFICE, "view")
    if not found:
        raise NotFound("people.unknown", who=who)
    return found[0]


def add(ctx: Context, details: Details, held: Roles) -> Person:
    with ctx.store.write() as db:
        require_administrator(ctx, db)
        if not details.email:
            raise BadInput("people.no_email")
        _require_free(db, details.email)
        person = find(ctx, db, actors.add_user(db, details.name, held, details.email).id)
        audit.record(ctx, db, "user.added", person.subject, details=details, roles=held)
        return person


def change(
    ctx: Context, who: int | str, details: Details | None = None, held: Roles | None = None
) -> Person:
    """New roles hold from the person's next request on. A new address unlinks their provider."""
    with ctx.store.write() as db:
        require_administrator(ctx, db)
        before = find(ctx, db, who)
        if details and (details.name, details.email or None) != (before.name, before.email):
            _rename(ctx, db, before, details)
        if held is not None and held != before.roles:
            _keep_an_administrator(db, replace(before, roles=held))
            update(db, before.id, roles=dict(held))
            audit.record(
                ctx, db, "user.roles_changed", before.subject, before=before.roles, after=held
            )
        return find(ctx, db, before.id)


def set_disabled(ctx: Context, who: int | str, disabled: bool) -> Person:
    """Disabling ends every login, token and invitation of the person for good."""
    with ctx.store.write() as db:
        require_administrator(ctx, db)
        before = find(ctx, db, who)
        after = replace(before, disabled=disabled)
        if after != before:
            _keep_an_administrator(db, after)
            update(db, after.id, disabled=disabled)
            db.execute(tokens.delete().where(tokens.c.user_id == after.id))
            audit.record(ctx, db, "user.disabled" if disabled else "user.enabled", after.subject)
        return after


def require_administrator(ctx: Context, db: Db) -> None:
    ctx.require_person()
    ctx.confirmed(db).require(OFFICE, "administer")


def update(db: Db, user_id: int, **values: object) -> None:
    db.execute(users.update().where(users.c.id == user_id).values(values))


def _rename(ctx: Context, db: Db, before: Person, details: Details) -> None:
    email = details.email or None
    if email != before.email:
        _require_free(db, details.email)
        update(db, before.id, email=email, oidc_issuer=None, oidc_subject=None)
        db.execute(tokens.delete().filter_by(user_id=before.id, kind="invitation"))
    update(db, before.id, name=details.name)
    earlier = {"name": before.name, "email": before.email}
    audit.record(ctx, db, "user.changed", before.subject, before=earlier, after=details)


def _require_free(db: Db, email: str) -> None:
    if taken := _where(db, users.c.email == email):
        raise Refused("people.email_taken", email=email, name=taken[0].name)


def _keep_an_administrator(db: Db, changed: Person) -> None:
    others = _where(db, users.c.id != changed.id)
    if not any(person.administers for person in (changed, *others)):
        raise Refused("people.last_administrator", name=changed.name)


def _where(db: Db, wanted: sa.ColumnElement[bool]) -> list[Person]:
    query = sa.select(
        *users.c["id", "name", "email", "roles", "disabled"],
        users.c.password_hash.is_not(None).label("has_password"),
        users.c.oidc_subject.is_not(None).label("has_provider"),
    )
    rows = db.execute(query.where(wanted).order_by(users.c.id))
    return [Person(**row) for row in rows.mappings()]

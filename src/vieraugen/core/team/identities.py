"""Which of our people an OpenID Connect provider vouches for."""

from dataclasses import dataclass

from vieraugen.core import actors, audit
from vieraugen.core.actors import Actor, users
from vieraugen.core.context import Context
from vieraugen.core.team import people
from vieraugen.errors import Forbidden


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    verified_email: str | None


def holder(ctx: Context, identity: Identity) -> Actor:
    """Issuer and subject identify a person (OpenID Connect Core, 5.7); an address can change hands.

    So an address serves only once, to link a person whom an administrator has added.
    """
    link = {"oidc_issuer": identity.issuer, "oidc_subject": identity.subject}
    with ctx.store.write() as db:
        row = db.execute(users.select().filter_by(**link)).first()
        if row is None and identity.verified_email:
            unlinked = users.select().where(users.c.oidc_issuer.is_distinct_from(identity.issuer))
            row = db.execute(unlinked.filter_by(email=identity.verified_email.lower())).first()
        if row is None or row.disabled:
            raise Forbidden("login.not_known")
        actor = actors.find_user(db, row.id)
        if row.oidc_issuer != identity.issuer:
            people.update(db, row.id, **link)
            audit.record(ctx.acting(actor), db, "user.linked", f"user {row.id}", **link)
        return actor

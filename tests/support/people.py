"""People with roles: `clerk = person(ctx, "Clerk", invoicing="propose")`, then `client(clerk)`."""

from tests.support.browser import logged_in as client
from vieraugen.core import actors

__all__ = ["api_token", "client", "person"]


def person(ctx, name="Colleague", **roles):
    """The context of a new user. The area `all` stands for every area."""
    with ctx.store.write() as db:
        email = f"{name.lower().replace(' ', '.')}@firm.example"
        return ctx.acting(actors.add_user(db, name, roles, email))


def api_token(ctx, **scopes):
    """A token of the context's actor; without scopes, for all that they may do."""
    with ctx.store.write() as db:
        return actors.issue_token(db, ctx.actor, "api", ctx.now(), scopes=scopes or None)

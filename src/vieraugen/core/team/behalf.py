"""For whom a background job acts."""

from vieraugen.core import actors, audit
from vieraugen.core.context import Context
from vieraugen.store.database import Db


def on_behalf(ctx: Context, db: Db, user_id: int) -> Context:
    """Work that a person set going is theirs on the record, and under a policy."""
    return ctx.acting(actors.find_user(db, user_id)).unrestricted()


def of_whoever(ctx: Context, db: Db, event: str, subject: str) -> Context:
    """On behalf of the person whom the audit log last names for this event."""
    done = [entry.actor_id for entry in audit.history(db, subject) if entry.event == event]
    return on_behalf(ctx, db, done[-1] if done else ctx.actor.id)

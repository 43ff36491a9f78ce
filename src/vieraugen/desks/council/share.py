"""Where the council's minutes name a person."""

from collections.abc import Iterable

from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Going, Mentions, delete_rows
from vieraugen.desks.council.polls import polls
from vieraugen.store.database import Db


class Polls(Mentions):
    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        """A second opinion quotes its card, and so goes with it."""
        released = super().erase(ctx, db, person, going)
        delete_rows(db, polls.c.proposal_id, going["proposal"])
        return released


SHARES = [Polls("poll", polls, "minutes")]

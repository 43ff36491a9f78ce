"""Where exercises name real people: players, owners of assets and of improvements."""

from collections.abc import Iterable

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Holding, Keep, Mentions, Share
from vieraugen.desks.exercises.critic import log
from vieraugen.desks.exercises.estate import assets
from vieraugen.desks.exercises.play.records import (
    attendees,
    decisions,
    filings,
    improvements,
    ratings,
)
from vieraugen.desks.exercises.records import exercises
from vieraugen.store.database import Db

_OF_A_PLAY: dict[str, tuple[sa.Table, *tuple[str, ...]]] = {
    "attendee": (attendees, "name"),
    "play_decision": (decisions, "text", "author"),
    "play_rating": (ratings, "note"),
    "improvement": (improvements, "text", "owner"),
}


class FiledReports(Share):
    """A filed report is the proof of the exercise, and the database refuses to change it."""

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        plays: set[int] = set()
        for table, *columns in _OF_A_PLAY.values():
            plays |= person.keys(db, table.c.play_id, *table.c[tuple(columns)])
        filed = sa.select(filings.c.document_id).where(filings.c.play_id.in_(plays))
        for id in sorted(db.scalars(filed)):
            yield Holding("document", id, link=f"/files/{id}", keep=Keep("unchangeable"))


SHARES = [
    FiledReports(),
    *(Mentions(kind, *place) for kind, place in _OF_A_PLAY.items()),
    Mentions("asset", assets, "asset"),
    Mentions("exercise", exercises, "exercise", "assets"),
    Mentions("critic_decision", log.decisions, "decision"),
]

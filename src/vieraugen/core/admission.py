"""Puts a new run on record, in line behind the earlier turns of its conversation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.runs import Journal, Run, events, runs
from vieraugen.errors import NotFound
from vieraugen.store.database import Db
from vieraugen.store.together import Together
from vieraugen.texts import Language

_LAST_TURNS = sa.select(*runs.c["conversation", "user_id", "language"]).where(
    runs.c.id.in_(
        sa.select(sa.func.max(runs.c.id))
        .where(runs.c.conversation.in_(sa.bindparam("conversations", expanding=True)))
        .group_by(runs.c.conversation)
    )
)
_ADD = runs.insert().returning(runs.c.id, sort_by_parameter_order=True)


@dataclass(frozen=True)
class Arrival:
    """`language` is given the conversation's language so far, and chooses this turn's."""

    ctx: Context
    conversation: str
    request: str
    journal: Journal
    language: Callable[[Language], Language]


@Together
def admit(db: Db, arrivals: Sequence[Arrival]) -> list[tuple[Run, bool]]:
    """Each one's run, and whether it opens its conversation. Somebody else's is refused."""
    wanted = {"conversations": [arrival.conversation for arrival in arrivals]}
    last = {row[0]: (row.user_id, row.language) for row in db.execute(_LAST_TURNS, wanted)}
    rows: list[dict[str, Any]] = []
    opens = []
    for arrival in arrivals:
        ctx, conversation = arrival.ctx, arrival.conversation
        opens.append(conversation not in last)
        owner, so_far = last.get(conversation, (ctx.actor.id, ctx.language))
        if owner != ctx.actor.id:
            raise NotFound("run.unknown")
        language = arrival.language(so_far)
        last[conversation] = owner, language
        rows.append(
            {
                "conversation": conversation,
                "user_id": owner,
                "request": arrival.request,
                "language": language,
                "status": "running",
                "process": ctx.leases.me(),
                "stop_requested": False,
                "started_at": ctx.now(),
                "report": {},
            }
        )
    ids = db.scalars(_ADD, rows).all()
    first = [row for id, a in zip(ids, arrivals, strict=True) for row in a.journal.rows(id)]
    db.execute(events.insert(), first)
    return [(Run(id=id, **row), new) for id, row, new in zip(ids, rows, opens, strict=True)]

"""For `vieraugen model check`, which needs to see a vote begin but not to wait for it."""

from vieraugen.core.runs import ToolUse
from vieraugen.council.minutes import Minutes
from vieraugen.desks.council.polls import polls
from vieraugen.desks.council.tool import AskCouncil
from vieraugen.store.database import Db


def under_way(db: Db) -> list[ToolUse]:
    running = db.execute(polls.select().where(polls.c.status == "running"))
    questions = (Minutes.from_plain(poll.minutes).question for poll in running)
    return [ToolUse(AskCouncil.name, {"options": list(asked.options)}) for asked in questions]

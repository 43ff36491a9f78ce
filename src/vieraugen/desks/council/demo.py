"""An example vote. No model was asked, and its ballots say so in place of a model's name."""

from vieraugen.core.context import Context
from vieraugen.council.minutes import Minutes, Rules
from vieraugen.council.votes import Question, Vote
from vieraugen.desks.council import members, polls
from vieraugen.texts import say

_RANKINGS = ((0.0, 1.0, 0.5), (1.0, 0.5, 0.0), (0.5, 1.0, 0.0))


def fill(ctx: Context) -> None:
    def worded(key: str) -> str:
        return say(f"council.demo.{key}")(ctx.language)

    options = tuple(worded(f"option{number}") for number in (1, 2, 3))
    seats = zip(members.default_members(ctx.language), _RANKINGS, strict=True)
    votes = tuple(
        Vote(member.name, worded("model"), 1, (1, 2, 3), ranking, worded(f"reason{number}"))
        for number, (member, ranking) in enumerate(seats, 1)
    )
    question = Question(worded("question"), options, worded("context"))
    minutes = Minutes(question, Rules("schulze_condorcet", ballot="ranking"), votes)
    polls.update(ctx, polls.add(ctx, minutes), minutes, "done")

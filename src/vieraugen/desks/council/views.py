"""A vote in words, the same on the page, in chat and in the terminal."""

import re
from collections.abc import Iterator, Sequence

from vieraugen.core.blocks import Block, Paragraph, Table
from vieraugen.council import Aggregation, Decision, NoQuorum
from vieraugen.council.counting.methods import METHODS
from vieraugen.council.minutes import Minutes
from vieraugen.council.votes import TOP_SCORE, Vote
from vieraugen.desks.council.polls import Poll
from vieraugen.texts import Text, join, say, verbatim

_SEVERAL_BY_NUMBER = re.compile(r"\bOption(?:s|en) \d", re.IGNORECASE)


def method_name(method: str) -> Text:
    return say(f"choice.{method}")


def headline(poll: Poll) -> Text:
    if poll.status != "done":
        return say(f"council.{poll.status}")
    if not poll.minutes.quorate:
        return say("council.inquorate")
    winner = poll.minutes.count()["winner"]
    options = poll.minutes.question.options
    return say("council.no_winner") if winner is None else verbatim(options[winner])


def explanation(poll: Poll) -> list[Paragraph]:
    if poll.decision:
        return list(explain(poll.decision))
    return [Paragraph(NoQuorum(poll.minutes).text, "warning")] if poll.status == "done" else []


def explain(decision: Decision) -> Iterator[Paragraph]:
    if decision["decision"] is None:
        return
    yield Paragraph(
        say(
            "council.support",
            method=method_name(decision["method"]),
            share=round(100 * decision["confidence"]),
            margin=round(100 * decision["margin"]),
        )
    )
    yield from _tie(decision["aggregation"], decision["options"])
    otherwise: dict[str, list[Text]] = {}
    for method, winners in decision["other_methods"].items():
        otherwise.setdefault(" / ".join(winners), []).append(method_name(method))
    for winner, methods in otherwise.items():
        yield Paragraph(say("council.otherwise", winner=winner, methods=join(methods)), "warning")
    if not otherwise and not decision["tie"] and METHODS[decision["method"]].needs != "choice":
        yield Paragraph(say("council.robust"))
    yield Paragraph(say("council.caution"), "quiet")


def ballots(minutes: Minutes, running: bool = False) -> Table:
    head = (say("council.member"), say("council.vote"), say("council.reason"))
    rows = [(_voter(vote), _cast(vote, minutes), _reason(vote, minutes)) for vote in minutes.votes]
    pending = say("council.waiting" if running else "council.not_asked")
    return Table.of(head, [*rows, *((name, "–", pending) for name in minutes.not_asked)])


def whole(poll: Poll) -> list[Block]:
    result = Paragraph(say("council.result", result=headline(poll)), link=poll.link)
    return [result, ballots(poll.minutes), *explanation(poll)]


def tally(counted: Aggregation, options: Sequence[str]) -> list[Block]:
    winner = counted["winner"]
    result = say("council.no_winner") if winner is None else options[winner]
    ranked = sorted(enumerate(counted["scores"]), key=lambda pair: (pair[0] != winner, -pair[1]))
    rows = ((option + 1, options[option], figure(score)) for option, score in ranked)
    head = (verbatim("#"), say("council.option"), say("council.score"))
    return [
        Paragraph(say("council.result", result=result)),
        *_tie(counted, options),
        Table.of(head, rows, numeric=(0, 2)),
    ]


def figure(score: float) -> Text:
    written = f"{round(score, 3) + 0:.15g}"
    return Text(written.replace(".", ","), written)


def _tie(counted: Aggregation, options: Sequence[str]) -> Iterator[Paragraph]:
    if lot := counted["tie_break"]:
        tied = join(options[option] for option in counted["winners"])
        yield Paragraph(say("council.tie", options=tied, seed=lot["seed"]), "warning")


def _voter(vote: Vote) -> Text:
    return (
        verbatim(vote.agent) if vote.weight == 1 else join((vote.agent, figure(vote.weight)), " × ")
    )


def _cast(vote: Vote, minutes: Minutes) -> Text:
    options = minutes.question.options
    if vote.utilities is None:
        return say("council.abstains")
    if minutes.rules.ballot == "choice":
        return verbatim(options[vote.favourites[0]])
    places = {
        level: " = ".join(o for o, u in zip(options, vote.utilities, strict=True) if u == level)
        for level in sorted(set(vote.utilities), reverse=True)
    }
    if minutes.rules.ballot == "ranking":
        return join(places.values(), " › ")
    scored = (join((names, figure(level * TOP_SCORE)), ": ") for level, names in places.items())
    return join(scored, " · ")


def _reason(vote: Vote, minutes: Minutes) -> Text:
    if vote.abstained:
        return vote.abstained
    options = minutes.question.options
    reason = vote.reason_by_name(options)
    if not _SEVERAL_BY_NUMBER.search(reason):
        return verbatim(reason)
    shown = join(f"{place} = {options[n - 1]}" for place, n in enumerate(vote.order_shown, 1))
    return say("council.as_shown", reason=reason, order=shown)

"""A study's figures, as a table and as a plot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from vieraugen.council.decision import support
from vieraugen.council.minutes import Minutes, ballots_of
from vieraugen.council.votes import Vote
from vieraugen.council.waves import next_wave
from vieraugen.texts import Text

Held = tuple[Minutes, int | None]
_WIDTH, _BAR_HEIGHT = 640, 28


@dataclass(frozen=True)
class Row:
    """One agent alone, one method, or a method that stops early.

    `accuracy` is over the questions that have an answer, and no decision counts as wrong.
    `agreement` is the winner's mean share of first places. The cost is in calls and tokens.
    """

    name: str
    kind: Literal["agent", "method", "stopping early"]
    accuracy: float | None
    agreement: float | None
    ties: int
    undecided: int
    retries: int
    calls: int
    tokens: int
    decisions: tuple[int | None, ...]

    @property
    def label(self) -> str:
        return f"{self.name}, early" if self.kind == "stopping early" else self.name


@dataclass(frozen=True)
class Report:
    """`outages` has the cause of each vote that a model failed to give. Resuming asks again."""

    questions: int
    rows: tuple[Row, ...]
    outages: tuple[Text, ...]

    def table(self) -> str:
        """In Markdown."""
        lines = ["| | accuracy | agreement | ties | undecided | retries | calls | tokens |"]
        lines.append("|---|" + "--:|" * 7)
        for row in self.rows:
            counts = (row.ties, row.undecided, row.retries, row.calls, row.tokens)
            shares = (_percent(row.accuracy), _percent(row.agreement))
            cells = (row.label.replace("|", r"\|"), *shares, *map(str, counts))
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)

    def plot(self) -> str:
        """Bars of accuracy, agreement and calls, as an SVG document."""
        from vieraugen.services import charts

        panels: dict[str, list[tuple[float | None, str]]] = {
            "Accuracy": [(row.accuracy, _percent(row.accuracy)) for row in self.rows],
            "Agreement": [(row.agreement, _percent(row.agreement)) for row in self.rows],
            "Model calls": [(row.calls, str(row.calls)) for row in self.rows],
        }
        parts, top = [], 0
        for title, figures in panels.items():
            bars = [
                charts.Bar(row.label, value, figure)
                for row, (value, figure) in zip(self.rows, figures, strict=True)
                if value is not None
            ]
            height = _BAR_HEIGHT * len(bars)
            parts.append(f'<text x="16" y="{top + 28}" font-weight="bold">{title}</text>')
            frame = f'y="{top + 40}" width="{_WIDTH}" height="{height}"'
            parts.append(f"<svg {frame}>{charts.rows(title, bars)}</svg>")
            top += height + 50
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{top}" '
            'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>'
            f"{''.join(parts)}</svg>"
        )

    def _repr_markdown_(self) -> str:
        return self.table()


def report_on(held: Sequence[Held], methods: Sequence[str]) -> Report:
    rows = []
    for seat, voter in enumerate(held[0][0].votes):
        alone = [(replace(m, votes=(replace(m.votes[seat], weight=1),)), a) for m, a in held]
        rows.append(replace(_row(voter.agent, "agent", alone), agreement=None))
    for method in methods:
        counted = [(replace(m, rules=replace(m.rules, method=method)), a) for m, a in held]
        rows.append(_row(method, "method", counted))
        rows.append(_row(method, "stopping early", [(_stopped_early(m), a) for m, a in counted]))
    failed = (vote for minutes, _ in held for vote in minutes.votes if vote.model_failed)
    return Report(len(held), tuple(rows), tuple(v.abstained for v in failed if v.abstained))


def _row(name: str, kind: Literal["agent", "method", "stopping early"], held: list[Held]) -> Row:
    decisions: list[int | None] = []
    shares, ties = [], 0
    for minutes, _ in held:
        counted = minutes.count() if minutes.quorate else None
        if counted is None or counted["winner"] is None:
            decisions.append(None)
            continue
        decisions.append(counted["winner"] + 1)
        shares.append(support(ballots_of(minutes.votes), counted["winner"])[0])
        ties += counted["tie"]
    right = [
        chosen == answer for chosen, (_, answer) in zip(decisions, held, strict=True) if answer
    ]
    votes = [vote for minutes, _ in held for vote in minutes.votes]
    return Row(
        name=name,
        kind=kind,
        accuracy=fmean(right) if right else None,
        agreement=fmean(shares) if shares else None,
        ties=ties,
        undecided=decisions.count(None),
        retries=sum(vote.retries for vote in votes),
        calls=sum(vote.calls for vote in votes),
        tokens=sum(vote.prompt_tokens + vote.written_tokens for vote in votes),
        decisions=tuple(decisions),
    )


def _stopped_early(minutes: Minutes) -> Minutes:
    """The vote as it would have gone in waves. Agents vote independently, so this is exact."""
    asked: list[Vote] = []
    waiting, size = list(minutes.votes), len(minutes.question.options)
    while wave := next_wave(asked, [vote.weight for vote in waiting], size, minutes.rules):
        asked, waiting = asked + waiting[:wave], waiting[wave:]
    return replace(minutes, votes=tuple(asked), not_asked=tuple(vote.agent for vote in waiting))


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f} %"

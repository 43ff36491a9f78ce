"""`vieraugen council …`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vieraugen.errors import BadInput
from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.options import DecimalMark
from vieraugen.surfaces.cli.shell import Json
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.desks.council.sitting import Sitting

app = typer.Typer()
council = typer.Typer(help="Let models vote, and count ballots exactly.", no_args_is_help=True)
app.add_typer(council, name="council")

Method = Annotated[str, typer.Option(help="See: vieraugen council methods.")]
Parameters = Annotated[
    list[str] | None, typer.Option("--param", metavar="NAME=NUMBER", help="Of the method.")
]
Models = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="MODEL", help="Once per agent, such as ollama:qwen3."),
]


@council.command()
def ask(
    question: str,
    options: Annotated[list[str], typer.Argument(help="Two or more.")],
    context: Annotated[str, typer.Option(help="What the agents should know.")] = "",
    method: Method = "majority",
    parameters: Parameters = None,
    models: Models = None,
    second_round: Annotated[bool, typer.Option("--second-round")] = False,
    stop_early: Annotated[bool, typer.Option("--stop-early")] = False,
    as_json: Json = False,
) -> None:
    """Put a question to the council of the settings page, or to the agents named."""
    from vieraugen.core.records import parse
    from vieraugen.desks.council import members
    from vieraugen.desks.council.sitting import Motion, Sitting

    values = _parameters(method, parameters)
    typed = {
        "council_question": question,
        "council_options": options,
        "council_context": context,
        "council_method": method,
        "second_round": second_round,
        "stop_early": stop_early,
    }
    with shell.opened() as ctx:
        named = [parse(members.Member, {"member_model": model}) for model in models or ()]
        _hold(Sitting(ctx, members.seated(ctx, named), parse(Motion, typed), values), as_json)


@council.command()
def opinion(proposal: int, as_json: Json = False) -> None:
    """Get a second opinion on an open proposal. It advises, and never approves."""
    from vieraugen.desks.council import opinions

    with shell.opened() as ctx:
        _hold(opinions.open_sitting(ctx, proposal), as_json)


def _hold(sitting: "Sitting", as_json: bool) -> None:
    from vieraugen.council.decision import decide
    from vieraugen.desks.council import views
    from vieraugen.models.loop import block_on

    with shell.progress(say("council.running")) as update:
        poll = block_on(sitting.hold(lambda v: update(text=say("council.voted", name=v.agent))))
    if poll.status == "stopped":
        raise BadInput("council.no_result", id=poll.id)
    decision = decide(poll.minutes)
    if as_json:
        shell.emit({"id": poll.id, **decision})
    else:
        shell.show(*views.whole(poll))


@council.command()
def tally(
    file: Annotated[Path, typer.Argument(help="PrefLib (soc, soi, toc, toi), CSV or Excel.")],
    method: Method = "majority",
    parameters: Parameters = None,
    cells: Annotated[
        Literal["ranks", "scores"] | None, typer.Option(help="What a table's numbers are.")
    ] = None,
    decimal: DecimalMark = None,
    normalize: Annotated[
        bool, typer.Option("--normalize", help="Stretch each voter's scores to 0…1.")
    ] = False,
    seed: Annotated[int, typer.Option(help="For the lot that breaks a tie.")] = 0,
    as_json: Json = False,
) -> None:
    """Count a file of ballots. Needs no model and no home."""
    from vieraugen.council import aggregate, read_election

    values = _parameters(method, parameters)
    election = read_election(file, cells, decimal)
    options = election.options
    counted = aggregate(
        election.ballots, method, None, normalize, seed=seed, options=options, **values
    )
    shell.tell_notes(election.notes)
    if not as_json:
        from vieraugen.desks.council import views

        return shell.show(*views.tally(counted, options))
    winner = counted["winner"]
    return shell.emit(
        {
            "winners": [option + 1 for option in counted["winners"]],
            "decision_index": None if winner is None else winner + 1,
            "decision": None if winner is None else options[winner],
            "options": options,
            **{key: value for key, value in counted.items() if not key.startswith("winner")},
        }
    )


@council.command()
def export(file: Annotated[Path, typer.Argument(help="Ends in .csv or .jsonl.")]) -> None:
    """Write all decided votes of this office to a file."""
    from vieraugen.council import save
    from vieraugen.desks.council import polls

    with shell.opened() as ctx:
        decisions = [poll.decision for poll in reversed(polls.newest(ctx)) if poll.decision]
    save(decisions, file)
    shell.tell(say("council.exported", count=len(decisions), file=file))


@council.command("recount")
def recount_(
    file: Annotated[Path, typer.Argument(help="Votes saved as JSON Lines.")],
    method: Annotated[str | None, typer.Option(help="Default: each vote's own.")] = None,
    parameters: Parameters = None,
    as_json: Json = False,
) -> None:
    """Count saved votes again. Needs no model and no home."""
    from vieraugen.council import load, recount
    from vieraugen.desks.council import views

    for saved in load(file):
        decision = recount(saved, method, **_parameters(method or saved["method"], parameters))
        if as_json:
            shell.emit(decision)
        else:
            shell.tell(f"\n{decision['question']}")
            shell.show(*views.tally(decision["aggregation"], decision["options"]))


@council.command()
def study(
    questions: Annotated[Path, typer.Argument(help="JSON Lines: question, options, answer.")],
    journal: Annotated[Path, typer.Option(help="Keeps the votes; run again to resume.")],
    models: Models = None,
    copies: Annotated[int, typer.Option(min=1, max=100, help="Agents per model.")] = 1,
    methods: Annotated[list[str] | None, typer.Option("--method", help="Repeatable.")] = None,
    ballot: Literal["choice", "ranking", "scores"] = "choice",
    sample: Annotated[int | None, typer.Option(help="Only this many, drawn by seed.")] = None,
    shuffle: bool = True,
    reasons: bool = True,
    seed: int = 0,
    plot: Annotated[Path | None, typer.Option(help="Write an SVG plot here.")] = None,
    as_json: Json = False,
) -> None:
    """Run a file of questions over agents and methods. Needs no home."""
    from vieraugen.council import Agent, run_study
    from vieraugen.council.agent import REASON_LENGTH

    named: list[str | None] = [*models] if models else [None]
    length = REASON_LENGTH if reasons else 0
    agents = [Agent(model, reason_length=length, background=True) for model in named * copies]
    with shell.progress(say("council.running")) as update:
        report = run_study(
            questions,
            agents,
            methods or ["majority"],
            journal=journal,
            sample=sample,
            ballot=ballot,
            shuffle=shuffle,
            seed=seed,
            progress=update,
        )
    if plot:
        plot.write_text(report.plot(), "utf-8")
    if as_json:
        shell.emit_all(report.rows)
    else:
        shell.tell(report.table())
    if report.outages:
        raise BadInput("council.outages", count=len(report.outages), cause=report.outages[0])


@council.command("methods")
def methods_(as_json: Json = False) -> None:
    """List the methods, the ballots that they need, and their parameters."""
    from vieraugen.council.counting.methods import METHODS

    for name, method in METHODS.items():
        defaults = {key: parameter.default for key, parameter in method.parameters.items()}
        if as_json:
            shell.emit({"method": name, "ballot": method.needs, "parameters": defaults})
        else:
            written = " ".join(f"{key}={value}" for key, value in defaults.items())
            shell.tell(f"{name:20}{method.needs:9}{written}".rstrip())


def _parameters(method: str, given: list[str] | None) -> dict[str, float]:
    from vieraugen.council.counting.methods import parameters_of

    try:
        values = {name: float(value) for name, value in shell.pairs(given or ()).items()}
        parameters_of(method, values, voters=None)
    except BadInput as error:
        raise typer.BadParameter(error.text(shell.language())) from None
    except ValueError:
        raise typer.BadParameter("write --param NAME=NUMBER, such as epsilon=0.8") from None
    return values

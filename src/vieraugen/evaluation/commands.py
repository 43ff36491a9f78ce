"""`vieraugen model check`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.errors import ModelError
from vieraugen.surfaces.cli.shell import Json, Limit, emit, opened, progress, tell
from vieraugen.texts import join, say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.evaluation.cases import Case
    from vieraugen.evaluation.scores import Result

app = typer.Typer()


class Half(StrEnum):
    HELD_OUT = "held-out"
    TUNING = "tuning"


@app.command()
def check(
    file: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Your own cases, in place of a half."),
    ] = None,
    half: Annotated[Half, typer.Option(help="Which half of the shipped cases.")] = Half.HELD_OUT,
    model: Annotated[
        str | None, typer.Option(help="This model for every agent, not the configured ones.")
    ] = None,
    desk: Annotated[
        list[str] | None, typer.Option(help="Only this desk's cases; may be repeated.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ID[,ID]...", help="Only these cases; may be repeated."),
    ] = None,
    limit: Limit = None,
    tries: Annotated[int, typer.Option(min=1, help="Ask each case this often.")] = 1,
    as_json: Json = False,
) -> None:
    """Try the model on labelled requests, in a throw-away home with demo data."""
    from vieraugen.core.blocks import plain_text
    from vieraugen.evaluation import cases, scores

    found = cases.read(file) if file else cases.shipped(half.value)
    ids = [id_ for given in only or () for id_ in given.replace(",", " ").split()]
    results = []
    with opened() as own, _with_model(own, model) as ctx:
        usable = [case for case in found if case.runs_without(ctx.settings.disabled_desks)]
        for result in _watched(ctx, cases.choose(usable, desk or (), ids, limit), tries):
            results.append(result)
            if as_json:
                emit(_result_json(result))
                sys.stdout.flush()
            elif not result.verdict.right and (file or half is Half.TUNING):
                _tell_miss(result)
    tell(plain_text(scores.summary(results), ctx.language), err=as_json)
    raise typer.Exit(not scores.Score.of(results).passes)


@contextmanager
def _with_model(ctx: "Context", name: str | None) -> "Iterator[Context]":
    """Of the user's own home, only the choice of model and its key are read."""
    from vieraugen.core.model_choice import Models
    from vieraugen.models.loop import block_on

    ctx.require("office", "administer")
    chosen = {"model": name, "agents": {}} if name else {}
    models = Models(ctx.settings.model_copy(update=chosen), ctx.store)
    try:
        if models.for_agent().readiness().state == "off":
            raise ModelError("model.none")
        yield replace(ctx, models=models)
    finally:
        block_on(models.close())


def _watched(ctx: "Context", cases: "list[Case]", tries: int) -> "Iterator[Result]":
    from vieraugen.evaluation import running
    from vieraugen.evaluation.sandbox import Sandbox
    from vieraugen.surfaces.cli.model_progress import warm_up

    if not warm_up(ctx):
        raise typer.Exit(1)
    total, right = len(cases) * tries, 0
    with (
        TemporaryDirectory(prefix="vieraugen-check-") as folder,
        progress(say("cli.making_demo"), total) as update,
    ):
        sandbox = Sandbox(ctx.settings, Path(folder))
        update(text=say("evaluation.progress", right=0, done=0, total=total))
        for done, result in enumerate(running.results(sandbox, ctx.models, cases, tries), 1):
            right += result.verdict.right
            update(done, text=say("evaluation.progress", right=right, done=done, total=total))
            yield result


def _tell_miss(result: "Result") -> None:
    heading = f"{result.case.id}: {' → '.join(result.case.messages)}"
    tell(join([heading, *(fault.text for fault in result.verdict.faults)], "\n    "))
    tell("")


def _result_json(result: "Result") -> dict[str, object]:
    case, verdict, runs = result.case, result.verdict, result.attempt.runs
    return {
        **case.model_dump(include={"id", "desk", "kind", "language", "messages"}),
        "try": result.try_number,
        "right": verdict.right,
        "faults": [fault.kind for fault in verdict.faults],
        "why": [fault.text.en for fault in verdict.faults],
        "unflagged": verdict.unflagged,
        "false_claim": verdict.has("false_claim"),
        "route": [agent for run in runs for agent in run.report.route],
        "tools": [
            {"name": use.name, "arguments": use.arguments}
            for run in runs
            for use in run.report.tools
        ],
        "proposals": [
            {
                "action": card.action,
                "summary": card.summary.en,
                "findings": [finding.rule for finding in card.findings],
            }
            for card in result.attempt.proposals
        ],
        "answer": result.attempt.last.answer,
        "model_calls": sum(run.report.model_calls for run in runs),
        "ms": sum(run.report.ms for run in runs),
    }

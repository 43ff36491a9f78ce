"""`vieraugen exercise new`, and the commands that look at and change what it made."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vieraugen.errors import BadInput, ModelError
from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.options import Map
from vieraugen.surfaces.cli.shell import Json, Limit
from vieraugen.texts import Language, say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.desks.exercises.records import Exercise
    from vieraugen.store.jobs import Job

generating = typer.Typer()
InjectId = Annotated[str, typer.Argument(metavar="INJECT", help="Such as INJ-004.")]
_SCENARIOS = "ransomware, ddos, data_theft, supply_chain, provider_failure, insider or fraud."


@generating.command()
def new(
    scenario: Annotated[str | None, typer.Option(help=_SCENARIOS)] = None,
    brief: Annotated[str, typer.Option(help="What the exercise should be about.")] = "",
    assets: Annotated[Path | None, typer.Option(help="CSV or Excel; else the firm's.")] = None,
    maps: Map = None,
    injects: int = 12,
    reserves: Annotated[int, typer.Option(help="Spare injects for a fast team.")] = 0,
    seed: Annotated[int | None, typer.Option(help="The same seed tells the same story.")] = None,
    language: Language | None = None,
    mode: Annotated[
        Literal["thesis", "legacy"], typer.Option(help="legacy: no critic.")
    ] = "thesis",
    plain: Annotated[bool, typer.Option("--plain", help="No model: catalogue wording.")] = False,
    as_json: Json = False,
) -> None:
    """Generate an exercise. Ctrl-C stops it, and `exercise resume` goes on."""
    import secrets

    from vieraugen.core.records import parse
    from vieraugen.desks.exercises.generation import jobs, tool
    from vieraugen.desks.exercises.inventory.reading import read_assets
    from vieraugen.desks.exercises.records import Order
    from vieraugen.services.tables.mapping import parse_map

    with shell.opened() as ctx:
        asked = {
            "scenario": (scenario or "ransomware").lower().replace("-", "_"),
            "brief": brief,
            "injects": injects,
            "reserves": reserves,
            "seed": secrets.randbelow(10**6) if seed is None else seed,
            "language": language or ctx.language,
            "mode": mode,
            "plain": plain,
        }
        order, listed, calls = parse(Order, asked), None, 0
        if assets:
            reading = read_assets(assets, parse_map(maps or ()))
            listed = reading.assets
            shell.tell_notes(reading.notes)
        if brief and not scenario:
            if plain:
                raise BadInput("exercise.name_scenario")
            order, calls = tool.with_scenario_of_brief(ctx, order)
        _finish(ctx, *jobs.start(ctx, order, listed, calls), as_json)


@generating.command()
def resume(id: int, as_json: Json = False) -> None:
    """Go on after a stop, a crash or a failure of the model."""
    from vieraugen.desks.exercises.generation import jobs

    with shell.opened() as ctx:
        _finish(ctx, id, jobs.resume(ctx, id), as_json)


@generating.command()
def stop(id: int) -> None:
    """Stop generating; what has been written is kept."""
    from vieraugen.desks.exercises.generation import jobs

    with shell.opened() as ctx:
        jobs.stop(ctx, id)


@generating.command("list")
def list_(limit: Limit = None, as_json: Json = False) -> None:
    """List the exercises, newest first."""
    from vieraugen.core.blocks import Paragraph, Table
    from vieraugen.desks.exercises.python import Exercises

    with shell.opened() as ctx:
        rows = [
            {"id": each.id, "title": each.title, "state": each.state, "injects": len(each.injects)}
            for each in Exercises(ctx).list()[:limit]
        ]
    if as_json:
        shell.emit_all(rows)
    elif rows:
        head = [say(f"exercise.column.{name}") for name in rows[0]]
        shell.show(Table.of(head, [row.values() for row in rows], numeric=[0, 3]))
    else:
        shell.show(Paragraph(say("exercise.none_yet")))


@generating.command()
def show(id: int, as_json: Json = False) -> None:
    """Print an exercise with all its injects."""
    from vieraugen.desks.exercises.python import Exercises

    with shell.opened() as ctx:
        _print(Exercises(ctx).get(id), as_json)


@generating.command()
def change(
    id: int,
    inject: InjectId,
    fields: Annotated[list[str], typer.Argument(metavar="FIELD=VALUE...")],
    as_json: Json = False,
) -> None:
    """Change fields of an inject, such as content=… or affected_assets=A,B."""
    from vieraugen.desks.exercises import editing

    changes: dict[str, object] = dict(shell.pairs(fields))
    for name in changes.keys() & {"affected_assets", "facts"}:
        changes[name] = [part for part in str(changes[name]).split(",") if part]
    with shell.opened() as ctx:
        _print_edited(editing.change(ctx, id, inject, changes), as_json)


@generating.command()
def move(
    id: int,
    inject: InjectId,
    time: Annotated[str, typer.Argument(help="Such as T+02:30.")],
    alone: Annotated[bool, typer.Option("--alone", help="Later injects stay put.")] = False,
    as_json: Json = False,
) -> None:
    """Move an inject, and those after it."""
    from vieraugen.desks.exercises import editing

    with shell.opened() as ctx:
        _print_edited(editing.move(ctx, id, inject, time, later_follow=not alone), as_json)


@generating.command()
def remove(id: int, inject: InjectId, as_json: Json = False) -> None:
    """Remove an inject."""
    from vieraugen.desks.exercises import editing

    with shell.opened() as ctx:
        _print_edited(editing.remove(ctx, id, inject), as_json)


@generating.command()
def regenerate(id: int, inject: InjectId, as_json: Json = False) -> None:
    """Have the model word one inject anew."""
    from vieraugen.desks.exercises import editing

    with shell.opened() as ctx:
        _print_edited(editing.regenerate(ctx, id, inject), as_json)


@generating.command("import")
def import_(
    file: Path,
    into: Annotated[int | None, typer.Option(help="A draft; else a new exercise.")] = None,
    maps: Map = None,
    as_json: Json = False,
) -> None:
    """Import injects from a CSV or Excel file, and check them."""
    from vieraugen.desks.exercises.importing import import_injects
    from vieraugen.services.tables.mapping import parse_map

    with shell.opened() as ctx:
        _print_edited(import_injects(ctx, into, file, parse_map(maps or ())), as_json)


@generating.command("critic-log")
def critic_log(id: int, folder: Annotated[Path, typer.Option("--output")] = Path()) -> None:
    """Write the critic's decisions to CRITIC_AUDIT_LOG.md."""
    from vieraugen.desks.exercises.critic import log

    with shell.opened() as ctx, ctx.store.read() as db:
        text = log.markdown(db, id)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / log.FILE_NAME).write_text(text, "utf-8")
    shell.tell(str(folder / log.FILE_NAME))


def _finish(ctx: "Context", exercise_id: int, job: "Job", as_json: bool) -> None:
    from concurrent.futures import ThreadPoolExecutor, wait

    from vieraugen.desks.exercises.generation import jobs
    from vieraugen.desks.exercises.python import Exercises

    title = say("exercise.generating", id=exercise_id)
    with ThreadPoolExecutor(1) as pool, shell.progress(title) as advance:
        running = pool.submit(ctx.jobs.finish, job)
        try:
            while not wait([running], timeout=0.5).done:
                now = Exercises(ctx).get(exercise_id)
                advance(len(now.injects), now.order.injects + now.order.reserves)
        except KeyboardInterrupt:
            jobs.stop(ctx, exercise_id)
        running.result()
    exercise = Exercises(ctx).get(exercise_id)
    _print(exercise, as_json)
    if exercise.state not in ("draft", "released"):
        cause = exercise.failure or say("exercise.was_stopped")
        raise ModelError("exercise.failed", id=exercise_id, cause=cause)


def _print(exercise: "Exercise", as_json: bool) -> None:
    if as_json:
        return shell.emit(exercise)
    for inject in exercise.injects:
        shell.tell(say("exercise.inject", **dict(inject), stage=inject.phase.text))
    return _print_summary(exercise)


def _print_edited(exercise: "Exercise", as_json: bool) -> None:
    if as_json:
        shell.emit(exercise)
    else:
        _print_summary(exercise)
    if any(inject.status == "rejected" for inject in exercise.injects):
        raise typer.Exit(1)


def _print_summary(exercise: "Exercise") -> None:
    for inject in exercise.injects:
        if verdict := inject.validation:
            for problem in (*verdict.errors, *verdict.warnings):
                shell.tell(f"{inject.inject_id}: {problem}")
    for note in exercise.plan.notes if exercise.plan else ():
        shell.tell(note)
    counts = {"injects": len(exercise.injects), "discarded": len(exercise.discarded)}
    named = {"id": exercise.id, "title": exercise.title, "seed": exercise.order.seed}
    shell.tell(say("exercise.summary", calls=exercise.model_calls, **named, **counts))

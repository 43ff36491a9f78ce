"""Setting up a home and looking after it."""

from typing import Annotated

import typer

from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.preferences import add_set_command
from vieraugen.surfaces.cli.shell import Json, emit, opened, progress, tell
from vieraugen.texts import say

app = typer.Typer()
model_commands = typer.Typer(help="The model.", no_args_is_help=True)
app.add_typer(model_commands, name="model")
add_set_command(model_commands, "model")


@app.command()
def init(
    demo: Annotated[bool, typer.Option("--demo", help="Fill it with marked demo data.")] = False,
    as_json: Json = False,
) -> None:
    """Set up the home folder."""
    with opened() as ctx:
        if demo:
            with progress(say("cli.making_demo")):
                shell.wiring.fill_with_demo(ctx)
        ctx.jobs.prepare()
    if as_json:
        emit({"home": ctx.settings.home, "demo": demo})
    else:
        tell(say("cli.demo_ready" if demo else "cli.ready", home=ctx.settings.home))


@app.command()
def doctor(as_json: Json = False) -> None:
    """Say what works on this machine, and what is missing."""
    from vieraugen.surfaces.operations.health import examine

    with opened() as ctx:
        results = examine(ctx)
    for result in results:
        if as_json:
            emit({"check": result.rule, "severity": result.severity, "message": result.message})
        else:
            mark = {"info": "ok", "warning": "!", "error": "FAIL"}[result.severity]
            tell(f"{mark:5}{result.text(ctx.language)}")
    raise typer.Exit(any(result.severity == "error" for result in results))


@model_commands.command()
def prepare() -> None:
    """Fetch and prepare the model now, and have it read its fixed prompts."""
    from vieraugen.surfaces.cli.model_progress import warm_up

    with opened() as ctx:
        raise typer.Exit(not warm_up(ctx))

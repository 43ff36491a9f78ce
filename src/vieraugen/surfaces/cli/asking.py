"""`vieraugen ask`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.decoding import decode
from vieraugen.surfaces.cli.proposals import card_json, show_card
from vieraugen.surfaces.cli.shell import Json, emit, opened, progress, tell
from vieraugen.texts import Text, say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.core.runs import Event
    from vieraugen.surfaces.python import Answer

app = typer.Typer()


@app.command()
def ask(
    text: Annotated[str | None, typer.Argument(help="The request, in German or English.")] = None,
    each: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A file with one request a line."),
    ] = None,
    conversation: Annotated[
        str | None, typer.Option(help="Go on with this conversation, or start it by this name.")
    ] = None,
    continue_: Annotated[
        bool, typer.Option("--continue", "-c", help="Go on with the last conversation.")
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log each node's time.")] = False,
    as_json: Json = False,
) -> None:
    """Ask in plain language. Anything that would change a record becomes a proposal."""
    from vieraugen.core import runs

    if (text is None) == (each is None):
        raise typer.BadParameter("give either a request or --each FILE")
    if verbose:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("vieraugen").setLevel(logging.INFO)
    all_done = True
    with opened() as ctx:
        if continue_:
            with ctx.store.read() as db:
                conversation = next((r.conversation for r in runs.conversations(ctx, db, 1)), None)
        for request in _lines(each) if each else [text or ""]:
            answer = _watched(ctx, request, conversation)
            all_done &= answer.status == "done"
            if as_json:
                emit(_answer_json(ctx, answer))
                sys.stdout.flush()
                continue
            tell(f"> {request}\n{answer.answer}\n" if each else answer.answer)
            for card in answer.proposals:
                tell("")
                show_card(ctx, card)
    raise typer.Exit(not all_done)


def _lines(file: Path) -> list[str]:

    text = decode(file.read_bytes()).text
    if not text.strip():
        raise typer.BadParameter(f"{file} holds no requests")
    return [line for line in text.splitlines() if line.strip()]


def _watched(ctx: "Context", request: str, conversation: str | None) -> "Answer":
    from vieraugen.surfaces import python
    from vieraugen.surfaces.cli.model_progress import ModelProgress

    model = ModelProgress(ctx)
    with progress(say("status.thinking")) as update:

        def watch(events: "list[Event]") -> None:
            model.report()
            for event in events:
                if event.kind == "status":
                    update(text=Text(**event.data["text"]))

        return python.ask(ctx, request, conversation, watch)


def _answer_json(ctx: "Context", answer: "Answer") -> dict[str, object]:
    return {
        **vars(answer),
        "tools": [{"name": use.name, "arguments": use.arguments} for use in answer.tools],
        "proposals": [card_json(ctx, card) for card in answer.proposals],
    }

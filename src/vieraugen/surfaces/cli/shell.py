"""What every command uses: the open office, output, progress and exit statuses."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.errors import VieraugenError
from vieraugen.secrecy import mask_logs
from vieraugen.texts import Language, Text, say

if TYPE_CHECKING:
    from vieraugen.core.blocks import Block
    from vieraugen.core.context import Context

Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Limit = Annotated[int | None, typer.Option(min=1, help="At most this many.")]
PORT = 8440
# Text from a mail or a model must not move the cursor or retitle the window.
_ESCAPES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Wiring(ABC):
    """What the shell needs of the layers above it, which it may not import."""

    language: Language = "de" if os.environ.get("VIERAUGEN_LANGUAGE") == "de" else "en"
    command = ""

    @abstractmethod
    def open(self, **settings: object) -> "AbstractContextManager[Context]": ...

    @abstractmethod
    def fill_with_demo(self, ctx: "Context") -> None: ...

    @abstractmethod
    def pages(self, ctx: "Context") -> list[ModuleType]: ...


wiring: Wiring


def run(app: typer.Typer, above: Wiring, arguments: list[str] | None) -> None:
    """Exit status: 0 done, 1 refused or found invalid, 2 wrong usage."""
    global wiring
    wiring = above
    mask_logs()
    try:
        app(arguments, prog_name="vieraugen")
    except VieraugenError as error:
        tell(error.text, err=True)
        sys.exit(1)
    except OSError as error:
        place = error.filename or "vieraugen"
        tell(say("cli.system_error", place=place, cause=error.strerror or error), err=True)
        sys.exit(1)


@contextmanager
def opened(**settings: object) -> "Iterator[Context]":
    with wiring.open(**settings) as ctx:
        wiring.language = ctx.language
        yield ctx


def address(ctx: "Context", port: int) -> str:
    """Where a browser finds the server."""
    return (ctx.settings.public_url or f"http://127.0.0.1:{port}").rstrip("/")


def language() -> Language:
    return wiring.language


def tell(text: Text | str, *, err: bool = False) -> None:
    typer.echo(_ESCAPES.sub(" ", text if isinstance(text, str) else text(language())), err=err)


def tell_notes(notes: Iterable[Text]) -> None:
    """On standard error, so that they show beside `--json` too."""
    for note in notes:
        tell(note, err=True)


def show(*blocks: "Block") -> None:
    from vieraugen.core.blocks import plain_text

    tell(plain_text(blocks, language()))


def emit(line: object) -> None:
    """One line of JSON. Money becomes a decimal string, and a date ISO."""
    from pydantic_core import to_json

    sys.stdout.write(to_json(line).decode() + "\n")


def emit_all(lines: Iterable[object]) -> None:
    for line in lines:
        emit(line)


@contextmanager
def progress(text: Text, total: float | None = None) -> Iterator[Callable[..., None]]:
    """A bar, if standard error is a terminal. It yields the function that moves the bar."""
    if not sys.stderr.isatty():
        yield lambda *_, **__: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(text(language())), total=total)

        def update(
            completed: float | None = None, total: float | None = None, text: Text | None = None
        ) -> None:
            description = escape(text(language())) if text else None
            bar.update(task, completed=completed, total=total, description=description)

        yield update


def pairs(arguments: Sequence[str]) -> Mapping[str, str]:
    """`--postal-code 50667`, `--postal-code=50667` and `postal_code=50667` all mean the same."""
    values, rest = {}, iter(arguments)
    for argument in rest:
        name, equals, value = argument.removeprefix("--").partition("=")
        given = value if equals else next(rest, None) if argument.startswith("--") else None
        if given is None:
            raise typer.BadParameter(f"{argument}: write --FIELD VALUE or FIELD=VALUE")
        values[name.replace("-", "_")] = given
    return values

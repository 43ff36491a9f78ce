"""The `vieraugen` command: the shell's own commands, and each desk's."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

import typer

from vieraugen import desks
from vieraugen.evaluation import commands as evaluation
from vieraugen.surfaces.cli import (
    access,
    asking,
    audit,
    backups,
    heap,
    home,
    person,
    proposals,
    serving,
    shell,
    team,
)
from vieraugen.surfaces.cli.shell import Wiring, run
from vieraugen.surfaces.mcp import commands as mcp

if TYPE_CHECKING:
    from vieraugen.core.context import Context

home.model_commands.add_typer(evaluation.app)


class _Wiring(Wiring):
    @contextmanager
    def open(self, **settings: object) -> "Iterator[Context]":
        from vieraugen.opening import open_context
        from vieraugen.settings import Settings

        with open_context(Settings.load(**settings)) as ctx:
            yield access.admit(ctx, self.command, desks.parts("commands"))

    def fill_with_demo(self, ctx: "Context") -> None:
        from vieraugen.opening import fill_with_demo

        fill_with_demo(ctx)

    def pages(self, ctx: "Context") -> list[ModuleType]:
        return list(desks.parts("pages", ctx.settings.disabled_desks).values())


def _note_command(invocation: typer.Context) -> None:
    shell.wiring.command = invocation.invoked_subcommand or ""


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_note_command,
        help="A model proposes, code checks, a person approves, everything is on record.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    own = (home, backups, serving, asking, mcp, proposals, team, audit, person)
    for module in (*own, *desks.parts("commands").values()):
        app.add_typer(module.app)
    return app


def main(arguments: list[str] | None = None) -> None:
    heap.start_lightly()
    run(build(), _Wiring(), arguments)


if __name__ == "__main__":
    main()

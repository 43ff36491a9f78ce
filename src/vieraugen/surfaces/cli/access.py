"""The role that a command asks for. The functions that it calls may ask for more."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from vieraugen.core.context import Context

# These check each record, or concern only the person who calls them.
_FOR_EVERYONE = {"ask", "proposals", "mcp", "login", "tokens", "users"}
_FOR_AUDITORS = {"audit", "policies"}


def admit(ctx: "Context", command: str, desks: Mapping[str, ModuleType]) -> "Context":
    """A desk's commands need a role in that desk, and any other the office's administrator."""
    from vieraugen.core.roles import OFFICE

    for area, module in desks.items():
        if command in _names(module.app):
            ctx.require(area, "view")
            return ctx.within(area)
    if command not in _FOR_EVERYONE:
        ctx.require(OFFICE, "view" if command in _FOR_AUDITORS else "administer")
    return ctx


def _names(app: typer.Typer) -> Iterator[str]:
    """The groups of commands that a desk adds to the command line."""
    for group in app.registered_groups:
        if isinstance(group.name, str):
            yield group.name
        elif group.typer_instance:
            yield from _names(group.typer_instance)

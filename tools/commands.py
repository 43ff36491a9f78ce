"""Writes the list of all commands at the end of docs/commands.md: `python tools/commands.py`."""

from pathlib import Path

import typer

from vieraugen.__main__ import build

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
HEAD = """## All commands

`python tools/commands.py` writes this list from the commands themselves.

| command | options | what it does |
|---|---|---|
"""


def rows(command, *words):
    if hasattr(command, "commands"):
        for name, each in command.commands.items():
            yield from rows(each, *words, name)
        return
    arguments = [usage(each) for each in command.params if each.param_type_name == "argument"]
    options = [each.opts[0] for each in command.params if each.param_type_name == "option"]
    if command.context_settings.get("allow_extra_args"):
        options.insert(0, "--FIELD VALUE")
    listed = " ".join(f"`{option}`" for option in options)
    purpose = " ".join(command.help.split())
    yield f"| `{' '.join([*words, *arguments])}` | {listed} | {purpose} |\n"


def usage(argument):
    name = (argument.metavar or argument.name.upper()).split()[0].removesuffix("...")
    name += "..." * (argument.nargs == -1)
    return name if argument.required else f"[{name}]"


def page():
    written = PAGE.read_text("utf-8").partition(HEAD)[0]
    return written + HEAD + "".join(rows(typer.main.get_command(build())))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

"""`company set`, `mail set` and `model set`: one command, derived from a settings section."""

import json
import sys

import typer

from vieraugen.surfaces.cli.options import ANY_FIELD
from vieraugen.surfaces.cli.shell import Json, emit, opened, pairs, show


def add_set_command(group: typer.Typer, section: str) -> None:
    @group.command(
        "set",
        context_settings=ANY_FIELD,
        options_metavar="[--FIELD VALUE]...",
        help=f"Change the {section} settings. With no field, list the fields and their values. "
        "A value of - is asked for, or read from standard input, which suits a password.",
    )
    def set_(invocation: typer.Context, as_json: Json = False) -> None:
        from vieraugen.core.blocks import Facts
        from vieraugen.core.records import parse
        from vieraugen.texts import verbatim

        given = {name: _value(name, text) for name, text in pairs(invocation.args).items()}
        with opened() as ctx:
            ctx.require(ctx.registry.area_of_settings(section), "administer")
            kind = ctx.registry.preferences[section]
            if unknown := set(given) - set(kind.model_fields):
                known = ", ".join(kind.model_fields)
                raise typer.BadParameter(f"no field {', '.join(unknown)}. Fields: {known}")
            with ctx.store.read() as db:
                current = kind.load(db)
            if given:
                merged = {**dict(current), **given}
                parse(kind, {k: v for k, v in merged.items() if given.get(k) != ""}).save(ctx)
                with ctx.store.read() as db:
                    current = kind.load(db)
        values = current.model_dump(mode="json")
        if as_json:
            emit(values)
        else:
            show(Facts(tuple((verbatim(name), verbatim(v)) for name, v in values.items())))


def _value(name: str, text: str) -> object:
    if text == "-":
        asked = sys.stdin.isatty()
        return typer.prompt(name, hide_input=True) if asked else sys.stdin.readline().rstrip("\r\n")
    if text.startswith('["'):
        try:
            return json.loads(text)
        except ValueError as error:
            raise typer.BadParameter(f"{name}: {error}") from None
    return text

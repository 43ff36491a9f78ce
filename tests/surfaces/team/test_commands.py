"""People, tokens and policies at the command line, and what a token opens there."""

import typer

from tests.support.people import api_token, person
from vieraugen.__main__ import build
from vieraugen.surfaces.cli import shell

FOR_EVERYONE = {"ask", "proposals", "mcp", "login", "tokens", "users"}


def test_a_person_is_added_given_a_token_and_disabled(cli, monkeypatch):
    [added] = cli(
        "users", "add", "Ida", "Ida@firm.example", "--role", "claims=view", "--json"
    ).lines
    assert (added["email"], added["roles"]) == ("ida@firm.example", {"claims": "view"})
    assert added["link"].startswith("http://127.0.0.1:8440/invitation?token=")
    made = cli("tokens", "create", "Reports", "--scope", "all=view", "--user", "ida@firm.example")

    def as_ida(*command):
        with monkeypatch.context() as patch:
            patch.setenv("VIERAUGEN_TOKEN", made.out.strip())
            return cli(*command)

    assert as_ida("claims", "list").status == 0
    assert 'role "View" in the area "Invoicing"' in as_ida("contacts", "list").err
    assert [token["name"] for token in as_ida("tokens", "list", "--json").lines] == ["Reports"]
    for command in (["login"], ["login", "--token"], ["users", "list"], ["users", "enable", "1"]):
        assert as_ida(*command).status == 1

    cli("users", "set", added["id"], "--role", "claims=none", "--role", "invoicing=administer")
    assert (as_ida("claims", "list").status, as_ida("contacts", "list").status) == (1, 0)
    assert as_ida("contacts", "add", "--name", "Kranich KG").status == 1
    assert as_ida("company", "set").status == 1
    cli("users", "disable", "ida@firm.example")
    assert as_ida("contacts", "list").status == 1
    assert "disabled" in cli("users", "list").out


def test_a_mistyped_role_or_area_lists_the_right_ones(cli):
    add = ("users", "add", "Ida", "ida@firm.example", "--role")
    assert "view, propose, approve, administer" in cli(*add, "claims=boss").err
    assert "invoicing, claims" in cli(*add, "sales=view").err
    assert len(cli("users", "list", "--json").lines) == 1


def test_policies_are_added_listed_and_removed(cli):
    assert (
        "above €5,000.00; a changed"
        in cli("policies", "add", "--above", "5000", "--changed-iban").out
    )
    cli("policies", "add", "--for", "mail.send")
    assert cli("policies", "add", "--for", "mail.sned").status == 1
    left = cli("policies", "remove", "1", "--json").lines
    assert left == [{"number": 1, "applies_to": "mail.send", "above": None, "changed_iban": False}]


def test_no_command_opens_the_home_for_a_token_without_roles(cli, ctx, monkeypatch):
    """Each name in turn stands for a command that asks for nothing itself."""
    monkeypatch.setenv("VIERAUGEN_TOKEN", api_token(person(ctx)))
    root = typer.main.get_command(build())
    monkeypatch.setattr("vieraugen.__main__.build", lambda: run_root)

    def run_root(arguments, prog_name):
        root.main(arguments, prog_name)

    def careless():
        with shell.opened():
            pass

    probe = typer.Typer()
    probe.command()(careless)
    names = [*root.commands, "brand-new"]
    root.commands = dict.fromkeys(names, typer.main.get_command(probe))
    assert len(names) > 25
    assert {name for name in names if cli(name).status == 0} == FOR_EVERYONE & set(names)

"""`vieraugen users …`, `tokens …` and `policies …`"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.shell import Json, emit, emit_all, opened, tell
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.core.team.people import Person
    from vieraugen.core.team.policies import Policy

app = typer.Typer()
users = typer.Typer(help="People and their roles.", no_args_is_help=True)
tokens = typer.Typer(help="API tokens.", no_args_is_help=True)
rules = typer.Typer(help="When a second person must approve.", no_args_is_help=True)
app.add_typer(users, name="users")
app.add_typer(tokens, name="tokens")
app.add_typer(rules, name="policies")

_ROLES = "Once per area: a desk, office or all; with view, propose, approve, administer or none."
Who = Annotated[str, typer.Argument(help="An id or an e-mail address.")]
Holder = Annotated[str | None, typer.Option("--user", help="Somebody else's id or e-mail address.")]
Roles = Annotated[list[str] | None, typer.Option("--role", metavar="AREA=ROLE", help=_ROLES)]
Scopes = Annotated[list[str], typer.Option("--scope", metavar="AREA=ROLE", help=_ROLES)]
Port = Annotated[int, typer.Option(help="The server's, if VIERAUGEN_PUBLIC_URL is not set.")]


@users.command("list")
def list_users(as_json: Json = False) -> None:
    """List everybody, with their roles."""
    from vieraugen.core.team import people

    with opened() as ctx:
        _show_people(people.listing(ctx), as_json)


@users.command("add")
def add_user(
    name: str, email: str, roles: Roles = None, port: Port = shell.PORT, as_json: Json = False
) -> None:
    """Add a person, and print the one-time link at which they choose a password."""
    from vieraugen.core.records import parse
    from vieraugen.core.roles import checked
    from vieraugen.core.team import people

    with opened() as ctx:
        held = checked(shell.pairs(roles or ()), ctx.registry.areas)
        person = people.add(ctx, parse(people.Details, {"name": name, "email": email}), held)
        _invite(ctx, person, port, as_json)


@users.command()
def invite(who: Who, port: Port = shell.PORT, as_json: Json = False) -> None:
    """Print a new one-time link for choosing a password."""
    with opened() as ctx:
        _invite(ctx, _find(ctx, who), port, as_json)


@users.command("set")
def set_user(
    who: Who,
    roles: Roles = None,
    name: str | None = None,
    email: str | None = None,
    as_json: Json = False,
) -> None:
    """Change a person's name, address, or the roles that are named."""
    from vieraugen.core.records import parse
    from vieraugen.core.roles import checked
    from vieraugen.core.team import people

    named = shell.pairs(roles or ())
    with opened() as ctx:
        before = _find(ctx, who)
        kept = {area: role for area, role in before.roles.items() if area not in named}
        held = {**kept, **checked(named, ctx.registry.areas)}
        typed = {"name": name or before.name, "email": email or before.email or ""}
        _show_people([people.change(ctx, before.id, parse(people.Details, typed), held)], as_json)


@users.command()
def disable(who: Who, as_json: Json = False) -> None:
    """End a person's access at once, with all their logins and tokens."""
    from vieraugen.core.team import people

    with opened() as ctx:
        _show_people([people.set_disabled(ctx, who, True)], as_json)


@users.command()
def enable(who: Who, as_json: Json = False) -> None:
    """Let a disabled person log in again."""
    from vieraugen.core.team import people

    with opened() as ctx:
        _show_people([people.set_disabled(ctx, who, False)], as_json)


@tokens.command()
def create(
    name: Annotated[str, typer.Argument(help="What it is for.")],
    scopes: Scopes,
    days: Annotated[int, typer.Option(min=1, max=365)] = 90,
    user: Holder = None,
    as_json: Json = False,
) -> None:
    """Print a new token. It is shown only this once."""
    from vieraugen.core.records import parse
    from vieraugen.core.roles import checked
    from vieraugen.core.team import api_tokens

    wish = parse(api_tokens.Wish, {"name": name, "days": days})
    with opened() as ctx:
        reach = checked(shell.pairs(scopes), ctx.registry.areas)
        token, secret = api_tokens.create(ctx, wish, reach, user)
    if as_json:
        emit(vars(token) | {"token": secret})
    else:
        tell(secret)


@tokens.command("list")
def list_tokens(user: Holder = None, as_json: Json = False) -> None:
    """List tokens that are still valid."""
    from vieraugen.core.team import api_tokens

    with opened() as ctx, ctx.store.read() as db:
        found = api_tokens.listing(ctx, db, user)
    if as_json:
        emit_all(found)
    else:
        rows = [(token.id, token.name, token.reach, token.expires_at) for token in found]
        _table(["team.id", "team.name", "tokens.scopes", "tokens.expires"], rows)


@tokens.command()
def revoke(id: str, user: Holder = None) -> None:
    """End a token at once."""
    from vieraugen.core.team import api_tokens

    with opened() as ctx:
        tell(say("tokens.revoked", id=api_tokens.revoke(ctx, id, user).id))


@rules.command("list")
def list_policies(as_json: Json = False) -> None:
    """List the policies."""
    from vieraugen.core.team import policies

    with opened() as ctx:
        _show_policies(policies.listing(ctx), as_json)


@rules.command("add")
def add_policy(
    applies_to: Annotated[str, typer.Option("--for", help="An action, a desk, or all.")] = "all",
    above: Annotated[str | None, typer.Option(metavar="EUROS")] = None,
    changed_iban: Annotated[bool, typer.Option("--changed-iban")] = False,
    as_json: Json = False,
) -> None:
    """Want a second person above an amount, on a changed IBAN, or with neither option always."""
    from vieraugen.core.records import parse
    from vieraugen.core.team import policies

    typed = {"applies_to": applies_to, "above": above, "changed_iban": changed_iban}
    with opened() as ctx:
        policies.add(ctx, parse(policies.Policy, typed))
        _show_policies(policies.listing(ctx), as_json)


@rules.command("remove")
def remove_policy(number: Annotated[int, typer.Argument(min=1)], as_json: Json = False) -> None:
    """Remove the policy that the list shows under this number, or ask a second person to."""
    from vieraugen.core.team import policies, policy_removal
    from vieraugen.errors import NotFound

    with opened() as ctx:
        found = policies.listing(ctx)
        if number > len(found):
            raise NotFound("policy.unknown")
        if card := policy_removal.remove(ctx, found[number - 1]):
            tell(say("policy.removal_waits", id=card.id), err=as_json)
        _show_policies(policies.listing(ctx), as_json)


def _find(ctx: "Context", who: str) -> "Person":
    from vieraugen.core.team import people

    with ctx.store.read() as db:
        return people.find(ctx, db, who)


def _invite(ctx: "Context", person: "Person", port: int, as_json: bool) -> None:
    from vieraugen.core.team import passwords

    link = shell.address(ctx, port) + passwords.invite(ctx, person.id)
    if as_json:
        emit(vars(person) | {"link": link})
    else:
        tell(say("team.invitation", name=person.name), err=True)
        tell(link)


def _show_people(found: Sequence["Person"], as_json: bool) -> None:
    from vieraugen.core.roles import described

    if as_json:
        emit_all(found)
    else:
        rows = [(p.id, p.name, p.email, described(p.roles), p.login) for p in found]
        _table(["team.id", "team.name", "team.email", "team.roles", "team.login"], rows)


def _show_policies(found: Sequence["Policy"], as_json: bool) -> None:
    numbered = list(enumerate(found, 1))
    if as_json:
        for number, policy in numbered:
            emit({"number": number, **dict(policy)})
    elif found:
        rows = [(number, policy.subject, policy.condition) for number, policy in numbered]
        _table(["team.id", "field.applies_to", "policy.when"], rows)
    else:
        tell(say("policy.none"))


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from vieraugen.core.blocks import Table

    shell.show(Table.of(map(say, head), rows))

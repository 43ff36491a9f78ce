"""`vieraugen proposals`, and how any command makes and prints a card."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import typer

from vieraugen.errors import BadInput
from vieraugen.surfaces.cli.shell import Json, Limit, emit, opened, show, tell
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.context import Context
    from vieraugen.core.proposals import Draft
    from vieraugen.surfaces.cards import ProposalLine
    from vieraugen.surfaces.python import Card, Proposals

app = typer.Typer()
commands = typer.Typer(help="Look at proposals and decide on them.", no_args_is_help=True)
app.add_typer(commands, name="proposals")

JsonFile = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, allow_dash=True, metavar="FILE.json")
]
_LARGEST_DRAFT = 20 * 2**20


def read_draft(file: Path) -> dict[str, Any]:
    import json
    from decimal import Decimal

    with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as stream:
        content = stream.read(_LARGEST_DRAFT + 1)
    try:
        if len(content) > _LARGEST_DRAFT:
            raise ValueError("larger than 20 MB")
        draft = json.loads(content, parse_float=Decimal)
        if not isinstance(draft, dict):
            raise ValueError("expected one object, {…}")
    except (ValueError, RecursionError) as error:
        raise BadInput("cli.bad_json", file=file, cause=error) from None
    return draft


def propose(ctx: "Context", action: str, draft: "Draft", as_json: bool) -> None:
    """Makes a proposal and prints it. Exit status 1 if it cannot be approved as it is."""
    card = _proposals(ctx).create(action, draft)
    print_card(ctx, card, as_json)
    if card.blocked:
        raise typer.Exit(1)


def card_json(ctx: "Context", card: "Card") -> "ProposalLine":
    from vieraugen.surfaces.cards import proposal_line

    return proposal_line(card, card.files, ctx.language)


def show_card(ctx: "Context", card: "Card") -> None:
    action = ctx.registry.action(card.action)
    title, status = say(f"action.{card.action}"), say(f"status.{card.status}")
    tell(say("cli.card", id=card.id, title=title, revision=card.revision, status=status))
    if card.erased:
        tell(card.summary)
    else:
        show(*action.preview(action.payload.model_validate(card.payload)))
    tell("")
    for check in card.all_checks:
        worst = {finding.severity for finding in check.findings}
        mark = "x" if "error" in worst else "!" if "warning" in worst else "ok"
        tell(f"{mark:3}{say(f'check.{check.name}')(ctx.language)}")
        for finding in check.findings:
            tell(f"     {finding.text(ctx.language)}")
    if card.result:
        tell("")
        tell(card.result.text)
        for file in card.files:
            tell(str(file))
        for follow_up in card.result.follow_ups:
            tell(say("cli.follow_up", id=follow_up))
    if card.reason:
        tell(say("cli.reason", reason=card.reason))
    if card.status == "failed":
        tell(say("cli.how_to_retry", id=card.id))
    elif card.status == "open" and not card.blocked:
        tell(say("cli.how_to_approve", id=card.id, revision=card.revision))


def print_card(ctx: "Context", card: "Card", as_json: bool) -> None:
    if as_json:
        emit(card_json(ctx, card))
    else:
        show_card(ctx, card)
    if card.status == "failed":
        raise typer.Exit(1)


def _proposals(ctx: "Context") -> "Proposals":
    from vieraugen.surfaces.python import Proposals

    return Proposals(ctx)


@commands.command("list")
def list_(
    status: Annotated[
        list[str] | None, typer.Option(help="open, approved, done, failed or rejected.")
    ] = None,
    action: Annotated[str, typer.Option(help="Such as invoice.issue.")] = "",
    desk: Annotated[str, typer.Option(help="Such as invoicing.")] = "",
    findings: Annotated[str, typer.Option(help="The worst one: none, warning or error.")] = "",
    assignee: Annotated[str, typer.Option(help="A name or address, me or nobody.")] = "",
    asked_by: Annotated[str, typer.Option(help="A name or address, or me.")] = "",
    text: Annotated[str, typer.Option(help="Words in the summary.")] = "",
    limit: Limit = None,
    offset: Annotated[int, typer.Option(min=0, max=10**9, help="Skip this many.")] = 0,
    as_json: Json = False,
) -> None:
    """List proposals, newest first."""
    from vieraugen.core.blocks import Table
    from vieraugen.core.cards import Status

    if not set(status or ()) <= set(get_args(Status)):
        raise typer.BadParameter(f"--status is one of {', '.join(get_args(Status))}")
    with opened() as ctx:
        found = _proposals(ctx).list(
            *cast("list[Status]", status or []),
            limit=limit,
            offset=offset,
            action=action,
            desk=desk,
            findings=findings,
            assignee=assignee,
            asked_by=asked_by,
            text=text,
        )
    if as_json:
        for card in found:
            emit(card_json(ctx, card))
    elif found:
        columns = ("id", "revision", "status", "assignee", "summary")
        head = (say(f"cli.column.{name}") for name in columns)
        rows = ((c.id, c.revision, say(f"status.{c.status}"), c.assignee, c.summary) for c in found)
        show(Table.of(head, rows, numeric=(0, 1)))
    else:
        tell(say("cli.no_proposals"))


@commands.command("show")
def show_(id: int, as_json: Json = False) -> None:
    """Show a proposal with its preview and its checks."""
    with opened() as ctx:
        card = _proposals(ctx).get(id)
        if as_json:
            emit(card_json(ctx, card))
        else:
            show_card(ctx, card)


@commands.command()
def new(action: str, file: JsonFile, as_json: Json = False) -> None:
    """Propose any action, from its draft in a JSON file."""
    with opened() as ctx:
        propose(ctx, action, read_draft(file), as_json)


@commands.command()
def edit(id: int, file: JsonFile, as_json: Json = False) -> None:
    """Make a new revision. The JSON file holds the fields of the draft to replace."""
    with opened() as ctx:
        print_card(ctx, _proposals(ctx).edit(id, read_draft(file)), as_json)


@commands.command()
def approve(
    id: int,
    revision: Annotated[int | None, typer.Option(help="The revision that you have seen.")] = None,
    as_json: Json = False,
) -> None:
    """Approve a proposal, and wait for its effect."""
    with opened() as ctx:
        card = _proposals(ctx).get(id)
        if revision is None and card.status == "open":
            if as_json or not sys.stdin.isatty():
                raise typer.BadParameter(
                    f"name the revision that you have seen, as in --revision {card.revision}"
                )
            show_card(ctx, card)
            typer.confirm(say("cli.approve_this")(ctx.language), abort=True)
        seen = card.revision if revision is None else revision
        print_card(ctx, _proposals(ctx).approve(id, revision=seen), as_json)


@commands.command("approve-several")
def approve_several(
    cards: Annotated[list[str], typer.Argument(metavar="ID:REVISION...")], as_json: Json = False
) -> None:
    """Approve each at the revision that you have seen. One with a warning is held back."""
    from vieraugen.core.inbox import revisions_in

    with opened() as ctx:
        outcomes = _proposals(ctx).approve_several(revisions_in(cards))
    for outcome in outcomes:
        if as_json:
            emit(
                {"id": outcome.id, "outcome": outcome.state, "message": outcome.text(ctx.language)}
            )
        else:
            state = say(f"inbox.outcome_{outcome.state}")
            tell(say("cli.outcome", id=outcome.id, state=state, text=outcome.text))
    raise typer.Exit(any(outcome.state not in ("done", "approved") for outcome in outcomes))


@commands.command()
def assign(
    id: int,
    to: Annotated[str, typer.Argument(help="A name or address, me or nobody.")],
    as_json: Json = False,
) -> None:
    """Hand a proposal to someone who may approve it."""
    with opened() as ctx:
        card = _proposals(ctx).assign(id, to)
    if as_json:
        emit(card_json(ctx, card))
    else:
        tell(say("cli.assigned", id=id, name=card.assignee or say("inbox.nobody")))


@commands.command()
def reject(
    id: int,
    reason: Annotated[str, typer.Option(help="Shown on the card, and put on record.")] = "",
    as_json: Json = False,
) -> None:
    """Reject a proposal."""
    with opened() as ctx:
        print_card(ctx, _proposals(ctx).reject(id, reason), as_json)


@commands.command()
def retry(
    id: int,
    happened: Annotated[
        bool, typer.Option("--happened", help="It did take effect: only record that.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Try a failed effect again, or settle one whose outcome is unknown."""
    with opened() as ctx:
        print_card(ctx, _proposals(ctx).retry(id, happened=happened), as_json)

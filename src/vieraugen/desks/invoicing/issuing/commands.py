"""`vieraugen company`, `invoice`, `offer`, `article` and `recurring`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.surfaces.cli.options import DecimalMark, File, Map
from vieraugen.surfaces.cli.preferences import add_set_command
from vieraugen.surfaces.cli.proposals import JsonFile, propose, read_draft
from vieraugen.surfaces.cli.shell import Json, Limit, emit, emit_all, opened, show, tell, tell_notes
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.blocks import Table

company = typer.Typer(help="Your own firm, as it stands on invoices.", no_args_is_help=True)
invoice = typer.Typer(help="Write, check and look up invoices.", no_args_is_help=True)
offer = typer.Typer(help="Make offers and turn them into invoices.", no_args_is_help=True)
article = typer.Typer(help="What you sell, with its prices.", no_args_is_help=True)
recurring = typer.Typer(help="Invoices that are proposed again and again.", no_args_is_help=True)
add_set_command(company, "company")


@company.command()
def logo(
    file: Annotated[Path | None, typer.Argument(help="PNG, JPEG, WebP or GIF.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Print no logo.")] = False,
) -> None:
    """Set the logo on future invoices and offers."""
    from vieraugen.desks.invoicing.issuing.letterhead import set_logo

    if bool(file) == remove:
        raise typer.BadParameter("give either a FILE or --remove")
    with opened() as ctx:
        set_logo(ctx, file)
        tell(say("company.logo_set" if file else "company.logo_removed"))


@invoice.command("draft")
def draft_invoice(file: JsonFile, as_json: Json = False) -> None:
    """Propose an invoice, from its draft in a JSON file."""
    with opened() as ctx:
        propose(ctx, "invoice.issue", read_draft(file), as_json)


@invoice.command("list")
def list_invoices(
    search: Annotated[str, typer.Argument(help="A number or a customer.")] = "",
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """List issued invoices, newest first."""
    from vieraugen.desks.invoicing import listing

    with opened() as ctx, ctx.store.read() as db:
        found = listing.newest(db, ctx.today(), search, limit)
    if as_json:
        emit_all(map(vars, found))
    else:
        _show(listing.as_table(found))


@invoice.command("show")
def show_invoice(number: str, as_json: Json = False) -> None:
    """Show an issued invoice, and export its files."""
    from vieraugen.desks.invoicing.issuing import card
    from vieraugen.desks.invoicing.python import Invoices

    with opened() as ctx:
        issued, files = Invoices(ctx).get(number), Invoices(ctx).files(number)
    if as_json:
        emit(issued.model_dump() | {"files": files})
        return
    show(*card.preview(issued))
    for file in files:
        tell(str(file))


@invoice.command()
def cancel(number: str, reason: str = "", as_json: Json = False) -> None:
    """Propose the cancellation of an invoice."""
    with opened() as ctx:
        propose(ctx, "invoice.cancel", {"invoice": number, "reason": reason}, as_json)


@invoice.command()
def correct(number: str, file: JsonFile, as_json: Json = False) -> None:
    """Propose a corrected invoice. The JSON file holds the fields of the draft that change."""
    from vieraugen.desks.invoicing.issuing import redraft

    with opened() as ctx:
        with ctx.store.read() as db:
            draft = redraft.correction(db, number)
        propose(ctx, "invoice.issue", dict(draft) | read_draft(file), as_json)


@offer.command("draft")
def draft_offer(file: JsonFile, as_json: Json = False) -> None:
    """Propose an offer, from its draft in a JSON file."""
    with opened() as ctx:
        propose(ctx, "offer.issue", read_draft(file), as_json)


@offer.command("list")
def list_offers(limit: Limit = None, as_json: Json = False) -> None:
    """List offers, newest first."""
    from vieraugen.desks.invoicing import offers
    from vieraugen.desks.invoicing.issuing import overviews

    with opened() as ctx, ctx.store.read() as db:
        found, today = offers.listing(db, limit=limit), ctx.today()
    if as_json:
        emit_all(vars(one) | {"state": one.state_on(today)} for one in found)
    else:
        _show(overviews.of_offers(found, today))


@offer.command("invoice")
def invoice_offer(
    number: str,
    instalment: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="Invoice only this part for now.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Propose the invoice for an offer. It deducts the instalments so far."""
    from decimal import Decimal

    from vieraugen.desks.invoicing.issuing import redraft

    with opened() as ctx:
        with ctx.store.read() as db:
            if instalment is None:
                draft = redraft.from_offer(db, number)
            else:
                draft = redraft.instalment(db, number, Decimal(str(instalment)))
        propose(ctx, "invoice.issue", draft, as_json)


@article.command("draft")
def draft_article(file: JsonFile, as_json: Json = False) -> None:
    """Propose a new article, or a change to the one of that name."""
    with opened() as ctx:
        propose(ctx, "article.save", read_draft(file), as_json)


@article.command("import")
def import_articles(
    file: File,
    columns: Map = None,
    overwrite: Annotated[bool, typer.Option(help="Let the file change known articles.")] = False,
    decimal: DecimalMark = None,
    as_json: Json = False,
) -> None:
    """Import articles from a CSV or Excel list. Importing twice adds nothing."""
    from vieraugen.desks.invoicing import price_list
    from vieraugen.services.tables import Conventions, parse_map

    reading = parse_map(columns or []), Conventions(decimal)
    with opened() as ctx:
        done = price_list.import_articles(ctx, file, *reading, overwrite=overwrite)
    tell_notes(done.notes)
    if as_json:
        emit({name: value for name, value in vars(done).items() if name != "notes"})
    else:
        tell(done.text)


@article.command("list")
def list_articles(as_json: Json = False) -> None:
    """List articles by name."""
    from vieraugen.desks.invoicing import articles
    from vieraugen.desks.invoicing.issuing import overviews

    with opened() as ctx, ctx.store.read() as db:
        found = articles.listing(db)
    if as_json:
        emit_all(found)
    else:
        _show(overviews.of_articles(found))


@recurring.command("draft")
def draft_schedule(file: JsonFile, as_json: Json = False) -> None:
    """Propose a recurring invoice, from its draft in a JSON file."""
    with opened() as ctx:
        propose(ctx, "recurring.start", read_draft(file), as_json)


@recurring.command("list")
def list_schedules(as_json: Json = False) -> None:
    """List recurring invoices."""
    from vieraugen.desks.invoicing import recurring as schedules
    from vieraugen.desks.invoicing.issuing import overviews

    with opened() as ctx, ctx.store.read() as db:
        found = schedules.listing(db)
    if as_json:
        emit_all(asdict(one) | {"next_day": one.next_day} for one in found)
    else:
        _show(overviews.of_schedules(found))


@recurring.command()
def run() -> None:
    """Propose the invoices that are due. `serve` and `worker` do this by themselves."""
    from vieraugen.desks.invoicing.recurring import propose_due

    with opened() as ctx:
        propose_due(ctx)
        tell(say("recurring.ran"))


@recurring.command()
def stop(id: int, as_json: Json = False) -> None:
    """Propose to end a recurring invoice."""
    with opened() as ctx:
        propose(ctx, "recurring.stop", {"schedule": id}, as_json)


def _show(table: "Table") -> None:
    if table.rows:
        show(table)
    else:
        tell(say("invoice.nothing_to_list"))

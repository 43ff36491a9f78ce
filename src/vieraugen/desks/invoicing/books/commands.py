"""`vieraugen books`, `payments`, `reminders` and `datev`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vieraugen.surfaces.cli.options import DateOrder, DecimalMark, File, Map
from vieraugen.surfaces.cli.preferences import add_set_command
from vieraugen.surfaces.cli.proposals import card_json, propose
from vieraugen.surfaces.cli.shell import Json, Limit, emit, emit_all, opened, show, tell, tell_notes
from vieraugen.texts import money, say

if TYPE_CHECKING:
    from vieraugen.core.context import Context

app = typer.Typer()
books = typer.Typer(help="Open items, old invoices, and the auditor's archive.")
payments = typer.Typer(help="Payments, entered or matched from a bank statement.")
reminders = typer.Typer(help="Reminders for overdue invoices.")
datev = typer.Typer(help="Bookings for the tax adviser.")
app.add_typer(books, name="books", no_args_is_help=True)
app.add_typer(payments, name="payments", no_args_is_help=True)
app.add_typer(reminders, name="reminders", no_args_is_help=True)
app.add_typer(datev, name="datev", no_args_is_help=True)
add_set_command(reminders, "reminders")
add_set_command(datev, "datev")

_DAYS = ["%Y-%m-%d", "%d.%m.%Y"]
First = Annotated[datetime, typer.Option("--from", formats=_DAYS, help="The first day.")]
Last = Annotated[datetime, typer.Option("--to", formats=_DAYS, help="The last day.")]
Folder = Annotated[Path, typer.Option(exists=True, file_okay=False, help="Where to write.")]


@books.command("open")
def open_(overdue: bool = False, limit: Limit = None, as_json: Json = False) -> None:
    """List invoices that are not settled, the longest overdue first."""
    from vieraugen.desks.invoicing.books.open_items import as_table
    from vieraugen.desks.invoicing.books.python import Books

    with opened() as ctx:
        items = Books(ctx).open_items(overdue=overdue, limit=limit)
    if as_json:
        for item in items:
            emit(vars(item) | {"days_overdue": item.days_overdue(ctx.today())})
    elif items:
        show(as_table(items, ctx.today()))
    else:
        tell(say("books.nothing_open"))


@books.command()
def overview(as_json: Json = False) -> None:
    """Show revenue by month, and what is owed."""
    from vieraugen.core.blocks import Facts
    from vieraugen.desks.invoicing.books.python import Books
    from vieraugen.texts import verbatim

    with opened() as ctx:
        figures = Books(ctx).overview()
    if as_json:
        emit(vars(figures) | {"owed": figures.owed, "overdue": figures.overdue})
        return
    months = ((verbatim(f"{day:%Y-%m}"), money(v)) for day, v in figures.revenue_by_month.items())
    show(Facts.of(*months), Facts.of(*figures.headlines))


@books.command("import")
def import_invoices(
    file: File,
    columns: Map = None,
    assume: Annotated[
        Literal["open", "paid"] | None, typer.Option(help="Where the file does not say.")
    ] = None,
    vat_rate: Annotated[
        float | None, typer.Option(min=0, max=99, help="If the file has only net or only gross.")
    ] = None,
    trial: Annotated[bool, typer.Option("--trial", help="Report, but store nothing.")] = False,
    decimal: DecimalMark = None,
    dates: DateOrder = None,
    as_json: Json = False,
) -> None:
    """Take over invoices and open items from another program's CSV or Excel list."""
    from vieraugen.core.records import parse
    from vieraugen.desks.invoicing.books import takeover
    from vieraugen.services.tables import Conventions, parse_map

    assumed = parse(takeover.Assumed, {"status": assume, "vat_rate": vat_rate})
    reading = parse_map(columns or []), Conventions(decimal, dates)
    with opened() as ctx:
        done = takeover.import_invoices(ctx, file, *reading, assumed, trial=trial)
    tell_notes(done.notes)
    if as_json:
        emit({name: value for name, value in vars(done).items() if name != "notes"})
    else:
        tell(done.text)


@books.command()
def archive(first: First, last: Last, folder: Folder = Path(), as_json: Json = False) -> None:
    """Write a period's tables and original files to a ZIP archive, for an auditor."""
    from vieraugen.desks.invoicing.books.exports.archive import file_name
    from vieraugen.desks.invoicing.books.python import Books

    file = folder / file_name(first, last)
    with opened() as ctx:
        done = Books(ctx).archive(first.date(), last.date(), file)
    if as_json:
        emit({"file": file, **vars(done)})
    else:
        tell(say("archive.written", file=file, files=done.files))
    if not done.log_intact:
        tell(say("archive.log_broken"), err=True)
        raise typer.Exit(1)


@payments.command("list")
def list_(limit: Limit = None, as_json: Json = False) -> None:
    """List booked payments, newest first."""
    from vieraugen.desks.invoicing.books.payments import as_table
    from vieraugen.desks.invoicing.books.python import Books

    with opened() as ctx:
        found = Books(ctx).payments(limit)
    if as_json:
        emit_all(found)
    elif found:
        show(as_table(found))
    else:
        tell(say("books.no_payments"))


@payments.command()
def record(
    invoice: str,
    amount: Annotated[str | None, typer.Option(help="Default: all that is open.")] = None,
    on: Annotated[datetime | None, typer.Option(formats=_DAYS, help="Default: today.")] = None,
    skonto: Annotated[str | None, typer.Option(help="The amount waived.")] = None,
    method: Literal["bank", "cash"] = "bank",
    bank_line: Annotated[int | None, typer.Option(help="The receipt that this assigns.")] = None,
    note: str = "",
    as_json: Json = False,
) -> None:
    """Propose a payment for an invoice. A refund has a negative amount."""
    from vieraugen.services.figures import parse_number

    draft = {"invoice": invoice, "method": method, "bank_line": bank_line, "note": note}
    with opened() as ctx:
        written = {"amount": amount, "skonto": skonto}
        figures = {name: parse_number(text, ctx.language) for name, text in written.items() if text}
        propose(ctx, "payment.record", {**draft, **figures, "paid_on": on and on.date()}, as_json)


@payments.command()
def reverse(payment: int, reason: str = "", as_json: Json = False) -> None:
    """Propose to undo a payment by a counter-entry."""
    with opened() as ctx:
        propose(ctx, "payment.reverse", {"payment": payment, "reason": reason}, as_json)


@payments.command("import")
def import_statement(
    file: File,
    columns: Map = None,
    decimal: DecimalMark = None,
    dates: DateOrder = None,
    as_json: Json = False,
) -> None:
    """Read a bank statement (CAMT.053, CSV or Excel) and propose the payments that it shows."""
    from vieraugen.desks.invoicing.books.bank import importing, lines
    from vieraugen.services.tables import Conventions, parse_map

    reading = parse_map(columns or []), Conventions(decimal, dates)
    with opened() as ctx:
        done = importing.import_statement(ctx, file, *reading)
        tell_notes(done.notes)
        tell(done.text, err=as_json)
        _list_proposals(ctx, done.proposals, as_json)
    if done.unmatched and not as_json:
        tell(say("bank.assign_by_command"))
        show(lines.as_table(done.unmatched))


@reminders.command("propose")
def propose_reminders(as_json: Json = False) -> None:
    """Propose a reminder to each customer for whom one is due. Nothing is sent yet."""
    from vieraugen.desks.invoicing.books.reminders import propose_due

    with opened() as ctx:
        done = propose_due(ctx)
        tell_notes(done.notes)
        tell(done.text, err=as_json)
        _list_proposals(ctx, done.proposals, as_json)


@datev.command()
def export(
    first: First,
    last: Last,
    with_payments: Annotated[bool, typer.Option("--payments/--no-payments")] = True,
    folder: Folder = Path(),
    as_json: Json = False,
) -> None:
    """Write a period's invoices and payments as a DATEV Buchungsstapel."""
    from vieraugen.desks.invoicing.books.python import Books

    with opened() as ctx:
        batch = Books(ctx).datev(first.date(), last.date(), with_payments=with_payments)
    file = folder / batch.name
    file.write_bytes(batch.content)
    tell_notes(batch.notes)
    if as_json:
        emit({"file": file, "bookings": batch.bookings})
    else:
        tell(say("datev.written", file=file, bookings=batch.bookings))


@datev.command()
def debtors(folder: Folder = Path(), as_json: Json = False) -> None:
    """Write the names and addresses behind the debtor accounts, in DATEV's format."""
    from vieraugen.desks.invoicing.books.python import Books

    with opened() as ctx:
        made = Books(ctx).datev_debtors()
    file = folder / made.name
    file.write_bytes(made.content)
    if as_json:
        emit({"file": file, "debtors": made.count})
    else:
        tell(say("datev.debtors_written", file=file, count=made.count))


def _list_proposals(ctx: "Context", ids: tuple[int, ...], as_json: bool) -> None:
    from vieraugen.surfaces.python import Proposals

    for card in map(Proposals(ctx).get, ids):
        if as_json:
            emit(card_json(ctx, card))
            continue
        tell(f"{card.id:5}  {card.summary(ctx.language)}")
        for finding in card.findings:
            tell(f"       {finding.text(ctx.language)}")

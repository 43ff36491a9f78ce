"""The invoicing desk's commands."""

import typer

from vieraugen.desks.invoicing.books import commands as books
from vieraugen.desks.invoicing.contacts import commands as contacts
from vieraugen.desks.invoicing.issuing import commands as issuing
from vieraugen.desks.invoicing.library import commands as library
from vieraugen.desks.invoicing.receiving import commands as receiving

issuing.invoice.command()(receiving.check)

app = typer.Typer()
app.add_typer(issuing.company, name="company")
app.add_typer(issuing.invoice, name="invoice")
app.add_typer(issuing.offer, name="offer")
app.add_typer(issuing.article, name="article")
app.add_typer(issuing.recurring, name="recurring")
app.add_typer(contacts.app)
app.add_typer(books.app)
app.add_typer(receiving.bills, name="bills")
app.add_typer(library.documents, name="documents")

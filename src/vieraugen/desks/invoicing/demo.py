"""An invented consultancy, its customers and its last months of invoices."""

import tomllib
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from vieraugen.core import audit, proposals
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.invoicing import articles, invoices, offers
from vieraugen.desks.invoicing.articles import Article
from vieraugen.desks.invoicing.books import demo as books
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.drafts import InvoiceDraft, OfferDraft
from vieraugen.desks.invoicing.issuing import complete, filing
from vieraugen.desks.invoicing.library import demo as library
from vieraugen.desks.invoicing.receiving import demo as receiving
from vieraugen.services import contacts
from vieraugen.services.contacts import ContactDetails


def fill(ctx: Context) -> None:
    data = tomllib.loads(Path(__file__).with_name("demo.toml").read_text("utf-8"))
    parse(Company, data["company"]).save(ctx)
    with ctx.store.write() as db:
        contacts.add_all(db, [parse(ContactDetails, contact) for contact in data["contacts"]])
        for article in data["articles"]:
            articles.save(ctx, db, parse(Article, article))
        audit.record(ctx, db, "demo.filled", "desk invoicing")
    for draft in data["invoices"]:
        then = _days_ago(ctx, draft.pop("days_ago"))
        with ctx.store.write() as db:
            invoice = complete.invoice(db, parse(InvoiceDraft, draft))
            invoice_id = invoices.book(then, db, invoice, None)
        filing.file_invoice(ctx, invoice_id)
    for draft in data["offers"]:
        then = _days_ago(ctx, draft.pop("days_ago"))
        with ctx.store.write() as db:
            offer_id = offers.book(then, db, complete.offer(db, parse(OfferDraft, draft)))
        filing.file_offer(ctx, offer_id)
    books.fill(ctx)
    receiving.fill(ctx)
    library.fill(ctx)
    for draft in data["proposals"]:
        proposals.propose(ctx, "invoice.issue", draft)


def _days_ago(ctx: Context, days: int) -> Context:
    return replace(ctx, now=lambda: ctx.now() - timedelta(days))

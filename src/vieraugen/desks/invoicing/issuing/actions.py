"""Issuing an invoice, cancelling one, and making an offer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from vieraugen.core.actions import Action, D, Delivery, Stakes
from vieraugen.core.blocks import Block
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, errors_in, ran
from vieraugen.desks.invoicing import articles, invoices, offers
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.drafts import CancelDraft, InvoiceDraft, OfferDraft
from vieraugen.desks.invoicing.issuing import (
    card,
    checks,
    complete,
    filing,
    history,
    last_number,
    trial,
)
from vieraugen.desks.invoicing.issuing.letterhead import logo_of
from vieraugen.desks.invoicing.output import letter
from vieraugen.desks.invoicing.snapshot import Invoice
from vieraugen.services import contacts
from vieraugen.store.database import Db
from vieraugen.texts import Text

_MOST_SUGGESTIONS = 500


class _Issue(Action[D, Invoice]):
    payload = Invoice
    has_sample = True

    def own_checks(self, ctx: Context, db: Db, payload: Invoice) -> Iterator[Checked]:
        yield ran("arithmetic", checks.arithmetic(payload))
        yield ran("mandatory-details", checks.mandatory_details(payload, ctx.today()))

    def check(self, ctx: Context, db: Db, payload: Invoice) -> Iterable[Checked]:
        own = list(self.own_checks(ctx, db, payload))
        yield from own
        if doubts := list(last_number.since_the_backup(db, payload, ctx.today())):
            yield ran("number-restored", doubts)
        # The official rules would only repeat those errors, in words that are harder to act on.
        if errors_in(finding for check in own for finding in check.findings):
            return
        yield from trial.verdict(trial.specimen(payload, ctx.today()), logo_of(db, payload))

    def stakes(self, ctx: Context, db: Db, payload: Invoice) -> Iterator[Stakes]:
        yield Stakes(payload.total_gross, payload.currency)

    def summary(self, payload: Invoice) -> Text:
        return card.summary_with_period(payload)

    def preview(self, payload: Invoice) -> Sequence[Block]:
        return card.preview(payload)

    def book(self, ctx: Context, db: Db, payload: Invoice, proposal_id: int) -> int:
        return invoices.book(ctx, db, payload, proposal_id)

    def deliver(self, ctx: Context, payload: Invoice, record_id: int) -> Delivery:
        return filing.file_invoice(ctx, record_id)

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return {
            "buyer": [contact.name for contact in contacts.listing(db, limit=_MOST_SUGGESTIONS)],
            "description": [article.name for article in articles.listing(db)],
        }

    def sample(self, ctx: Context, payload: Invoice) -> bytes:
        with ctx.store.read() as db:
            logo = logo_of(db, payload)
        return letter.render(trial.specimen(payload, ctx.today()), logo, sample=True)


class IssueInvoice(_Issue[InvoiceDraft]):
    name = "invoice.issue"
    draft = InvoiceDraft

    def complete(self, ctx: Context, db: Db, draft: InvoiceDraft) -> Invoice:
        return complete.invoice(db, draft)

    def own_checks(self, ctx: Context, db: Db, payload: Invoice) -> Iterator[Checked]:
        yield from super().own_checks(ctx, db, payload)
        if not payload.credits:
            yield ran("payee", checks.payee_is_us(payload, Company.load(db)))
        if payload.refers_to or payload.deducts or payload.offer:
            yield ran("earlier-documents", history.earlier_documents(db, payload))


class CancelInvoice(_Issue[CancelDraft]):
    name = "invoice.cancel"
    draft = CancelDraft

    def complete(self, ctx: Context, db: Db, draft: CancelDraft) -> Invoice:
        return complete.cancellation(db, draft)

    def own_checks(self, ctx: Context, db: Db, payload: Invoice) -> Iterator[Checked]:
        """Its details are those of the invoice, which were checked when that was issued."""
        yield ran("earlier-documents", history.earlier_documents(db, payload))

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return {}


class MakeOffer(_Issue[OfferDraft]):
    name = "offer.issue"
    draft = OfferDraft

    def complete(self, ctx: Context, db: Db, draft: OfferDraft) -> Invoice:
        return complete.offer(db, draft)

    def book(self, ctx: Context, db: Db, payload: Invoice, proposal_id: int) -> int:
        return offers.book(ctx, db, payload)

    def deliver(self, ctx: Context, payload: Invoice, record_id: int) -> Delivery:
        return filing.file_offer(ctx, record_id)

"""The action `bill.record`: a person confirms a received bill and its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field
from stdnum import iban

from vieraugen.core.actions import Action, Delivery, Stakes
from vieraugen.core.blocks import Block, Facts, Paragraph
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import field_label
from vieraugen.desks.invoicing.receiving import bills, flags
from vieraugen.desks.invoicing.receiving.bills import Bill, Figures
from vieraugen.desks.invoicing.receiving.doubts import iban_doubts, vat_id_doubts
from vieraugen.store.database import Db
from vieraugen.texts import Text, say


class BillDraft(Figures):
    bill: Annotated[int, Field(json_schema_extra={"widget": "hidden"})]


class BillRecord(BillDraft):
    file: str


class RecordBill(Action[BillDraft, BillRecord]):
    name = "bill.record"
    in_menu = False
    draft = BillDraft
    payload = BillRecord

    def complete(self, ctx: Context, db: Db, draft: BillDraft) -> BillRecord:
        return BillRecord(**dict(draft), file=bills.load(db, draft.bill).file)

    def check(self, ctx: Context, db: Db, payload: BillRecord) -> Iterator[Checked]:
        bill = bills.load(db, payload.bill)
        if bill.profile:
            # An invalid invoice has still been received, so its faults do not block the record.
            faults = (replace(f, severity="warning") for f in bill.findings if f.severity != "info")
            yield ran("bill-rules", [*faults, *_differences_from_xml(bill, payload)])
        else:
            yield ran("bill-text", [*bill.findings, *_doubts(payload)])
        yield ran("bill-details", _missing(payload))
        yield ran("bill-duplicate", flags.duplicates(db, bill.id, payload))
        yield ran("bill-account", flags.changed_accounts(db, bill.id, payload))

    def stakes(self, ctx: Context, db: Db, payload: BillRecord) -> Iterator[Stakes]:
        # As it was read, too: retyping the supplier or the total must not get round a policy.
        for figures in (payload, bills.load(db, payload.bill).figures):
            changed = any(flags.changed_accounts(db, payload.bill, figures))
            yield Stakes(figures.total_gross, figures.currency or "EUR", changed)

    def summary(self, payload: BillRecord) -> Text:
        total = payload.in_currency(payload.total_gross) or "?"
        name = f"{payload.supplier or payload.file} {payload.number}".strip()
        return say("bill.summary", name=name, total=total)

    def preview(self, payload: BillRecord) -> Sequence[Block]:
        source = say("bill.from_file", file=payload.file)
        return [facts_of(payload), Paragraph(source, "quiet", f"/bills/{payload.bill}")]

    def book(self, ctx: Context, db: Db, payload: BillRecord, proposal_id: int) -> int:
        bills.update(db, payload.bill, recorded_at=ctx.now(), **bills.columns_of(payload))
        return payload.bill

    def deliver(self, ctx: Context, payload: BillRecord, record_id: int) -> Delivery:
        return Delivery(say("bill.recorded"), link=f"/bills/{record_id}")


def facts_of(figures: Figures) -> Facts:
    values = {
        "supplier": figures.supplier,
        "vat_id": figures.vat_id,
        "number": figures.number,
        "is_credit": figures.is_credit or None,
        "issue_date": figures.issue_date,
        "due_date": figures.due_date,
        "total_net": figures.in_currency(figures.total_net),
        "total_vat": figures.in_currency(figures.total_vat),
        "total_gross": figures.in_currency(figures.total_gross),
        "iban": "\n".join(map(iban.format, figures.ibans)),
    }
    return Facts.of(*((field_label(name), value) for name, value in values.items()))


def _missing(figures: Figures) -> Iterator[Finding]:
    for name in ("supplier", "issue_date", "currency", "total_gross", "number"):
        if getattr(figures, name) in ("", None):
            # A bill of up to 250 euros needs no number (§ 33 UStDV).
            finding = Finding.warning if name == "number" else Finding.error
            yield finding("bill-missing", name, what=field_label(name))


def _doubts(figures: Figures) -> Iterator[Finding]:
    net, vat, gross = figures.total_net, figures.total_vat, figures.total_gross
    if net is not None and vat is not None and gross is not None and net + vat != gross:
        yield Finding.error("bill-sum", "total_gross", sum=figures.in_currency(net + vat))
    if figures.issue_date and figures.due_date and figures.due_date < figures.issue_date:
        yield Finding.warning("bill-due-early", "due_date")
    yield from vat_id_doubts(figures.vat_id)
    for account in figures.ibans:
        yield from iban_doubts(account)


def _differences_from_xml(bill: Bill, figures: Figures) -> Iterator[Finding]:
    """The XML is the invoice. A person may only add what it leaves out."""
    for name, stated in bill.figures:
        if stated not in ("", None, ()) and getattr(figures, name) != stated:
            yield Finding.error("bill-xml-prevails", name, what=field_label(name))

"""Takes in a bill, from a person or from a mail, and files it unchanged."""

import hashlib
from dataclasses import dataclass, replace

import sqlalchemy as sa

from vieraugen.core import audit, proposals
from vieraugen.core.cards import Origin, Source
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding, errors_in, ran
from vieraugen.core.team import policies
from vieraugen.core.team.behalf import of_whoever
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.receiving import bills, examine, flags, reading, view
from vieraugen.desks.invoicing.receiving.action import BillDraft, RecordBill
from vieraugen.desks.invoicing.receiving.bills import Bill, Figures
from vieraugen.desks.invoicing.receiving.candidates import find_candidates
from vieraugen.desks.invoicing.receiving.proposing import (
    Proposed,
    figures_from_text,
    figures_from_xml,
)
from vieraugen.services import documents, search
from vieraugen.services.extract import Extracted, Page, extract
from vieraugen.services.extract.files import is_pdf, is_picture
from vieraugen.services.mail import mailbox
from vieraugen.store.database import Db, insert
from vieraugen.store.jobs import Job
from vieraugen.texts import say

READ_TEXT = "bill.read"
_IS_UNREAD = bills.bills.c.proposal_id.is_(None) & bills.bills.c.recorded_at.is_(None)


@dataclass(frozen=True)
class Arrival:
    """A file that has been read and checked. Without `profile` it has no invoice XML."""

    name: str
    content: bytes
    read: Extracted
    findings: tuple[Finding, ...]
    profile: str | None = None
    figures: Figures | None = None


@dataclass(frozen=True)
class Filed:
    """`is_new` is false if this very file had been filed before."""

    bill: Bill
    is_new: bool


def receive(ctx: Context, name: str, content: bytes, *, wait: bool = True) -> Filed:
    """A person hands in a file. Without `wait`, a worker proposes a plain bill's figures."""
    ctx.require_person()
    ctx.require("invoicing", "propose")
    return file_arrival(ctx, look_at(ctx, name, content), wait=wait)


def look_at(ctx: Context, name: str, content: bytes) -> Arrival:
    """Raises `BadInput` for a file that cannot be read."""
    xml, container = (None, ()) if is_picture(content) else examine.open_invoice(name, content)
    if xml is None:
        read = extract(name, content)
        notes = tuple(Finding("unread", "warning", note) for note in read.notes)
        return Arrival(name, content, read, notes)
    verdict = examine.judge(name, xml, container, ctx.settings.kosit_folder)
    invoice = reading.read(xml)
    media_type = "application/pdf" if is_pdf(content) else "application/xml"
    read = Extracted(media_type, (Page(view.as_text(invoice)),))
    return Arrival(name, content, read, verdict.findings, xml.profile, figures_from_xml(invoice))


def file_arrival(
    ctx: Context, arrival: Arrival, mail_id: int | None = None, *, wait: bool
) -> Filed:
    digest = hashlib.sha256(arrival.content).hexdigest()
    job: Job | None = None
    if arrival.figures is None:
        ctx.jobs.prepare()
    with ctx.store.write() as db:
        known = db.scalar(sa.select(bills.bills.c.id).where(bills.bills.c.sha256 == digest))
        if known and mail_id is None:
            # A person says that it is a bill, so the model may no longer withdraw it.
            unread = bills.bills.update().where(bills.bills.c.id == known, _IS_UNREAD)
            db.execute(unread.values(mail_id=None))
        bill_id = known or _insert(ctx, db, arrival, digest, mail_id)
        if not known and arrival.figures:
            _record_or_propose(ctx, db, bills.load(db, bill_id))
        elif not known:
            job = ctx.jobs.enqueue(db, READ_TEXT, str(bill_id))
    if job and wait:
        ctx.jobs.finish(job)
    elif known and wait and arrival.figures is None:
        ctx.jobs.run(READ_TEXT, str(known))  # In case the first try was interrupted.
    with ctx.store.read() as db:
        return Filed(bills.load(db, bill_id), is_new=not known)


def read_text(ctx: Context, bill_id: str) -> None:
    """The job that proposes a plain bill's figures."""
    with ctx.store.read() as db:
        waiting = bills.newest(db, bills.bills.c.id == int(bill_id), _IS_UNREAD)
        text, company = search.text_of(db, "bills", bill_id), Company.load(db)
        ctx = of_whoever(ctx, db, "bill.filed", f"bill {bill_id}")
    for bill in waiting:
        # Nobody waits for a mailed bill, so chat goes first.
        found, is_mailed = find_candidates(text, company), bill.mail_id is not None
        proposed = figures_from_text(ctx, found, background=is_mailed)
        with ctx.store.write() as db:
            if bills.load(db, bill.id).mail_id and not proposed.is_bill:
                # It stays with its mail, as any other attachment does.
                db.execute(bills.bills.delete().where(bills.bills.c.id == bill.id))
                search.remove(db, "bills", bill_id)
                audit.record(ctx, db, "bill.withdrawn", f"bill {bill.id}", judge=proposed.model)
            else:
                _propose_from_text(ctx, db, bill, proposed)


def _insert(ctx: Context, db: Db, arrival: Arrival, digest: str, mail_id: int | None) -> int:
    document_id = documents.add(ctx, db, arrival.name, arrival.read.media_type, arrival.content)
    bill_id = insert(
        db,
        bills.bills,
        document_id=document_id,
        sha256=digest,
        mail_id=mail_id,
        received_at=ctx.now(),
        profile=arrival.profile,
        findings=bills.stored(arrival.findings),
        **bills.columns_of(arrival.figures or Figures()),
    )
    source = search.Source("bills", str(bill_id), arrival.name, f"/bills/{bill_id}")
    search.put(ctx, db, source, arrival.read.pages)
    audit.record(ctx, db, "bill.filed", f"bill {bill_id}", file=arrival.name, sha256=digest)
    return bill_id


def _record_or_propose(ctx: Context, db: Db, bill: Bill) -> None:
    """A sound e-invoice that a person hands in needs no second look. Any other gets a card.

    So does one whose bearer could not approve that card alone.
    """
    prepared = _prepared(ctx, db, bill, bill.figures)
    is_sound = bill.valid and not errors_in(prepared.findings)
    doubted = policies.reasons(ctx, db, prepared.action, "invoicing", [prepared.payload])
    by_an_approver = bill.mail_id is None and ctx.may("invoicing", "approve") and not doubted
    if by_an_approver and is_sound and not flags.flags(db, bill.id, bill.figures):
        bills.update(db, bill.id, recorded_at=ctx.now())
        audit.record(ctx, db, "bill.recorded", f"bill {bill.id}", figures=bill.figures)
    else:
        proposal_id = proposals.add(ctx, db, prepared, Origin(_sources(db, bill)), None)
        bills.update(db, bill.id, proposal_id=proposal_id)


def _propose_from_text(ctx: Context, db: Db, bill: Bill, proposed: Proposed) -> None:
    origin = Origin(_sources(db, bill), (ran("bill-reading", [proposed.note]),))
    drafter = ctx.acting(replace(ctx.actor, model=proposed.model))
    prepared = _prepared(ctx, db, bill, proposed.figures)
    proposal_id = proposals.add(drafter, db, prepared, origin, None)
    bills.update(db, bill.id, proposal_id=proposal_id, **bills.columns_of(proposed.figures))


def _prepared(ctx: Context, db: Db, bill: Bill, figures: Figures) -> proposals.Prepared:
    return proposals.prepare(ctx, db, RecordBill.name, BillDraft(bill=bill.id, **dict(figures)))


def _sources(db: Db, bill: Bill) -> tuple[Source, ...]:
    original = Source(say("bill.original", file=bill.file), f"/files/{bill.document_id}")
    if bill.mail_id is None:
        return (original,)
    mail = mailbox.load(db, bill.mail_id)
    return original, Source(mail.label, mail.link)

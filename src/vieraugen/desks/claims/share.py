"""What claims, their history, their reports and the triage of mail hold about a person."""

from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from vieraugen.core import cards
from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Going, Holding, Identity, Keep, Mentions, Share, delete_rows
from vieraugen.desks.claims import records
from vieraugen.desks.claims.records import Claim, changes, claim_documents, claims, conflicts
from vieraugen.desks.claims.reports.saved import reports
from vieraugen.desks.claims.triage.background import queue
from vieraugen.desks.claims.triage.results import mail_cards, triaged
from vieraugen.services.documents import documents
from vieraugen.services.mail.share import received
from vieraugen.services.privacy import files, retention
from vieraugen.services.privacy.office_share import cards_where
from vieraugen.store.database import Db

# What leads back to a claimant. Number, status, dates and amounts stay, for the statistics.
_PERSONAL = (
    *("claimant_name", "claimant_email", "claimant_phone", "policy_number", "license_plate"),
    *("vin", "incident_location", "description", "notes"),
)
_TEXTS = (*_PERSONAL, "assignee", "extra", "overridden")


class ClaimsShare(Share):
    def identities(self, db: Db, person: Person) -> Iterable[Identity]:
        for id in sorted(
            person.keys(db, claims.c.id, *claims.c["claimant_name", "claimant_email"])
        ):
            claim = records.load(db, id)
            details = filter(None, (claim.claimant_phone, claim.license_plate, claim.vin))
            name, address = claim.claimant_name or "", claim.claimant_email or ""
            yield Identity(f"claim {id}", name, address, tuple(details))

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        ids = person.keys(db, claims.c.id, *claims.c[_TEXTS])
        ids |= person.keys(db, changes.c.claim_id, changes.c.fields, changes.c.note)
        for id in sorted(ids):
            yield from _of_claim(ctx, db, person, records.load(db, id))
        yield from _reports(db, person)

    def holds(self, ctx: Context, db: Db, found: Holding) -> Keep | None:
        """A mail or a file stays as long as a claim that it belongs to."""
        if found.kind == "mail":
            query = sa.select(triaged.c.claim_id).filter_by(mail_id=found.id)
        elif found.kind == "document":
            query = sa.select(claim_documents.c.claim_id).filter_by(document_id=found.id)
        else:
            return None
        reasons = (_keep(ctx, db, claim) for claim in records.where(db, claims.c.id.in_(query)))
        return next((keep for keep in reasons if keep and keep.stands(ctx.today())), None)

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        for id in going["claim"]:
            _erase_claim(db, person, records.load(db, id))
        for key in (triaged.c.mail_id, mail_cards.c.mail_id, queue.c.mail_id):
            delete_rows(db, key, going["mail"])
        delete_rows(db, claim_documents.c.document_id, going["document"])
        stored = sa.select(*reports.c["html", "pdf", "xlsx"])
        ids = going["claim_report"]
        released = [file for id in ids for file in db.execute(stored.filter_by(id=id)).one()]
        delete_rows(db, reports.c.id, ids)
        return released


def _is_own(claim: Claim, person: Person) -> bool:
    return person.named_in([claim.claimant_name, claim.claimant_email])


def _of_claim(ctx: Context, db: Db, person: Person, claim: Claim) -> Iterator[Holding]:
    own = _is_own(claim, person)
    attached = tuple(
        db.scalars(sa.select(claim_documents.c.document_id).filter_by(claim_id=claim.id))
    )
    history = sa.select(*changes.c["at", "fields", "note"]).filter_by(claim_id=claim.id)
    yield Holding(
        "claim",
        claim.id,
        f"{claim.claim_number} {claim.claimant_name or ''}",
        claim.link,
        own=own,
        struck=not own,
        keep=_keep(ctx, db, claim) if own else None,
        rows=(records.WHOLE.filter_by(id=claim.id), history),
        files=attached,
    )
    if own:
        # Photos, notes and mail on the person's claim concern them without naming them.
        yield from (files.holding(db, id) for id in attached)
        changed = sa.select(changes.c.proposal_id).filter_by(claim_id=claim.id)
        yield from cards_where(ctx, db, cards.proposals.c.id.in_(changed))
        letters = db.scalars(sa.select(triaged.c.mail_id).filter_by(claim_id=claim.id))
        yield from (received(db, person, id) for id in sorted(letters))


def _keep(ctx: Context, db: Db, claim: Claim) -> Keep | None:
    """A claim that was paid supports a booking. An open one is a legal claim: Art. 17(3)(e)."""
    is_open = claim.status in records.open_statuses(db)
    if claim.paid:
        changed = db.scalar(sa.select(sa.func.max(changes.c.at)).filter_by(claim_id=claim.id))
        # No day of payment is stored, so the latest day that is known stands in for it.
        days = filter(None, (claim.received_at, changed and changed.astimezone().date()))
        return retention.voucher(db, ctx.today() if is_open else max(days, default=ctx.today()))
    return Keep("open_claim", presumed=True) if is_open else None


def _erase_claim(db: Db, person: Person, claim: Claim) -> None:
    this = claims.update().filter_by(id=claim.id)
    if _is_own(claim, person):
        db.execute(this.values(**dict.fromkeys(_PERSONAL), extra={}, overridden=None))
        db.execute(changes.update().filter_by(claim_id=claim.id).values(fields={}, note=None))
        delete_rows(db, conflicts.c.claim_id, [claim.id])
    else:
        person.strike(db, claims.c.id, [claim.id], *_TEXTS)
        history = db.scalars(sa.select(changes.c.id).filter_by(claim_id=claim.id)).all()
        person.strike(db, changes.c.id, history, "fields", "note")
    searched = db.execute(sa.select(*claims.c[records.SEARCHED]).filter_by(id=claim.id)).one()
    db.execute(this.values(search_text=records.search_text(searched)))


def _reports(db: Db, person: Person) -> Iterator[Holding]:
    """A report is a snapshot that can be made again, so it goes whole."""
    ids = person.keys(db, reports.c.id, reports.c.query, reports.c.selection)
    for column in reports.c["html", "xlsx"]:
        for file in files.naming(db, person, documents.c.id.in_(sa.select(column))):
            ids.update(db.scalars(sa.select(reports.c.id).where(column == file)))
    yield from (Holding("claim_report", id, link=f"/claims/reports/{id}") for id in sorted(ids))


SHARES = [
    ClaimsShare(),
    Mentions("claim_import", records.imports, "source", "summary"),
    Mentions("claim_column", records.extra_columns, "choices"),
]

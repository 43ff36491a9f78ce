"""The action `contact.merge`: two records of one customer become one."""

from collections.abc import Iterator, Mapping, Sequence

import sqlalchemy as sa

from vieraugen.core import audit
from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Paragraph, Table
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Record, field_label, parse
from vieraugen.desks.invoicing.contacts.actions import SUGGESTED, shown
from vieraugen.desks.invoicing.drafts import NameOrId
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.desks.invoicing.offers import offers
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact, ContactDetails
from vieraugen.services.contacts.names import Name
from vieraugen.store.database import Db
from vieraugen.texts import Text, say, verbatim

_ADDRESS = ("street", "postcode", "city", "country")


class MergeDraft(Record):
    """`keep` gains the details that only `duplicate` has."""

    keep: NameOrId
    duplicate: NameOrId


class Merger(Record):
    """`after` has the id and debtor account of `keep`, unless only `duplicate` has documents."""

    keep: Contact
    duplicate: Contact
    after: Contact

    @property
    def removed(self) -> Contact:
        return self.duplicate if self.after.id == self.keep.id else self.keep


class MergeContacts(Action[MergeDraft, Merger]):
    name = "contact.merge"
    in_menu = False
    draft = MergeDraft
    payload = Merger

    def complete(self, ctx: Context, db: Db, draft: MergeDraft) -> Merger:
        keep, duplicate = contacts.resolve(db, draft.keep), contacts.resolve(db, draft.duplicate)
        only_duplicate = _has_documents(db, duplicate) and not _has_documents(db, keep)
        stays = duplicate if only_duplicate else keep
        details = _combined(keep, duplicate) | stays.model_dump(include={"id", "debtor_account"})
        return Merger(keep=keep, duplicate=duplicate, after=parse(Contact, details))

    def check(self, ctx: Context, db: Db, payload: Merger) -> Iterator[Checked]:
        yield ran("contact-merge", _obstacles(db, payload))

    def summary(self, payload: Merger) -> Text:
        return say("merge.summary", keep=payload.keep.label, duplicate=payload.duplicate.label)

    def preview(self, payload: Merger) -> Sequence[Block]:
        records = (payload.keep, payload.duplicate, payload.after)
        rows = [
            (field_label(name), *(shown(record, name) for record in records))
            for name in ContactDetails.model_fields
            if any(getattr(record, name) not in ("", None) for record in records)
        ]
        head = [verbatim(""), field_label("keep"), field_label("duplicate"), say("contact.after")]
        return [Table.of(head, rows), Paragraph(say("merge.about"))]

    def book(self, ctx: Context, db: Db, payload: Merger, proposal_id: int) -> int:
        after, removed = payload.after, payload.removed
        contacts.merge(db, removed.id, after)
        details = {"proposal": proposal_id, "removed": removed.id}
        audit.record(ctx, db, "contact.merged", f"contact {after.id}", **details)
        return after.id

    def deliver(self, ctx: Context, payload: Merger, record_id: int) -> Delivery:
        return Delivery(say("merge.done", name=payload.after.name), link=payload.after.link)

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        labels = [contact.label for contact in contacts.listing(db, limit=SUGGESTED)]
        return {"keep": labels, "duplicate": labels}


def _combined(keep: Contact, duplicate: Contact) -> dict[str, object]:
    stated = {name: value for name, value in keep if value not in ("", None)}
    # The parts of two different addresses must not be mixed.
    if _elsewhere(keep, duplicate):
        stated |= keep.model_dump(include=set(_ADDRESS))
    elif not (keep.street or keep.postcode or keep.city) and duplicate.city:
        stated["country"] = duplicate.country
    notes = "\n".join(dict.fromkeys(filter(None, [keep.notes, duplicate.notes])))
    return dict(duplicate) | stated | {"notes": notes}


def _elsewhere(one: Contact, other: Contact) -> bool:
    parts = ((getattr(one, name), getattr(other, name)) for name in ("postcode", "city"))
    return any(mine and theirs and mine.casefold() != theirs.casefold() for mine, theirs in parts)


def _obstacles(db: Db, merger: Merger) -> Iterator[Finding]:
    keep, duplicate = merger.keep, merger.duplicate
    if keep.id == duplicate.id:
        yield Finding.error("merge-same", "duplicate")
    elif _has_documents(db, merger.removed):
        yield Finding.warning("merge-both-billed", account=merger.removed.debtor_account)
    if set(Name.read(keep.name).words).isdisjoint(Name.read(duplicate.name).words):
        yield Finding.warning("merge-unlike")
    if keep.vat_id and duplicate.vat_id and keep.vat_id != duplicate.vat_id:
        yield Finding.warning("merge-two-vat-ids")


def _has_documents(db: Db, contact: Contact) -> bool:
    ids = contacts.ids_of(db, contact.id)
    named = (sa.exists().where(table.c.contact_id.in_(ids)) for table in (invoices, offers))
    return bool(db.scalar(sa.select(sa.or_(*named))))

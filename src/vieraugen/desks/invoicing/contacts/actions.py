"""The actions `contact.create` and `contact.update`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field

from vieraugen.core import audit
from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Facts, Table
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Line, Prose, Record, field_label, parse
from vieraugen.desks.invoicing.contacts import checks, duplicates
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact, ContactDetails
from vieraugen.services.contacts.records import DebtorAccount, PaymentDays
from vieraugen.store.database import Db
from vieraugen.texts import Language, Text, join, say, verbatim

SUGGESTED = 500


class ContactChange(Record):
    """`contact` is a name or an id. A field that is left out stays, unless `clear` names it."""

    contact: Annotated[Line, Field(min_length=1, coerce_numbers_to_str=True)]
    name: Line | None = None
    kind: Literal["company", "person"] | None = None
    contact_person: Line | None = None
    email: Line | None = None
    phone: Line | None = None
    street: Line | None = None
    postcode: Line | None = None
    city: Line | None = None
    country: Line | None = None
    vat_id: Line | None = None
    leitweg_id: Line | None = None
    customer_number: Line | None = None
    payment_days: PaymentDays | None = None
    language: Language | None = None
    debtor_account: DebtorAccount | None = None
    notes: Prose | None = None
    clear: Annotated[tuple[str, ...], Field(json_schema_extra={"widget": "hidden"})] = ()

    @classmethod
    def between(cls, before: Contact, after: ContactDetails) -> "ContactChange":
        changed = {name: value for name, value in after if getattr(before, name) != value}
        cleared = tuple(name for name, value in changed.items() if value in ("", None))
        kept = {name: value for name, value in changed.items() if name not in cleared}
        return cls(contact=before.label, clear=cleared, **kept)


class ChangedContact(Record):
    before: Contact
    after: ContactDetails

    @property
    def changed(self) -> list[str]:
        return [name for name, value in self.after if getattr(self.before, name) != value]


class CreateContact(Action[ContactDetails, ContactDetails]):
    name = "contact.create"
    draft = ContactDetails
    payload = ContactDetails

    def complete(self, ctx: Context, db: Db, draft: ContactDetails) -> ContactDetails:
        return draft

    def check(self, ctx: Context, db: Db, payload: ContactDetails) -> Iterator[Checked]:
        yield ran("contact-details", [*checks.well_formed(payload), *checks.billable(payload)])
        yield ran("contact-duplicates", duplicates.findings(db, payload))

    def summary(self, payload: ContactDetails) -> Text:
        return say("contact.create_summary", name=payload.name)

    def preview(self, payload: ContactDetails) -> Sequence[Block]:
        return [facts(payload)]

    def book(self, ctx: Context, db: Db, payload: ContactDetails, proposal_id: int) -> int:
        contact_id = contacts.add(db, payload)
        audit.record(ctx, db, "contact.created", f"contact {contact_id}", proposal=proposal_id)
        return contact_id

    def deliver(self, ctx: Context, payload: ContactDetails, record_id: int) -> Delivery:
        return Delivery(say("contact.created", name=payload.name), link=f"/contacts/{record_id}")


class UpdateContact(Action[ContactChange, ChangedContact]):
    name = "contact.update"
    in_menu = False
    draft = ContactChange
    payload = ChangedContact

    def complete(self, ctx: Context, db: Db, draft: ContactChange) -> ChangedContact:
        before = contacts.resolve(db, draft.contact)
        changes = draft.model_dump(exclude={"contact", "clear"}, exclude_none=True)
        kept = before.model_dump(exclude={"id", *draft.clear})
        after = parse(ContactDetails, kept | changes)
        return ChangedContact(before=before, after=after)

    def check(self, ctx: Context, db: Db, payload: ChangedContact) -> Iterator[Checked]:
        """An old flaw in another field does not stand in the way of a change."""
        changed = payload.changed
        flaws = [f for f in checks.well_formed(payload.after) if f.field in changed]
        yield ran("contact-details", flaws if changed else [Finding.error("contact-unchanged")])
        twins = duplicates.findings(db, payload.after, payload.before.id)
        yield ran("contact-duplicates", (f for f in twins if f.field in changed))

    def summary(self, payload: ChangedContact) -> Text:
        fields = join(map(field_label, payload.changed))
        return say("contact.update_summary", name=payload.before.name, fields=fields)

    def preview(self, payload: ChangedContact) -> Sequence[Block]:
        rows = [
            (field_label(name), shown(payload.before, name), shown(payload.after, name))
            for name in payload.changed
        ]
        head = [verbatim(""), say("contact.before"), say("contact.after")]
        return [Facts.of((say("field.contact"), payload.before.label)), Table.of(head, rows)]

    def book(self, ctx: Context, db: Db, payload: ChangedContact, proposal_id: int) -> int:
        contact_id = payload.before.id
        contacts.update(db, contact_id, payload.after)
        details = {"proposal": proposal_id, "fields": payload.changed}
        audit.record(ctx, db, "contact.updated", f"contact {contact_id}", **details)
        return contact_id

    def deliver(self, ctx: Context, payload: ChangedContact, record_id: int) -> Delivery:
        return Delivery(say("contact.updated", name=payload.after.name), link=payload.before.link)

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return {"contact": [contact.name for contact in contacts.listing(db, limit=SUGGESTED)]}


def as_table(listed: Sequence[Contact]) -> Table:
    fields = ("name", "contact_person", "city", "email", "phone")
    rows = ([getattr(contact, name) for name in fields] for contact in listed)
    return Table.of(map(field_label, fields), rows, links=(contact.link for contact in listed))


def facts(contact: ContactDetails) -> Facts:
    fields = ContactDetails.model_fields
    return Facts.of(*((field_label(name), shown(contact, name)) for name in fields))


def shown(contact: ContactDetails, field: str) -> object:
    value = getattr(contact, field)
    return say(f"choice.{value}") if field in ("kind", "language") else value

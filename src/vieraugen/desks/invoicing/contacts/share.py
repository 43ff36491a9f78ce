"""What the contacts hold about a person."""

from collections.abc import Iterable

import sqlalchemy as sa

from vieraugen.core import cards
from vieraugen.core.context import Context
from vieraugen.core.person import Person
from vieraugen.core.shares import Going, Holding, Identity, Keep, Share
from vieraugen.desks.invoicing import recurring
from vieraugen.desks.invoicing.books.balances import balances
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact, ContactDetails
from vieraugen.services.privacy.office_share import cards_where
from vieraugen.store.database import Db
from vieraugen.texts import say

_TEXTS = ("name", "contact_person", "email", "phone", "street", "notes")


class ContactShare(Share):
    """The person's own contact becomes a blank one, which keeps their invoices' debtor account."""

    def identities(self, db: Db, person: Person) -> Iterable[Identity]:
        for contact in _naming(db, person):
            # An imported contact is a company by default, whoever it is.
            if contact.kind == "person" or person.named_in(contact.name):
                details = (contact.phone, contact.street)
                yield Identity(f"contact {contact.id}", contact.name, contact.email, details)

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        for contact in _naming(db, person):
            own = _is_own(contact, person)
            row = sa.select(*contacts.contacts.c[tuple(Contact.model_fields)])
            yield Holding(
                "contact",
                contact.id,
                contact.name,
                contact.link,
                own=own,
                struck=not own,
                keep=_still_a_customer(db, contact) if own else None,
                rows=(row.filter_by(id=contact.id),),
            )
            if own:
                # Cards from before a change of name or address have neither of today's.
                about = cards.proposals.c.action.in_(
                    ("contact.create", "contact.update", "contact.merge")
                )
                theirs = cards.proposals.c.record_id.in_(contacts.ids_of(db, contact.id))
                yield from cards_where(ctx, db, about, theirs)

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        for contact in (contacts.load(db, id) for id in going["contact"]):
            if _is_own(contact, person):
                name = say("privacy.erased_contact", id=contact.id)(ctx.language)
                details = ContactDetails(name=name, debtor_account=contact.debtor_account)
            else:
                details = _without(contact, person)
            contacts.update(db, contact.id, details)
        return ()


def _without(contact: Contact, person: Person) -> ContactDetails:
    """Another party's contact, which names the person."""
    named = [field for field in _TEXTS if person.named_in(getattr(contact, field))]
    notes = {"notes": person.struck_from(contact.notes)}
    return contact.details.model_copy(update=dict.fromkeys(named, "") | notes)


def own_contacts(db: Db, person: Person) -> list[int]:
    return [contact.id for contact in _naming(db, person) if _is_own(contact, person)]


def _naming(db: Db, person: Person) -> list[Contact]:
    table = contacts.contacts
    ids = person.keys(db, table.c.id, *table.c[_TEXTS])
    return [contact for id in sorted(ids) for contact in contacts.table.where(db, table.c.id == id)]


def _is_own(contact: Contact, person: Person) -> bool:
    reached = contact.kind == "person" and person.named_in(contact.email)
    return reached or person.named_in(contact.name)


def _still_a_customer(db: Db, contact: Contact) -> Keep | None:
    """GDPR Art. 17(3)(e): the address is needed to claim what is owed."""
    unpaid = sa.select(invoices.c.id).join(balances).where(~balances.c.settled)
    ids = contacts.ids_of(db, contact.id)
    if db.scalar(unpaid.where(invoices.c.contact_id.in_(ids)).limit(1)):
        return Keep("unpaid", presumed=True)
    billed = {schedule.draft.buyer for schedule in recurring.listing(db) if schedule.next_day}
    if any(f"#{id}" in billed for id in ids):
        return Keep("recurring")
    return None

"""Contacts that may be one and the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import sqlalchemy as sa

from vieraugen.core.findings import Finding
from vieraugen.core.records import field_label
from vieraugen.services.contacts import Contact, ContactDetails, contacts, match, table
from vieraugen.services.contacts.names import Name, words_of
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

_SHOWN = 3
# By field: the column in which two contacts should differ.
_DISTINCT = {
    "name": contacts.c.name_key,
    "vat_id": contacts.c.vat_id,
    "email": contacts.c.email_key,
    "customer_number": contacts.c.customer_number,
    "debtor_account": contacts.c.debtor_account,
}


@dataclass(frozen=True)
class Twins:
    field: str
    contacts: tuple[Contact, ...]

    @property
    def text(self) -> Text:
        labels = "; ".join(contact.label for contact in self.contacts)
        return say("contact.twins", field=field_label(self.field), labels=labels)


def findings(db: Db, details: ContactDetails, own_id: int = 0) -> Iterator[Finding]:
    keys = table.row_of(details)
    named = {own_id}
    for field, column in _DISTINCT.items():
        if not keys[column.name]:
            continue
        among = table.merged_too if field == "debtor_account" else table.where
        others = among(db, column == keys[column.name], contacts.c.id != own_id, limit=_SHOWN)
        for other in others:
            if field == "debtor_account":
                yield Finding.error("contact-account-taken", field, other=other.label)
            elif other.id not in named:
                what = field_label(field)
                yield Finding.warning("contact-duplicate", field, other=other.label, what=what)
                named.add(other.id)
    similar = match(db, details.name)
    for other in [similar.contact] if similar.contact else similar.candidates[:_SHOWN]:
        if other.id not in named and _could_be(details, other):
            yield Finding.warning("contact-similar", "name", other=other.label)


def all_twins(db: Db) -> list[Twins]:
    """Each group once, under the first field that its members share."""
    groups: dict[tuple[int, ...], Twins] = {}
    for field, column in _DISTINCT.items():
        filled = (sa.cast(column, sa.String) != "") & table.IS_CURRENT
        shared = sa.select(column).where(filled).group_by(column).having(sa.func.count() > 1)
        keyed = [(table.row_of(c)[column.name], c) for c in table.where(db, column.in_(shared))]
        for _, pairs in groupby(sorted(keyed, key=lambda pair: pair[0]), lambda pair: pair[0]):
            members = tuple(contact for _, contact in pairs)
            groups.setdefault(tuple(c.id for c in members), Twins(field, members))
    return list(groups.values())


def is_same(new: ContactDetails, known: ContactDetails) -> bool:
    """For two records of one name: whether an import may treat them as one contact."""
    for field in ("customer_number", "vat_id", "postcode", "city", "street", "email"):
        mine, theirs = (_plain(getattr(contact, field)) for contact in (new, known))
        if mine and theirs and mine != theirs:
            return bool(new.email) and new.email.lower() == known.email.lower()
        # A number settles it. A shared town does not: the street may still differ.
        if mine and theirs and field not in ("postcode", "city"):
            return True
    return True


def _plain(text: str) -> str:
    return "".join(words_of(text)).replace("strasse", "str")


def _could_be(new: ContactDetails, known: Contact) -> bool:
    """The same name under another legal form, or a similar one in the same place."""
    same_words = sorted(Name.read(new.name).words) == sorted(Name.read(known.name).words)
    return same_words or (bool(new.postcode) and new.postcode == known.postcode)

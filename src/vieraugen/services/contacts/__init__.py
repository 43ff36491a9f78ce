"""The firm's customers and suppliers, and finding one by the name that somebody wrote."""

from vieraugen.services.contacts.matching import AmbiguousContact, Match, match, resolve
from vieraugen.services.contacts.records import Contact, ContactDetails
from vieraugen.services.contacts.table import (
    add,
    add_all,
    by_email,
    contacts,
    count,
    listing,
    load,
    remove,
    update,
)

__all__ = [
    "AmbiguousContact",
    "Contact",
    "ContactDetails",
    "Match",
    "add",
    "add_all",
    "by_email",
    "contacts",
    "count",
    "listing",
    "load",
    "match",
    "remove",
    "resolve",
    "update",
]

"""The firm's customers and suppliers, and finding one by the name that somebody wrote."""

from vieraugen.services.contacts.matching import AmbiguousContact, Match, match, resolve
from vieraugen.services.contacts.mentions import match_quoted, only_mention
from vieraugen.services.contacts.records import Contact, ContactDetails
from vieraugen.services.contacts.table import (
    add,
    add_all,
    by_email,
    contacts,
    count,
    current_id,
    ids_of,
    listing,
    load,
    merge,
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
    "current_id",
    "ids_of",
    "listing",
    "load",
    "match",
    "match_quoted",
    "merge",
    "only_mention",
    "resolve",
    "update",
]

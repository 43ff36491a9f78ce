"""One search for all desks, by words and by meaning. A desk `put`s texts in a collection."""

from vieraugen.services.search.finding import Found, Hit, find
from vieraugen.services.search.index import COLLECTIONS, Source, put, put_files, remove, text_of
from vieraugen.services.search.words import keys_with_words

__all__ = [
    "COLLECTIONS",
    "Found",
    "Hit",
    "Source",
    "find",
    "keys_with_words",
    "put",
    "put_files",
    "remove",
    "text_of",
]

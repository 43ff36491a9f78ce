"""Contacts as a sentence names them: with a possessive, a trade in front, or among other words."""

import re
from collections.abc import Iterator
from itertools import groupby

import sqlalchemy as sa

from vieraugen.services.contacts.matching import Match, match
from vieraugen.services.contacts.names import Name, words_of
from vieraugen.services.contacts.table import contact_words
from vieraugen.store.database import Db

_WORD = re.compile(r"[^\W\d]{3,}")
_POSSESSIVE = re.compile(r"['’]s?$|s$")
_MOST_WORDS = 60


def match_quoted(db: Db, quote: str) -> Match:
    """`match`, for "Weber's", "Webers" and "the baker Weber" too."""
    found = match(db, quote)
    bare = re.sub(r"^(?:[a-zäöü]+ |(?i:firma|fa\.|kundin|kunden?) )+(?=[A-ZÄÖÜ])", "", quote)
    for spelling in dict.fromkeys((bare, _POSSESSIVE.sub("", bare))):
        if not found.contact and spelling != quote:
            other = match(db, spelling)
            found = other if other.contact or not found.candidates else found
    return found


def only_mention(db: Db, text: str) -> str | None:
    """The words that name a contact, if the text has them in one place only."""
    found = [quote for quote in dict.fromkeys(_runs(db, text)) if _is_telling(db, quote)]
    return found[0] if len(found) == 1 else None


def _runs(db: Db, text: str) -> Iterator[str]:
    words = list(_WORD.finditer(text))[:_MOST_WORDS]
    folded = [" ".join(words_of(word[0])) for word in words]
    in_names = sa.select(contact_words.c.word).where(contact_words.c.in_name).distinct()
    known = set(db.scalars(in_names.where(contact_words.c.word.in_(folded))))
    for is_name, group in groupby(zip(words, folded, strict=True), lambda pair: pair[1] in known):
        if is_name:
            run = [word for word, _ in group]
            after = re.match(r" \w+", text[run[-1].end() :])
            legal_form = after[0] if after and Name.read(f"x{after[0]}").legal_form else ""
            yield text[run[0].start() : run[-1].end()] + legal_form


def _is_telling(db: Db, quote: str) -> bool:
    """A name's longest word tells it. The "Stadt" of "Stadt Oldenburg" alone names nobody."""
    found, said = match(db, quote), set(words_of(quote))
    contacts = [found.contact] if found.contact else found.candidates
    names = (Name.read(contact.name).words for contact in contacts)
    return any(max(words[:2], key=len) in said for words in names)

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
_OF = re.compile(r"(?:,? (?:vo[nm]|beim?|in|aus|at|from|of)(?: de[mr]| the)?(?: Firma)? | \()")
_MOST_WORDS = 60


def match_quoted(db: Db, quote: str, sentence: str = "") -> Match:
    """`match`, for "Weber's", "the baker Weber" and "the Weber bakery" too.

    The `sentence` may go on to say which one it is: "Weber in Bonn", "Ms Roth of Falk".
    """
    found = match(db, quote)
    bare = re.sub(r"^(?:[a-zäöü]+ |(?i:firma|fa\.|kundin|kunden?) )+(?=[A-ZÄÖÜ])", "", quote)
    spellings = [bare, _POSSESSIVE.sub("", bare)]
    if re.search(rf"(?i)\bthe {re.escape(bare)}", f"{sentence} {quote}"):
        spellings.append(re.sub(r"(?<=\w)(?: [a-z]+)+$", "", bare) if bare[:1].isupper() else bare)
    for spelling in dict.fromkeys(spellings):
        if not found.contact and spelling != quote:
            again = match(db, spelling)
            found = again if again.contact or not found.candidates else found
    if found.contact:
        return found
    if len(found.candidates) == 1 and (other := only_mention(db, sentence.replace(bare, ""))):
        firm = match(db, other).contact
        if firm in found.candidates:
            return Match(firm)
    name = _OF.split(bare)[0]
    rest = (sentence or quote).partition(name)[2] if name else ""
    return (_OF.match(rest) and _singled_out(db, name, _OF.sub("", rest, count=1))) or found


def _singled_out(db: Db, name: str, place: str) -> Match | None:
    """Of those whom the name fits, the one whose town or firm the `place` begins with."""
    found, first = match(db, name), set(words_of(place)[:1]) - set(words_of(name))
    fitting = [
        contact
        for contact in ([found.contact] if found.contact else found.candidates)
        if first & {*words_of(contact.city)[:1], *Name.read(contact.name).words}
    ]
    return Match(fitting[0]) if len(fitting) == 1 else None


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

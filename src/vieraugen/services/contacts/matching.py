"""Which contact a written name means. In doubt, a person is asked."""

import re
from dataclasses import dataclass

import sqlalchemy as sa

from vieraugen.errors import BadInput, NotFound
from vieraugen.services.contacts import table
from vieraugen.services.contacts.names import Name
from vieraugen.services.contacts.records import Contact
from vieraugen.services.contacts.table import contact_words, contacts
from vieraugen.store.database import Db

MOST_CANDIDATES = 8
_MOST_WORDS = 12
_CONSIDERED = 200
_SIMILAR = 0.7
_BY_ID = re.compile(r"#?([0-9]{1,18})|.*\(.*#([0-9]{1,18})\)")


class AmbiguousContact(BadInput):
    """The name is not enough to say which contact is meant."""

    candidates: tuple[Contact, ...] = ()


@dataclass(frozen=True)
class Match:
    """One `contact`, or `candidates` to ask about (perhaps only one), or neither.

    A contact that is not `exact` is the only one whose name has all the written words.
    """

    contact: Contact | None = None
    exact: bool = False
    candidates: tuple[Contact, ...] = ()


def match(db: Db, written_name: str) -> Match:
    """Also takes a contact's `label`, its e-mail address, its id, or else its customer number."""
    written = written_name.strip()[:400]
    name = Name.read(written)
    if same := _identified(db, written) or _same_name(db, written, name):
        if len(same) == 1 and not name.contradicts(Name.read(same[0].name)):
            return Match(same[0], exact=True)
        return Match(candidates=tuple(same[:MOST_CANDIDATES]))
    if not 0 < len(name.words) <= _MOST_WORDS:
        return Match()
    having = _having(db, [[word] for word in name.words])
    having = having or _having(db, [_with_umlauts(word) for word in name.words])
    fitting = [contact for contact in having if _is_short_for(name, Name.read(contact.name))]
    if len(fitting) == 1 and (name.legal_form or len(having) == 1):
        return Match(fitting[0])
    return Match(candidates=_closest(name, having or _resembling(db, name)))


def resolve(db: Db, name_or_id: str | int) -> Contact:
    if isinstance(name_or_id, int):
        return table.load(db, name_or_id)
    found = match(db, name_or_id)
    if found.contact:
        return found.contact
    if not found.candidates:
        raise NotFound("contact.unknown", name=name_or_id)
    labels = "; ".join(candidate.label for candidate in found.candidates)
    error = AmbiguousContact("contact.ambiguous", name=name_or_id, candidates=labels)
    error.candidates = found.candidates
    raise error


def _identified(db: Db, written: str) -> list[Contact]:
    if number := _BY_ID.fullmatch(written):
        try:
            return [table.load(db, int(number[1] or number[2]))]
        except NotFound:
            pass
    if "@" in written:
        return table.by_email(db, written)
    numbered = contacts.c.customer_number.in_({written, written.upper()})
    return table.where(db, numbered, limit=MOST_CANDIDATES) if re.search(r"\d", written) else []


def _same_name(db: Db, written: str, name: Name) -> list[Contact]:
    same = table.where(db, contacts.c.name_key == name.key, limit=_CONSIDERED) if written else []
    to_the_letter = [c for c in same if c.name.casefold() == written.casefold()]
    return to_the_letter or [c for c in same if not name.contradicts(Name.read(c.name))] or same


def _with_umlauts(word: str) -> list[str]:
    """A keyboard without umlauts gives "Muller"."""
    ends = [vowel.end() for vowel in re.finditer("[aou]", word)]
    return [word, *(f"{word[:end]}e{word[end:]}" for end in ends)]


def _is_short_for(written: Name, stored: Name) -> bool:
    """With a legal form a name claims to be whole: "Müller GmbH" is not "Müller Bau GmbH"."""
    if written.contradicts(stored):
        return False
    if written.legal_form:
        spellings = {spelling for word in written.words for spelling in _with_umlauts(word)}
        return written.legal_form == stored.legal_form and spellings >= set(stored.words)
    return True


def _having(db: Db, spellings: list[list[str]], *, in_name: bool = True) -> list[Contact]:
    """Contacts that have one spelling of every word."""
    holders = sa.select(contact_words.c.contact_id).where(contact_words.c.in_name == in_name)
    conditions = [
        contacts.c.id.in_(holders.where(contact_words.c.word.in_(words))) for words in spellings
    ]
    return table.where(db, *conditions, limit=_CONSIDERED)


def _resembling(db: Db, name: Name) -> list[Contact]:
    """Misspelt names, else firms whose contact person is meant, else names that share a word."""
    spellings = [_spellings(db, word) for word in name.words]
    joined = _spellings(db, "".join(name.words))
    return (
        _having(db, spellings)
        or _having(db, [[word] for word in name.words], in_name=False)
        or _having(db, [joined])
        or [c for words in spellings for c in _having(db, [words]) if _is_near(name, c)]
    )


def _is_near(written: Name, contact: Contact) -> bool:
    """A shared "Bau" or "Anna" is too little to ask about."""
    stored = Name.read(contact.name)
    contained = set(stored.words) <= set(written.words)
    return contained or _likeness(written, stored) >= _SIMILAR


def _spellings(db: Db, word: str) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import DamerauLevenshtein

    if word.isdigit():
        return [word]
    known = sa.select(contact_words.c.word).where(table.begins_with(word[:2])).distinct()
    similar = process.extract(
        word,
        db.scalars(known).all(),
        scorer=DamerauLevenshtein.normalized_similarity,
        score_cutoff=_SIMILAR,
        limit=20,
    )
    return [spelling for spelling, _score, _index in similar]


def _likeness(one: Name, other: Name) -> float:
    from rapidfuzz.distance import DamerauLevenshtein

    return DamerauLevenshtein.normalized_similarity("".join(one.words), "".join(other.words))


def _closest(name: Name, found: list[Contact]) -> tuple[Contact, ...]:
    distinct = {contact.id: contact for contact in found}.values()
    ranked = sorted(distinct, key=lambda contact: -_likeness(name, Name.read(contact.name)))
    return tuple(ranked[:MOST_CANDIDATES])

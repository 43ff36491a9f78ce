"""Which contact the request means. The model only copies the name; it never picks a customer."""

import re
from collections.abc import Sequence

from vieraugen.core.blocks import Block, Paragraph, Question
from vieraugen.core.findings import Finding
from vieraugen.core.turn import Turn
from vieraugen.services import contacts
from vieraugen.services.contacts import Contact, Match
from vieraugen.store.database import Db
from vieraugen.texts import say

THEM = re.compile(
    r"\b(?:the(?:y|m|ir)|him|his|her|ihnen|ihm|ihn|ihre?n?|seine?n?|denen|deren|dessen|dort)\b"
)


def chosen_in(db: Db, reply: str, offered: Sequence[int]) -> Match:
    """A reply to "which one?": a name, or words that only one of those offered has."""
    # Of "the GmbH, not the AG", the first part is the answer.
    reply = re.split(r"(?<=\w),? (?:and |und )?(?:not|nicht) ", reply)[0]
    named = contacts.match_quoted(db, reply.strip(" .!"))
    if named.exact:
        return named
    said = set(re.findall(r"\w+", reply.casefold()))
    candidates = [contacts.load(db, id) for id in offered]
    words = [set(re.findall(r"\w+", f"{c.name} {c.city}".casefold())) for c in candidates]
    telling = [
        candidate
        for candidate, own in zip(candidates, words, strict=True)
        if said & own.difference(*(other for other in words if other is not own))
    ]
    agreed = len(candidates) == 1 and said and said <= {"ja", "genau", "bitte", "yes", "please"}
    negated = said & {"nicht", "nein", "not", "no"}
    if agreed or (len(telling) == 1 and len(candidates) > 1 and not negated):
        return Match((telling or candidates)[0], exact=True)
    mentioned = None if named.contact or negated else contacts.only_mention(db, reply)
    by_mention = contacts.match(db, mentioned) if mentioned else named
    # Other capitalised words may belong to the name of a firm that we do not know.
    rest = reply.replace(mentioned or "", "")[1:]
    return by_mention if rest == rest.lower() or not named.candidates else named


def last_spoken_of(db: Db, turn: Turn) -> Contact | None:
    """The one that the last tool dealt with; or for "them", the one that was named last."""
    if isinstance(known := turn.last_notes.get("contact"), int):
        return contacts.load(db, known)
    said = [turn.run, *turn.history[-1:]] if THEM.search(turn.request) else []
    name = next(filter(None, (contacts.only_mention(db, run.request) for run in said)), None)
    return contacts.match(db, name).contact if name else None


def ask_about(written: str, match: Match) -> list[Block]:
    if match.candidates:
        labels = tuple(candidate.label for candidate in match.candidates)
        return [Question(say("drafting.which_contact", name=written), labels)]
    if not written:
        return [Question(say("drafting.for_whom"))]
    return [
        Question(say("drafting.no_contact", name=written)),
        Paragraph(say("drafting.add_contact"), "quiet", "/new/contact.create"),
    ]


def reference(db: Db, contact: Contact) -> str:
    """The name, for the form to show, unless only the label tells this contact from another."""
    by_name = contacts.match(db, contact.name).contact
    return contact.name if by_name and by_name.id == contact.id else f"#{contact.id}"


def how_matched(written: str, match: Match) -> list[Finding]:
    if match.exact or not match.contact:
        return []
    return [Finding.info("buyer-completed", "buyer", written=written, name=match.contact.name)]

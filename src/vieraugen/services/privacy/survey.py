"""Who is meant, what the office holds about them, and what of that has to stay."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated

from pydantic import Field

from vieraugen.core.context import Context
from vieraugen.core.person import Person, words_of
from vieraugen.core.records import Line, Record
from vieraugen.core.roles import OFFICE
from vieraugen.core.shares import Holding, Identity, Keep, Share
from vieraugen.errors import BadInput, Refused
from vieraugen.services.privacy import retention
from vieraugen.store.database import Db
from vieraugen.texts import join

# Records that show that the firm did business with or through the person.
_DEALINGS = {"invoice", "offer", "bill", "bank_line", "claim"}


class Who(Record):
    """`also_known_as` takes further addresses, former names and other spellings."""

    name: Line = ""
    email: Line = ""
    also_known_as: Annotated[list[Line], Field(max_length=20)] = Field(default_factory=list)


@dataclass(frozen=True)
class Survey:
    """`namesakes` are records of the same name with another address."""

    person: Person
    namesakes: list[str]
    holdings: list[Holding]


def shares(ctx: Context) -> list[Share]:
    return [share for desk in ctx.registry.desks for share in desk.shares]


def survey(ctx: Context, db: Db, who: Who) -> Survey:
    ctx.require(OFFICE, "administer")
    if ctx.settings.disabled_desks:
        raise Refused("privacy.desks_off", desks=join(ctx.settings.disabled_desks))
    person, namesakes = identify(ctx, db, who)
    found: dict[str, Holding] = {}
    for share in shares(ctx):
        for holding in share.find(ctx, db, person):
            known = found.get(holding.record)
            found[holding.record] = (
                replace(known, rows=known.rows + holding.rows) if known else holding
            )
    today = ctx.today()
    dealings = any(
        h.kind == "user" or (h.kind in _DEALINGS and h.keep and h.keep.stands(today))
        for h in found.values()
    )
    holdings = [replace(h, keep=_strongest(ctx, db, h, dealings)) for h in found.values()]
    return Survey(person, namesakes, holdings)


def _strongest(ctx: Context, db: Db, holding: Holding, dealings: bool) -> Keep | None:
    reasons = [holding.keep, *(share.holds(ctx, db, holding) for share in shares(ctx))]
    if dealings and holding.dated:
        # Code cannot tell an order from a greeting, and only keeping can be undone.
        reasons.append(retention.letter(holding.dated, presumed=True))
    return max(
        filter(None, reasons),
        key=lambda keep: (keep.stands(ctx.today()), not keep.presumed, keep.until or date.max),
        default=None,
    )


def identify(ctx: Context, db: Db, who: Who) -> tuple[Person, list[str]]:
    """Adds what the records know of the person. A name that another person has finds nothing."""
    given = _as_given(who)
    addresses = set(given.addresses)
    if not addresses:
        named = [each for each in _identities(ctx, db, given) if given.named_in(each.name)]
        addresses = {each.address.lower() for each in named if each.address}
        if len(addresses) > 1:
            raise BadInput("privacy.ambiguous", addresses=join(sorted(addresses)))
    reached = _identities(ctx, db, Person(addresses=tuple(addresses)))
    known = [each.name for each in reached if each.address.lower() in addresses]
    names = {*given.names, *(name for name in known if _is_full(name))}
    person = Person(tuple(sorted(names)), tuple(sorted(addresses)))
    details, namesakes = set[str](), []
    for each in _identities(ctx, db, person):
        same_name = Person(person.names).named_in(each.name)
        if each.address.lower() in addresses or (same_name and not each.address):
            details |= {each.name, *each.details}
        elif same_name:
            namesakes.append(each.record)
    if namesakes:
        person, details = replace(person, names=()), details | names
    return replace(person, details=tuple(sorted(filter(None, details)))), namesakes


def _identities(ctx: Context, db: Db, person: Person) -> list[Identity]:
    return [each for share in shares(ctx) for each in share.identities(db, person)]


def _as_given(who: Who) -> Person:
    terms = [term for term in (who.name, who.email, *who.also_known_as) if term]
    if not terms:
        raise BadInput("privacy.nobody")
    names = [term for term in terms if "@" not in term]
    addresses = [term.lower() for term in terms if "@" in term]
    for name in names:
        if not _is_full(name):
            raise BadInput("privacy.half_a_name", name=name)
    for address in addresses:
        if not all(address.rpartition("@")) or len(address.split()) > 1 or "<" in address:
            raise BadInput("privacy.no_address", address=address)
    return Person(tuple(names), tuple(addresses))


def _is_full(name: str) -> bool:
    """A single word would find too many others."""
    return sum(any(map(str.isalpha, word)) for word in words_of(name)) >= 2

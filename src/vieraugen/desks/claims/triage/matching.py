"""Which claim a mail belongs to: by its number, the thread, the policy, the plate or the VIN."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from vieraugen.desks.claims import records
from vieraugen.desks.claims.records import Claim, claims
from vieraugen.desks.claims.triage import results
from vieraugen.desks.claims.triage.clues import Clue, Kind, plate_spellings
from vieraugen.desks.claims.triage.passages import Passage
from vieraugen.services.mail.mailbox import Mail
from vieraugen.store.database import Db

By = Literal["claim_number", "thread", "policy_number", "license_plate", "vin"]
_MOST_SPELLINGS = 2000
_MOST_CANDIDATES = 20


@dataclass(frozen=True)
class Match:
    """With several `claims`, a person has to choose."""

    by: By
    claims: Sequence[Claim]
    passage: Passage | None = None

    @property
    def names_the_claim(self) -> bool:
        """A policy or a car can have another accident; a number or a thread means this one."""
        return self.by in ("claim_number", "thread")


def find(db: Db, mail: Mail, clues: Sequence[Clue]) -> Match | None:
    """The strongest kind of evidence decides; the weaker kinds only narrow it down."""
    best = None
    for match in _matches(db, mail, clues):
        if best is None:
            best = match
        elif shared := [claim for claim in best.claims if claim in match.claims]:
            best = Match(best.by, shared, best.passage)
        if len(best.claims) == 1:
            break
    return best


def _matches(db: Db, mail: Mail, clues: Sequence[Clue]) -> Iterator[Match]:
    own = [clue for clue in clues if not (clue.passage.attachment or clue.passage.quoted)]
    for among in (own, clues):
        yield from _by(db, "claim_number", _references(among, "claim"))
    if earlier := results.claims_of_thread(db, mail.thread):
        yield Match("thread", records.where(db, claims.c.id.in_(earlier)))
    yield from _by(db, "policy_number", _references(clues, "policy"))
    plates = (clue for clue in clues if clue.kind == "plate")
    yield from _by(
        db, "license_plate", {s: c for c in plates for s in plate_spellings(str(c.value))}
    )
    yield from _by(db, "vin", {clue.written: clue for clue in clues if clue.kind == "vin"})


def _references(clues: Sequence[Clue], kind: Kind) -> dict[str, Clue]:
    """Bare digits count only after a label, since they may as well be a postcode or an amount."""
    found: dict[str, Clue] = {}
    for clue in clues:
        if clue.kind == kind or (clue.kind == "reference" and not clue.written.isdecimal()):
            for gap in (" ", "-", ""):
                spelling = clue.written.replace(" ", gap)
                found.setdefault(spelling, clue)
                found.setdefault(spelling.upper(), clue)
    return found


def _by(db: Db, field: By, spellings: dict[str, Clue]) -> Iterator[Match]:
    wanted: sa.ColumnElement[bool] = claims.c[field].in_(list(spellings)[:_MOST_SPELLINGS])
    if spellings and (found := records.where(db, wanted, limit=_MOST_CANDIDATES)):
        yield Match(field, found, spellings[getattr(found[0], field)].passage)

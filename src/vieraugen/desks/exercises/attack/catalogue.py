"""Which techniques exist. Ids, names and tactics ship; an imported bundle is laid over them."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from vieraugen.desks.exercises.phases import Phase
from vieraugen.store.columns import metadata
from vieraugen.store.database import Db

INDEX = Path(__file__).with_name("techniques.tsv")

techniques = sa.Table(
    "attack_techniques",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("tactics", sa.String, nullable=False),
    sa.Column("retired", sa.Boolean, nullable=False),
    sa.Column("successor", sa.String, nullable=False),
)

_PREPARING = {"reconnaissance", "resource-development", "initial-access"}
_SETTLING = {"execution", "persistence", "credential-access", "discovery", "command-and-control"}
# Release 19 split Defense Evasion in two; older bundles still have it.
_EVADING = {"stealth", "defense-impairment", "defense-evasion"}
_SPREADING = {"privilege-escalation", "lateral-movement", "collection"}
# Recovery has none: its injects are the defenders' and the business's.
TACTICS: dict[Phase, set[str]] = {
    Phase.NORMAL_OPERATION: _PREPARING,
    Phase.SUSPICIOUS_ACTIVITY: _PREPARING | _SETTLING,
    Phase.INITIAL_INCIDENT: _SETTLING | _EVADING | _SPREADING | {"initial-access", "impact"},
    Phase.ESCALATION_CRISIS: _EVADING | _SPREADING | {"exfiltration", "impact"},
    Phase.CONTAINMENT: _EVADING | {"impact"},
    Phase.RECOVERY: set(),
}
# Guessing passwords, flooding, impersonation and fraud all work from outside.
_FROM_OUTSIDE = ("T1110", "T1621", "T1498", "T1499", "T1657", "T1684", "T1656")


@dataclass(frozen=True)
class Technique:
    """`retired` is revoked or deprecated; `successor` is the id that replaced it, if one did."""

    id: str
    name: str
    tactics: tuple[str, ...]
    retired: bool = False
    successor: str = ""

    def fits(self, phase: Phase) -> bool:
        return not TACTICS[phase].isdisjoint(self.tactics)

    @property
    def needs_access(self) -> bool:
        return _PREPARING.isdisjoint(self.tactics) and not self.id.startswith(_FROM_OUTSIDE)


Catalogue = Mapping[str, Technique]


@cache
def starter() -> Catalogue:
    lines = (line for line in INDEX.read_text("utf-8").splitlines() if not line.startswith("#"))
    return {
        key: Technique(key, name, tuple(tactics.split()), status == "retired", successor)
        for key, status, successor, tactics, name in csv.reader(lines, delimiter="\t")
    }


def load(db: Db) -> Catalogue:
    imported = {
        row.id: Technique(row.id, row.name, tuple(row.tactics.split()), row.retired, row.successor)
        for row in db.execute(techniques.select())
    }
    return {**starter(), **imported}


def current(catalogue: Catalogue, technique_id: str) -> Technique | None:
    """The technique itself, or the one that has replaced it."""
    seen = set()
    found = catalogue.get(technique_id)
    while found and found.retired and found.id not in seen:
        seen.add(found.id)
        found = catalogue.get(found.successor)
    return None if found is None or found.retired else found

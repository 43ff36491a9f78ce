"""Claims as blocks and as JSON, for commands, pages and the chat."""

from collections.abc import Sequence
from typing import Any

from vieraugen.core.blocks import Block, Facts, Paragraph, Table
from vieraugen.desks.claims import records
from vieraugen.desks.claims.export import extra_value
from vieraugen.desks.claims.fields import KINDS, shown, title
from vieraugen.desks.claims.history import Conflict
from vieraugen.desks.claims.imports import importing
from vieraugen.desks.claims.records import Claim
from vieraugen.store.database import Db
from vieraugen.texts import say, verbatim

LISTED = (
    "claim_number",
    "received_at",
    "status",
    "claimant_name",
    "policy_number",
    "estimated_cost",
)


def as_json(claim: Claim) -> dict[str, Any]:
    line = dict(vars(claim))
    if (time := line.pop("received_time")) and claim.received_at:
        line["received_at"] = f"{claim.received_at}T{time}"
    return line


def overview(db: Db, claims: Sequence[Claim]) -> list[Block]:
    if not claims:
        return [Paragraph(say("claims.none_found" if records.last_id(db) else "claims.none_yet"))]
    rows = ([shown(getattr(claim, name)) for name in LISTED] for claim in claims)
    table = Table.of(map(title, LISTED), rows, [len(LISTED) - 1], (c.link for c in claims))
    age = importing.age(db)
    return [table, Paragraph(age, "quiet")] if age else [table]


def facts(claim: Claim, names: Sequence[str] = tuple(KINDS)) -> Facts:
    given = ((name, value) for name in names if (value := getattr(claim, name)) is not None)
    return Facts.of(*((title(name), shown(value)) for name, value in given))


def extra_facts(db: Db, claim: Claim) -> Facts:
    given = [(c, v) for c in records.extras(db) if (v := extra_value(claim, c)) is not None]
    return Facts.of(*((verbatim(column.label), shown(value)) for column, value in given))


def conflicts(found: Sequence[Conflict]) -> list[Block]:
    if not found:
        return [Paragraph(say("claims.no_conflicts"))]
    head = (title("claim"), say("claim.field"), say("claims.ours"), say("claims.theirs"))
    rows = (
        (f"{c.claim_number} (#{c.claim_id})", c.field, shown(c.ours), shown(c.theirs))
        for c in found
    )
    return [Table.of(head, rows), Paragraph(say("claims.settle_by_command"))]

"""What a person or a model fills in to open or change a claim."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from vieraugen.core.records import Line, Prose, Record

Amount = Annotated[Decimal, Field(max_digits=14, decimal_places=2)]
Documents = Annotated[tuple[int, ...], Field(json_schema_extra={"widget": "document"})]
Score = Annotated[float, Field(allow_inf_nan=False)]


class ClaimFields(Record):
    status: Line | None = None
    received_at: date | None = None
    claimant_name: Line | None = None
    claimant_email: Line | None = None
    claimant_phone: Line | None = None
    policy_number: Line | None = None
    policy_start: date | None = None
    license_plate: Line | None = None
    vin: Line | None = None
    incident_date: date | None = None
    incident_location: Line | None = None
    description: Prose | None = None
    estimated_cost: Amount | None = None
    reserve: Amount | None = None
    paid: Amount | None = None
    severity_score: Score | None = None
    fraud_score: Score | None = None
    assignee: Line | None = None
    follow_up_on: date | None = None
    notes: Prose | None = None

    def given(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in ClaimFields.model_fields}
        return {name: value for name, value in values.items() if value not in (None, "")}


class ClaimDraft(ClaimFields):
    """Without a number one is generated; the status starts as Eingegangen, received today."""

    claim_number: Line | None = None
    documents: Documents = ()


class _OneClaim(Record):
    claim: Line


class ClaimChange(ClaimFields, _OneClaim):
    """`claim` is a number or `#id`. An empty field stays as it is, unless `clear` names it.

    `history_note` goes into the claim's history. Giving a field that is in conflict with an import
    settles the conflict, also with the value that it has now.
    """

    clear: tuple[Line, ...] = ()
    documents: Documents = ()
    history_note: Prose = ""


class Attached(Record):
    id: int
    name: str


class NewClaim(ClaimFields):
    claim_number: str | None
    documents: tuple[Attached, ...]


class ChangedClaim(Record):
    """`changes` holds each field before and after, in stored form."""

    claim_id: int
    claim_number: str
    claimant_name: str | None
    changes: dict[str, tuple[Any, Any]]
    settles: tuple[str, ...]
    documents: tuple[Attached, ...]
    history_note: str

"""An inject: one message that the players get, and what it does to the simulated firm."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from vieraugen.core.records import Line, Prose, Record
from vieraugen.desks.exercises.estate import AssetId
from vieraugen.desks.exercises.phases import Phase
from vieraugen.texts import Text, say

SHORTEST_CONTENT = 50
Offset = Annotated[str, Field(pattern=r"^T\+[0-9]{2,4}:[0-5][0-9]$")]
Team = Literal["soc", "it_operations", "crisis_team", "communications", "compliance", "service"]
# An isolated asset was cut off by the defenders, and is as unusable as an offline one.
Status = Literal["online", "compromised", "offline", "isolated"]
Fact = Literal[
    "scouted",
    "access",  # successful, malicious and unauthorised
    "credentials",
    "privileges",
    "detected",  # the firm is aware of an incident
    "data_staged",
    "data_stolen",
    "data_altered",
    "encrypted",
    "flooded",
    "provider_down",
    "money_lost",
    "ransom_demanded",
    "complaints",
    "media",
    "supervisor_asked",
    "reported",  # only a person can know that the players will have reported
    "contained",
    "restored",
]
Objective = Literal[
    "detect",
    "escalate",
    "classify",
    "report",
    "contain",
    "continuity",
    "inform_clients",
    "crisis_communication",
    "data_protection",
    "third_party",
    "recover",
    "learn",
]


class Modality(StrEnum):
    SIEM = "SIEM Alert"
    EMAIL = "Email"
    CALL = "Phone Call"
    TICKET = "Ticket"
    NEWS = "News Flash"
    SOCIAL = "Social Media"
    REPORT = "Internal Report"
    LETTER = "Supervisor Letter"

    @property
    def text(self) -> Text:
        return say(f"choice.{self.value}")


class Effect(Record):
    asset: AssetId
    status: Status


class Refinement(Record):
    original: Prose
    correction: Prose
    errors: tuple[str, ...]


class TechnicalMetadata(Record):
    affected_assets: tuple[AssetId, ...] = ()
    refinement_history: tuple[Refinement, ...] = ()


class ValidationResult(Record):
    is_valid: bool
    logical_consistency: bool
    dora_compliance: bool
    causal_validity: bool
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Inject(Record):
    """`content` is the whole message as the players see it, headers included.

    A reserve inject is sent only if the facilitator wants it, so it changes nothing in the world.
    `objective` is worded by `choice.<objective>`; `loss` is money gone at once, in euros.
    A generated inject has its `move`, its `beat` in the storyline, the `event` in the catalogue's
    words, and the `narration` of it: the part of the content that is not headers.
    """

    inject_id: Annotated[str, Field(pattern=r"^INJ-[0-9]{3,4}$")]
    time_offset: Offset
    content: Annotated[Prose, Field(min_length=SHORTEST_CONTENT)]
    status: Literal["generating", "validating", "verified", "rejected"] = "validating"
    phase: Phase
    source: Line
    target: Line
    modality: Modality
    mitre_id: Line | None = None
    technical_metadata: TechnicalMetadata = TechnicalMetadata()
    title: Line = ""
    team: Team = "crisis_team"
    expected_response: Prose = ""
    objective: Objective = "escalate"
    reserve: bool = False
    effects: tuple[Effect, ...] = ()
    facts: tuple[Fact, ...] = ()
    loss: Annotated[Decimal, Field(ge=0)] = Decimal(0)
    move: Line = ""
    beat: int | None = None
    event: Prose = ""
    narration: Prose = ""
    rationale: Prose = ""
    validation: ValidationResult | None = None

    @property
    def minute(self) -> int:
        return minutes_of(self.time_offset)

    @property
    def assets(self) -> tuple[str, ...]:
        return self.technical_metadata.affected_assets


def minutes_of(offset: str) -> int:
    hours, minutes = offset.removeprefix("T+").split(":")
    return int(hours) * 60 + int(minutes)


def offset_of(minute: int) -> str:
    return f"T+{minute // 60:02}:{minute % 60:02}"


def inject_id(number: int) -> str:
    return f"INJ-{number:03}"

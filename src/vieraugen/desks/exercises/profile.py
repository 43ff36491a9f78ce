"""What DORA's thresholds need to know about the firm. None means: not stated."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Line, Record

Count = Annotated[int, Field(ge=0, le=10**12)]
Euros = Annotated[Decimal, Field(ge=0, le=10**13)]
Entity = Literal[
    "credit_institution",
    "payment_institution",
    "investment_firm",
    "insurer",
    "insurance_intermediary",
    "central_counterparty",
    "trading_venue",
    "other_entity",
]
# The European Economic Area, where DORA applies.
MemberState = Literal[
    "AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU", "IE",
    "IS", "IT", "LI", "LT", "LU", "LV", "MT", "NL", "NO", "PL", "PT", "RO", "SE", "SI", "SK",
]  # fmt: skip


class Service(Record):
    """A business function, named as in the assets' `functions`."""

    name: Line
    critical: bool = True
    clients: Count | None = None
    daily_transactions: Count | None = None
    hourly_cost: Euros | None = None


class Profile(Preferences):
    key = "exercises"
    firm: Line = ""
    entity: Entity | None = None
    nis2_entity: bool = False
    supervisor: Line = ""
    home_state: MemberState | None = None
    member_states: Annotated[int, Field(ge=1, le=30)] | None = None
    clients: Count | None = None
    services: tuple[Service, ...] = ()

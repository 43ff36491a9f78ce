"""What DORA's thresholds need to know about the firm. None means: not stated."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from vieraugen.core.preferences import Preferences
from vieraugen.core.records import Line, Record

Count = Annotated[int, Field(ge=0, le=10**12)]
Euros = Annotated[Decimal, Field(ge=0, le=10**13)]
Scenario = Literal[
    "ransomware", "ddos", "data_theft", "supply_chain", "provider_failure", "insider", "fraud"
]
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
    counterparts: Count | None = None
    relevant_clients: bool = False


class EarlierIncident(Record):
    """An outage that was not major by itself. One that recurs may add up to a major one."""

    incident_day: date
    scenario: Scenario
    service_down: Line
    downtime_minutes: Annotated[int, Field(ge=1, le=10**6)]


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
    small_entity: bool = False
    earlier_incidents: tuple[EarlierIncident, ...] = ()

    def facing(self, scenario: Scenario) -> "Profile":
        """With only the earlier incidents that have this one's root cause."""
        alike = tuple(each for each in self.earlier_incidents if each.scenario == scenario)
        return self.model_copy(update={"earlier_incidents": alike})

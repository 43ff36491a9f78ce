"""Whether an incident is major: Articles 6, 8 and 9 of Delegated Regulation (EU) 2024/1772."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from vieraugen.texts import Text, say

LONGEST_DURATION = timedelta(hours=24)
LONGEST_DOWNTIME = timedelta(hours=2)
MOST_CLIENTS = 100_000
HIGHEST_COST = Decimal(100_000)
_MALICIOUS_ACCESS = "9(5)(b)"


@dataclass(frozen=True)
class Share:
    """So many of so many. For transactions, `total` is the daily average."""

    affected: Decimal | int = 0
    total: Decimal | int = 0

    def above(self, percent: int) -> bool:
        return self.affected * 100 > self.total * percent


@dataclass(frozen=True)
class ServiceImpact:
    name: str
    critical: bool
    downtime: timedelta = timedelta()
    clients: Share = Share()
    counterparts: Share = Share()
    transactions: Share = Share()
    transaction_value: Share = Share()
    relevant_clients: bool = False


@dataclass(frozen=True)
class Impact:
    """What an incident has done up to one moment.

    `intrusion` is a successful, malicious and unauthorised access; `data_at_risk` says that it may
    result in data losses. `data_harmed` is a loss with an adverse impact on the firm's objectives.
    """

    duration: timedelta = timedelta()
    services: tuple[ServiceImpact, ...] = ()
    critical_systems: bool = False
    intrusion: bool = False
    data_at_risk: bool = False
    data_harmed: bool = False
    reputation: bool = False
    member_states: int = 1
    cost: Decimal = Decimal()


@dataclass(frozen=True)
class Threshold:
    """One condition of Article 9 that is met. `point` is such as "9(1)(a)"."""

    point: str
    text: Text

    @property
    def criterion(self) -> str:
        """The paragraph: several conditions of one paragraph are one threshold."""
        return self.point[:4]

    @property
    def article(self) -> str:
        return f"2024/1772 Art. {self.point}"


@dataclass(frozen=True)
class Classification:
    critical_services: bool
    thresholds: tuple[Threshold, ...]
    recurring: bool = False

    @property
    def point(self) -> str | None:
        """The point of Article 8 under which the incident is major, if it is."""
        if not self.critical_services:
            return None
        intruded = any(threshold.point == _MALICIOUS_ACCESS for threshold in self.thresholds)
        if not intruded and len({threshold.criterion for threshold in self.thresholds}) < 2:
            return None
        return "8(2)" if self.recurring else "8(1)(a)" if intruded else "8(1)(b)"

    @property
    def major(self) -> bool:
        return self.point is not None


def classify(impact: Impact) -> Classification:
    # Art. 6 (c): an intrusion counts as affecting critical services, whatever system it hit.
    critical = (
        impact.critical_systems
        or impact.intrusion
        or any(service.critical for service in impact.services)
    )
    met = sorted(_thresholds(impact), key=lambda threshold: threshold.point)
    return Classification(critical, tuple(met))


def _met(point: str, **values: object) -> Threshold:
    return Threshold(point, say(f"dora.threshold.{point}", **values))


def _thresholds(impact: Impact) -> Iterator[Threshold]:
    for service in impact.services:
        conditions = {
            "9(1)(a)": service.clients.above(10),
            "9(1)(b)": service.clients.affected > MOST_CLIENTS,
            "9(1)(c)": service.counterparts.above(30),
            "9(1)(d)": service.transactions.above(10),
            "9(1)(e)": service.transaction_value.above(10),
            "9(1)(f)": service.relevant_clients,
            "9(3)(b)": service.critical and service.downtime > LONGEST_DOWNTIME,
        }
        yield from (_met(point, service=service.name) for point, met in conditions.items() if met)
    conditions = {
        "9(2)": impact.reputation,
        "9(3)(a)": impact.duration > LONGEST_DURATION,
        "9(4)": impact.member_states >= 2,
        "9(5)(a)": impact.data_harmed,
        # Point (b) speaks of access "not covered by point (a)". Read to the letter, an intrusion
        # would stop being major once it does harm; we take the reading that reports.
        _MALICIOUS_ACCESS: impact.intrusion and impact.data_at_risk,
        "9(6)": impact.cost > HIGHEST_COST,
    }
    yield from (_met(point) for point, met in conditions.items() if met)

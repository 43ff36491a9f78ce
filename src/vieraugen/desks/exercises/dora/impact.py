"""What the simulated incident has done by a given minute, in the terms of DORA's criteria."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from vieraugen.desks.exercises.dora.classification import Impact, ServiceImpact, Share
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Fact, Inject
from vieraugen.desks.exercises.profile import EarlierIncident, Profile, Service
from vieraugen.desks.exercises.world import World, replay
from vieraugen.texts import Text, join, say

_MINUTES_A_DAY = 24 * 60
DATA_HARMED: frozenset[Fact] = frozenset({"data_stolen", "data_altered", "encrypted"})
_DATA_IN_REACH = DATA_HARMED | {"credentials", "privileges", "data_staged"}
_INCIDENT = DATA_HARMED | {"access", "flooded", "provider_down", "money_lost"}
_HOLD_DATA = ("database", "storage", "backup", "mailserver")


class Course:
    """The course of an incident. Every measure only grows, so what is met once stays met."""

    def __init__(self, profile: Profile, estate: Estate, injects: Sequence[Inject]) -> None:
        self.profile, self.estate = profile, estate
        self.worlds = replay(estate, injects)
        self._stated = {service.name.casefold(): service for service in profile.services}
        self._outages = [self._services_down(world) for world in self.worlds]

    def impact(self, minute: int, earlier: Sequence[EarlierIncident] = ()) -> Impact:
        """With `earlier` incidents, theirs and this one's together."""
        past = self.worlds[: bisect_right(self.worlds, minute, key=lambda world: world.minute)]
        ends = [*(world.minute for world in past[1:]), minute]
        downtime: Counter[Service] = Counter()
        for world, end, services in zip(past, ends, self._outages, strict=False):
            downtime.update(dict.fromkeys(services, end - world.minute))
        for incident in earlier:
            downtime[self._service(incident.service_down, True)] += incident.downtime_minutes
        before = timedelta(minutes=sum(incident.downtime_minutes for incident in earlier))
        facts = past[-1].facts.keys()
        entered = {self.estate[asset] for world in past for asset in world.compromised}
        struck = entered | {self.estate[asset] for world in past for asset in world.statuses}
        holding_data = any(asset.personal_data or asset.kind in _HOLD_DATA for asset in entered)
        felt_by_clients = "data_stolen" in facts or any(s.clients != 0 for s in downtime)
        outage_cost = Decimal(sum((s.hourly_cost or 0) * m for s, m in downtime.items())) / 60
        return Impact(
            duration=_duration(past, minute) + before,
            services=tuple(_service_impact(s, m, self.profile) for s, m in downtime.items()),
            critical_systems=any(asset.criticality == "critical" for asset in struck),
            intrusion="access" in facts,
            data_at_risk=holding_data or bool(facts & _DATA_IN_REACH),
            data_harmed=bool(facts & DATA_HARMED),
            reputation="media" in facts or "complaints" in facts,
            member_states=(self.profile.member_states or 1) if felt_by_clients else 1,
            cost=past[-1].loss + outage_cost.quantize(Decimal("0.01")),
        )

    def assumptions(self) -> Iterator[Text]:
        """What the figures rest on that nobody stated."""
        services = sorted(set().union(*self._outages), key=lambda service: service.name)
        if self.profile.member_states is None:
            yield say("dora.assumed.member_states")
        if services:
            yield say("dora.assumed.outage")
        gaps = {
            "critical": [s.name for s in services if s.name.casefold() not in self._stated],
            "clients": [s.name for s in services if s.clients is None],
            "transactions": [s.name for s in services if s.daily_transactions is None],
            "cost": [s.name for s in services if s.hourly_cost is None],
        }
        for gap, names in gaps.items():
            if names:
                yield say(f"dora.assumed.{gap}", services=join(names))
        if "access" in self.worlds[-1].facts:
            yield say("dora.assumed.access")

    def _services_down(self, world: World) -> set[Service]:
        critical: dict[str, bool] = {}
        for asset in (self.estate[asset] for asset in world.lost):
            vital = asset.criticality == "critical"
            for name in asset.functions:
                critical[name] = vital or critical.get(name, False)
        if not critical:
            # A list without business functions: a critical system stands for its own service.
            failed = (self.estate[asset] for asset in world.lost & world.statuses.keys())
            critical = {asset.id: True for asset in failed if asset.criticality == "critical"}
        return {self._service(name, vital) for name, vital in critical.items()}

    def _service(self, name: str, critical: bool) -> Service:
        return self._stated.get(name.casefold()) or Service(name=name, critical=critical)


def _service_impact(service: Service, minutes: int, profile: Profile) -> ServiceImpact:
    clients = (profile.clients or 1) if service.clients is None else service.clients
    daily, counterparts = service.daily_transactions or 0, service.counterparts or 0
    return ServiceImpact(
        service.name,
        service.critical,
        downtime=timedelta(minutes=minutes),
        clients=Share(clients, clients),
        counterparts=Share(counterparts, counterparts),
        relevant_clients=service.relevant_clients,
        transactions=Share(Decimal(daily * minutes) / _MINUTES_A_DAY, daily),
    )


def _duration(past: Sequence[World], minute: int) -> timedelta:
    """Art. 3 (1): from when it occurred, noticed or not, until it is resolved."""
    began = next((w.minute for w in past if w.down or w.facts.keys() & _INCIDENT), minute)
    resolved = minute
    for world in reversed(past):
        if "restored" not in world.facts or world.lost:
            break
        resolved = world.minute
    return timedelta(minutes=max(resolved - began, 0))

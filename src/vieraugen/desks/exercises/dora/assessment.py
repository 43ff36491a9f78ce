"""When an exercise's incident becomes major, by which criteria, and which reports fall due."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta
from dateutil.tz import tzlocal

from vieraugen.desks.exercises.dora.classification import (
    Classification,
    Impact,
    Threshold,
    classify,
)
from vieraugen.desks.exercises.dora.deadlines import Deadline, Reporter
from vieraugen.desks.exercises.dora.impact import DATA_HARMED, Course
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Inject
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.profile import EarlierIncident, Profile
from vieraugen.texts import Text, say

# 2025/301 Art. 5 (5). An entity that is not stated gets the stricter rule.
_NO_WEEKEND_RELIEF = ("credit_institution", "central_counterparty", "trading_venue", None)
_BEFORE_THE_INCIDENT = (Phase.NORMAL_OPERATION, Phase.SUSPICIOUS_ACTIVITY)


@dataclass(frozen=True)
class Assessment:
    """Minutes count from T+00:00, and are None for what has not happened.

    `classification` is the one at `major_minute`, or at the end if it never becomes major.
    `thresholds` has all that are met by the end, each with its first minute.
    """

    starts_at: datetime
    reporter: Reporter
    aware_minute: int | None
    major_minute: int | None
    breach_minute: int | None
    classification: Classification
    thresholds: tuple[tuple[int, Threshold], ...]
    impact: Impact
    assumptions: tuple[Text, ...]

    @property
    def classifiable_minute(self) -> int | None:
        """The firm can classify only what it is aware of."""
        if self.aware_minute is None or self.major_minute is None:
            return None
        return max(self.aware_minute, self.major_minute)

    def clock(self, minute: int) -> datetime:
        return story_time(self.starts_at, minute)

    def minute(self, moment: datetime) -> int:
        return (moment - self.starts_at.astimezone(UTC)) // timedelta(minutes=1)

    def deadlines(self, done: Mapping[str, int] | None = None) -> list[Deadline]:
        """`done` has the minutes of "classified", "initial" and "intermediate", where known.

        Otherwise the firm classifies as soon as it can, and sends each report when it is due.
        """
        sent_at = {step: self.clock(minute) for step, minute in (done or {}).items()}
        due = []
        if self.aware_minute is not None and self.classifiable_minute is not None:
            aware = self.clock(self.aware_minute)
            classified = sent_at.get("classified", self.clock(self.classifiable_minute))
            initial = self.reporter.initial(aware, classified)
            intermediate = self.reporter.intermediate(sent_at.get("initial", initial.due))
            final = self.reporter.final(sent_at.get("intermediate", intermediate.due))
            due += [initial, intermediate, final]
        if self.breach_minute is not None:
            due.append(self.reporter.data_breach(self.clock(self.breach_minute)))
        return due


def story_time(starts_at: datetime, minute: int) -> datetime:
    return (starts_at.astimezone(UTC) + timedelta(minutes=minute)).astimezone()


def assess(
    profile: Profile,
    estate: Estate,
    injects: Sequence[Inject],
    starts_at: datetime,
    until: int | None = None,
) -> Assessment:
    """Looks as far as the minute `until`, or else the last inject."""
    story = [
        inject
        for inject in sorted(injects, key=lambda inject: inject.minute)
        if not inject.reserve and inject.status != "rejected"
        if until is None or inject.minute <= until
    ]
    course = Course(profile, estate, story)
    end = course.worlds[-1].minute if until is None else until

    earlier = _recurring(profile, starts_at.date())

    @cache
    def classified(minute: int, add_up: bool = True) -> Classification:
        impact = course.impact(minute)
        alone = classify(impact)
        if alone.major or not (add_up and earlier and impact.duration):
            return alone
        together = replace(classify(course.impact(minute, earlier)), recurring=True)
        return together if together.major else alone

    def first(holds: Callable[[Classification], bool], add_up: bool = True) -> int:
        return bisect_left(range(end), True, key=lambda minute: holds(classified(minute, add_up)))

    def first_met(threshold: Threshold) -> int:
        return first(lambda then: threshold in then.thresholds, classified(end).recurring)

    major = first(lambda then: then.major) if classified(end).major else None
    met = [(first_met(threshold), threshold) for threshold in classified(end).thresholds]
    aware = next((i.minute for i in story if _makes_aware(i)), None)
    breach = next((i.minute for i in story if _breaches_personal_data(i, estate)), None)
    strict = profile.entity in _NO_WEEKEND_RELIEF or profile.nis2_entity
    return Assessment(
        starts_at=starts_at,
        reporter=Reporter(profile.home_state or "DE", tzlocal(), strict),
        aware_minute=aware,
        major_minute=major,
        breach_minute=None if aware is None or breach is None else max(aware, breach),
        classification=classified(end if major is None else major),
        thresholds=tuple(
            sorted(met, key=lambda entry: (entry[0], entry[1].point, entry[1].text.en))
        ),
        impact=course.impact(end),
        assumptions=(*_assumed_of(profile), *course.assumptions()),
    )


def _recurring(profile: Profile, day: date) -> list[EarlierIncident]:
    """Art. 8 (2): those within six months, except at microenterprises and Art. 16 entities."""
    since = day - relativedelta(months=6)
    recent = [each for each in profile.earlier_incidents if since <= each.incident_day <= day]
    return [] if profile.small_entity else recent


def _makes_aware(inject: Inject) -> bool:
    return "detected" in inject.facts or inject.phase not in _BEFORE_THE_INCIDENT


def _breaches_personal_data(inject: Inject, estate: Estate) -> bool:
    personal = any(asset in estate and estate[asset].personal_data for asset in inject.assets)
    return "data_stolen" in inject.facts or (personal and not DATA_HARMED.isdisjoint(inject.facts))


def _assumed_of(profile: Profile) -> Iterator[Text]:
    if profile.entity is None:
        yield say("dora.assumed.entity")
    if profile.home_state is None:
        yield say("dora.assumed.home_state")

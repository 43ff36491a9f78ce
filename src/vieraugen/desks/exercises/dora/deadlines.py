"""When each report falls due: Article 5 of Delegated Regulation (EU) 2025/301."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Literal

from dateutil.relativedelta import relativedelta

from vieraugen.texts import Text, say

Report = Literal["initial", "intermediate", "final", "data_breach"]
_FROM_CLASSIFICATION = timedelta(hours=4)
_FROM_AWARENESS = timedelta(hours=24)
_THREE_DAYS = timedelta(hours=72)
_SATURDAY = 5


@dataclass(frozen=True)
class Deadline:
    report: Report
    due: datetime
    article: str

    @property
    def title(self) -> Text:
        return say(f"dora.report.{self.report}")


@dataclass(frozen=True)
class Reporter:
    """`no_weekend_relief` marks the entities of Art. 5 (5) and (6), such as credit institutions."""

    member_state: str
    zone: tzinfo
    no_weekend_relief: bool

    def initial(self, aware: datetime, classified: datetime) -> Deadline:
        due, latest = _after(classified, _FROM_CLASSIFICATION), _after(aware, _FROM_AWARENESS)
        if classified.astimezone(UTC) > latest:
            return self._deadline("initial", due, "5(2)")
        return self._deadline("initial", min(due, latest), "5(1)(a)")

    def intermediate(self, initial_sent: datetime) -> Deadline:
        return self._deadline("intermediate", _after(initial_sent, _THREE_DAYS), "5(1)(b)")

    def final(self, latest_intermediate_sent: datetime) -> Deadline:
        due = latest_intermediate_sent.astimezone(self.zone) + relativedelta(months=1)
        return self._deadline("final", due, "5(1)(c)")

    def data_breach(self, aware: datetime) -> Deadline:
        """The GDPR's own notification, which DORA's relief for weekends does not move."""
        due = _after(aware, _THREE_DAYS).astimezone(self.zone)
        return Deadline("data_breach", due, "2016/679 Art. 33(1)")

    def _deadline(self, report: Report, due: datetime, point: str) -> Deadline:
        due, article = due.astimezone(self.zone), f"2025/301 Art. {point}"
        day = due.date()
        if self._is_working_day(day):
            return Deadline(report, due, article)
        if self.no_weekend_relief and report != "final":
            return Deadline(report, due, f"{article}, 5(5)")
        while not self._is_working_day(day):
            day += timedelta(days=1)
        return Deadline(report, datetime.combine(day, time(12), self.zone), f"{article}, 5(4)")

    def _is_working_day(self, day: date) -> bool:
        return day.weekday() < _SATURDAY and day not in _holidays(self.member_state, day.year)


def _after(moment: datetime, period: timedelta) -> datetime:
    """Hours that really pass, also in the night when clocks change."""
    return moment.astimezone(UTC) + period


@cache
def _holidays(member_state: str, year: int) -> frozenset[date]:
    """Nationwide ones only: leaving out a regional holiday can only make a deadline earlier."""
    import holidays

    return frozenset(holidays.country_holidays(member_state, years=year))

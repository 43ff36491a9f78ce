"""The exercise clock, and which injects have gone out. Both follow from the facilitator's steps.

Nothing has to run in the background, so a restart in the middle of play loses nothing.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

StepKind = Literal["resume", "pause", "jump", "skip", "send", "end"]


@dataclass(frozen=True)
class Step:
    """What the facilitator did. A jump has `minutes`; `skip` and `send` name an inject."""

    kind: StepKind
    at: datetime
    minutes: int = 0
    inject_id: str = ""


@dataclass(frozen=True)
class Sent:
    """When an inject went out: on the wall clock, and in the exercise's time."""

    at: datetime
    elapsed: timedelta


@dataclass
class Clock:
    """`waiting` has the time of each inject that is still to go out by itself."""

    waiting: dict[str, timedelta]
    elapsed: timedelta = timedelta()
    started_at: datetime | None = None
    ended_at: datetime | None = None
    running_since: datetime | None = None
    sent: dict[str, Sent] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)

    @classmethod
    def at(cls, now: datetime, schedule: Mapping[str, timedelta], steps: Iterable[Step]) -> "Clock":
        clock = cls(dict(sorted(schedule.items(), key=lambda entry: entry[1])))
        for step in steps:
            clock._run_until(step.at)
            clock._take(step)
        clock._run_until(now)
        return clock

    @property
    def state(self) -> Literal["ready", "running", "paused", "ended"]:
        if self.ended_at:
            return "ended"
        if self.running_since:
            return "running"
        return "paused" if self.started_at else "ready"

    def _run_until(self, moment: datetime) -> None:
        if self.running_since is None:
            return
        since, before = self.running_since, self.elapsed
        self.running_since = max(moment, since)
        self.elapsed += self.running_since - since
        for inject_id, offset in self._take_due():
            self.sent[inject_id] = Sent(since + (offset - before), offset)

    def _take_due(self) -> list[tuple[str, timedelta]]:
        due = [(id, offset) for id, offset in self.waiting.items() if offset <= self.elapsed]
        for inject_id, _ in due:
            del self.waiting[inject_id]
        return due

    def _take(self, step: Step) -> None:
        match step.kind:
            case "resume":
                self.started_at = self.started_at or step.at
                self.running_since = step.at
            case "pause":
                self.running_since = None
            case "end":
                self.running_since, self.ended_at = None, step.at
            case "jump":
                self.elapsed += timedelta(minutes=step.minutes)
                for inject_id, offset in self._take_due():
                    self.sent[inject_id] = Sent(step.at, offset)
            case "skip":
                self.waiting.pop(step.inject_id, None)
                self.skipped.add(step.inject_id)
            case "send":
                self.waiting.pop(step.inject_id, None)
                self.skipped.discard(step.inject_id)
                self.sent[step.inject_id] = Sent(step.at, self.elapsed)

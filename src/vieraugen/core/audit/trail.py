"""A proposal's way from the request to the effect, told from the audit log alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from vieraugen.core.actors import users
from vieraugen.core.audit.log import entries
from vieraugen.core.audit.reading import NAMED, Entry, Filter, history, read
from vieraugen.core.cards import Origin, Result
from vieraugen.core.findings import Checked
from vieraugen.store.database import Db
from vieraugen.texts import Text, say, verbatim


class _Content(BaseModel, defer_build=True):
    """What any entry about a proposal may hold."""

    model: str | None = None
    action: str = ""
    revision: int | None = None
    summary: Text | None = None
    origin: Origin = Origin()
    checks: tuple[Checked, ...] = ()
    reason: str = ""
    to: int | None = None
    result: Result | None = None


@dataclass(frozen=True)
class Step:
    """`read` is what the drafter had before it: the request, the tools it used, its sources."""

    entry: Entry
    model: str | None
    action: str
    revision: int | None
    summary: Text | None
    read: tuple[Text, ...]
    checks: tuple[Checked, ...]
    note: Text | None


def of_proposal(db: Db, subject: str, *, with_requests: bool) -> list[Step]:
    """A chat request may speak of other desks' matters, so not everyone who sees a card gets it."""
    return [_step(db, entry, with_requests) for entry in history(db, subject)]


def of_all(db: Db, period: Filter) -> Iterator[list[Step]]:
    """The whole trail of each proposal that has an entry in the period, oldest first."""
    subject = entries.c.subject
    touched = sa.select(subject).where(subject.startswith("proposal "), *period.conditions())
    query = NAMED.where(subject.in_(touched.correlate(None)))
    in_order = read(db, query.order_by(sa.func.length(subject), subject, entries.c.seq))
    for _, about_one in groupby(in_order, lambda entry: entry.subject):
        yield [_step(db, entry, with_requests=True) for entry in about_one]


def _step(db: Db, entry: Entry, with_requests: bool) -> Step:
    content = _Content.model_validate(entry.content or {})
    origin = content.origin
    return Step(
        entry,
        content.model,
        content.action,
        content.revision,
        content.summary,
        (
            *_of_run(db, origin.run if with_requests else None),
            *(source.text for source in origin.sources),
        ),
        content.checks + origin.checks,
        _note(db, entry, content),
    )


def _of_run(db: Db, run: int | None) -> Iterable[Text]:
    for entry in history(db, f"run {run}") if run else ():
        content: dict[str, Any] = entry.content or {}
        if "request" in content:
            yield say("trail.request", request=content["request"])
            yield from (say("trail.tool", name=tool["name"]) for tool in content["tools"])


def _note(db: Db, entry: Entry, content: _Content) -> Text | None:
    if entry.content is None:
        return say("trail.erased")
    if content.result:
        return content.result.text
    if content.to:
        return verbatim(db.scalar(sa.select(users.c.name).where(users.c.id == content.to)))
    if "entries" in entry.content:
        return say("trail.entries_erased", count=len(entry.content["entries"]))
    return verbatim(content.reason) if content.reason else None

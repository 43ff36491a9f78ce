"""Which mails a request means. The model names the filters, and code checks them against it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

import sqlalchemy as sa

from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.turn import Turn
from vieraugen.desks.claims import records
from vieraugen.desks.claims.triage import results
from vieraugen.errors import NotFound
from vieraugen.models import Prompt
from vieraugen.models.schemas import Schema, one_of, record, words
from vieraugen.services.figures import find_figures
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.mailbox import Mail, mails
from vieraugen.services.periods import find_periods
from vieraugen.services.query.mentions import names_an_extreme
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

_MOST = 50
_SINCE = re.compile(r"\b(seit|since|ab)( dem| der| the)? $", re.IGNORECASE)
_UNTIL = re.compile(r"\b(bis|until)( zum| the)? $", re.IGNORECASE)
_FORMS_OF_ADDRESS = {"frau", "herr", "herrn", "mr", "mrs", "ms", "dr"}


@dataclass(frozen=True)
class Selection:
    which: str = "newest"
    count: int | None = None
    person: str = ""
    about: str = ""
    since: date | None = None
    until: date | None = None
    mail_id: int | None = None

    def conditions(self, db: Db) -> Iterator[sa.ColumnElement[bool]]:
        if self.mail_id:
            yield mails.c.id == self.mail_id
        for word in self.person.lower().split():
            if word.rstrip(".") not in _FORMS_OF_ADDRESS:
                columns = mails.c["sender", "sender_name"]
                yield sa.or_(*(column.icontains(word, autoescape=True) for column in columns))
        if self.about:
            named = records.where(db, records.claims.c.claim_number == self.about)
            filed = (results.about_claim(claim.id) for claim in named)
            yield sa.or_(mailbox.containing(self.about.split()), *filed)
        if self.since:
            yield mails.c.received_at >= _midnight(self.since)
        if self.until:
            yield mails.c.received_at < _midnight(self.until + timedelta(1))

    def find(self, db: Db, most: int) -> tuple[list[Mail], int]:
        """The mails, newest first, and how many fit the filters in all."""
        wanted = list(self.conditions(db))
        total = mailbox.count(db, *wanted)
        if total == 0:
            key = "triage.none_fits" if wanted else "triage.mailbox_empty"
            raise NotFound(key, filters=self.filters)
        limit = self.count or (most if self.which == "all" else 1)
        offset = max(total - limit, 0) if self.which == "oldest" else 0
        return mailbox.newest(db, *wanted, limit=limit, offset=offset), total

    @property
    def filters(self) -> Text:
        given = {name: getattr(self, name) for name in ("person", "about", "since", "until")}
        parts = [say(f"triage.filter.{name}", value=v) for name, v in given.items() if v]
        return join(parts) if parts else say("triage.filter.none")


def prompt_from(section: str) -> Prompt:
    wording = prompts_beside(__file__)[section]
    examples = exchanges(wording["examples"])
    return Prompt(wording["system"].strip(), "", examples)


async def selection_for(turn: Turn) -> Selection:
    since, until, rest = _days_in(turn.request, turn.ctx.today())
    figures = find_figures(rest, turn.ctx.language)
    counts = sorted({int(f.value) for f in figures if 1 <= f.value <= _MOST})
    optional: dict[str, Schema] = {
        "count": {"type": "integer", "enum": counts},
        "person": words(60),
        "about": words(60),
    }
    last = last_shown(turn)
    # Given a day in the past, a small model says "oldest". All of that day's mail is never wrong.
    others = [] if since or until else ["oldest", *(["same"] if last else [])]
    newest = ["newest"] if names_an_extreme(rest) or not (since or until) else []
    which = one_of([*newest, "all", *others])
    schema = record({"which": which}, optional)
    reply = await turn.fill(replace(prompt_from("select"), text=turn.request, schema=schema))
    person, about = (stated(reply.get(key, ""), rest) for key in ("person", "about"))
    if reply["which"] == "same" and not person:
        return Selection(mail_id=last)
    return Selection(reply["which"], reply.get("count"), person, about, since, until)


def _days_in(request: str, today: date) -> tuple[date | None, date | None, str]:
    """The first and last day that the request names, and the request without them."""
    periods = find_periods(request, today)
    if not periods:
        return None, None, request
    start, end = min(p.start for p in periods), max(p.end for p in periods)
    first, last = min(p.first for p in periods), max(p.last for p in periods)
    before, rest = request[:start], request[:start] + request[end:]
    if _SINCE.search(before):
        return first, None, rest
    return None if _UNTIL.search(before) else first, last, rest


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time()).astimezone()


def stated(value: str, request: str) -> str:
    """Only the words that the person has used."""
    kept = (word for word in re.split(r"[\s,]+", value) if word.casefold() in request.casefold())
    return " ".join(kept).strip()


def last_shown(turn: Turn) -> int | None:
    uses = [*(use for run in turn.history for use in run.report.tools), *turn.earlier]
    return next((u.notes["mail"] for u in reversed(uses) if u.notes and "mail" in u.notes), None)

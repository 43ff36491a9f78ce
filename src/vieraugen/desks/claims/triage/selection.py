"""Which mails a request means. The model names the filters, and code checks them against it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import filterfalse

import sqlalchemy as sa

from vieraugen.core.prompts import clipped, exchanges, prompts_beside, quotes
from vieraugen.core.turn import Turn, readable
from vieraugen.desks.claims import records
from vieraugen.desks.claims.triage import results
from vieraugen.errors import NotFound
from vieraugen.models import Prompt
from vieraugen.models.schemas import Schema, one_of, record
from vieraugen.services.figures import find_figures, without_identifiers
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.addresses import addresses_in
from vieraugen.services.mail.mailbox import Mail, mails
from vieraugen.services.periods import find_periods
from vieraugen.services.query.mentions import names_an_extreme
from vieraugen.services.query.search_words import is_idle
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

_MOST = 50
_RECENT_MAILS = 50
_FILTERS = ("person", "about", "since", "until", "like")
_SINCE = re.compile(r"\b(seit|since|ab)( dem| der| the)? $", re.IGNORECASE)
_UNTIL = re.compile(r"\b(bis|until)( zum| the)? $", re.IGNORECASE)
_TITLED = re.compile(r"\b(?:frau|herrn?|mrs?|ms|dr)\b\.? ?", re.IGNORECASE)
_ONE_MAIL = re.compile(r"(?i)\b(?:die|der|the|this) (?:\w+ )?(?:e?-?mail|nachricht|message)\b")
_WHOSE_MAIL = re.compile(r"(?i)\bthe (\w{4,})['’]s (?:e?-?mail|message)")
_POINTER = re.compile(r"(?i)\b(?:it|its|this|daraus|dazu|darin|dafür|diese|sie)\b")
# What any request for mail may say selects none.
_NO_TOPIC = re.compile(
    r"(?i)mails?\b|nachricht|message|inbox|post(?:eingang|fach)?\b|anhang|attachment|"
    r"^(?:\w{1,3} )?(?:schaden(?:fall)?|fall|claim|neue[mnrs]?|new)$|"
    r"\b(?:ih[rmn](?:en?)?|sie|uns|mir|darauf|dass|her|him|them|it's|us|me|my|this|that|any|alle?|"
    r"(?:letzt|neuest|ältest|aktuell|erst)\w*|last|latest|newest|oldest|first|recent)\b"
)
_INTRODUCES = (
    r"\b(?:vo[nm]|zu[mr]?|über|wegen|mit|an|hat|de[mnrs]|die|das|frau|herrn?|thema|betreff|antworte|"
    r"from|about|on|to|regarding|with|for|by|the|did|has|does|mrs?|ms|mentioning|answer)\W+"
)
_OFFERED = 8
_SHORT = 5


@dataclass(frozen=True)
class Selection:
    which: str = "newest"
    count: int | None = None
    person: str = ""
    about: str = ""
    since: date | None = None
    until: date | None = None
    mail_id: int | None = None
    like: str = ""

    def conditions(self, db: Db) -> Iterator[sa.ColumnElement[bool]]:
        if self.mail_id:
            yield mails.c.id == self.mail_id
        for word in _TITLED.sub("", self.person).lower().split():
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

    def count_in(self, db: Db) -> int:
        return mailbox.count(db, *self.conditions(db))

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
        given = {name: getattr(self, name) for name in _FILTERS}
        parts = [say(f"triage.filter.{name}", value=v) for name, v in given.items() if v]
        return join(parts) if parts else say("triage.filter.none")


def prompt_from(section: str) -> Prompt:
    wording = prompts_beside(__file__)[section]
    examples = exchanges(wording["examples"])
    return Prompt(wording["system"].strip(), "", examples)


async def selection_for(turn: Turn) -> Selection:
    since, until, rest = _days_in(turn.request, turn.ctx.today())
    figures = find_figures(without_identifiers(rest), turn.ctx.language)
    counts = sorted({int(f.value) for f in figures if 1 <= f.value <= _MOST})
    optional: dict[str, Schema] = {
        "count": {"type": "integer", "enum": counts},
        **sender_and_topic(rest),
    }
    last = last_shown(turn)
    # Given a day in the past, a small model says "oldest". All of that day's mail is never wrong.
    others = [] if since or until else ["oldest", *(["same"] if last else [])]
    newest = ["newest"] if names_an_extreme(rest) or not (since or until) else []
    which = one_of([*newest, "all", *others])
    schema = record({"which": which}, optional)
    prompt = replace(prompt_from("select"), text=turn.request, schema=schema)
    reply = readable((await turn.refined(prompt)).best)
    person, about = (stated(reply, key) for key in ("person", "about"))
    # With no name to quote, or none that it can see, the model quotes one word twice.
    if person == about and (sender := await turn.read(lambda db: sender_named(db, rest))):
        person, about = sender, ""
    person = next(iter(addresses_in(rest)), person)
    about = "" if about in person else about
    about = about or ("" if person else await turn.read(lambda db: subject_named(db, rest)))
    points_back = last and _POINTER.search(rest) and not (about or names_an_extreme(rest))
    if (reply["which"] == "same" or points_back) and not person:
        return Selection(mail_id=last)
    count = reply.get("count") or next((n for n in counts if str(n) not in about), None)
    singled_out = person or about or names_an_extreme(rest) or _ONE_MAIL.search(rest)
    meant = "all" if reply["which"] == "newest" and not singled_out else reply["which"]
    return await closest(turn, Selection(meant, count, person, about, since, until))


def sender_and_topic(request: str) -> dict[str, Schema]:
    """A name has a capital, a digit or a possessive, or follows a word that introduces one."""

    def stands_like_a_name(quote: str) -> bool:
        named = re.escape(quote)
        marked = rf"(?i:{_INTRODUCES}){named}|{named}['’]s|(?<=\s)(?=[A-ZÄÖÜ\d]){named}"
        return not all(map(is_idle, quote.split())) and bool(re.search(marked, request))

    offered = filter(stands_like_a_name, quotes(request, 3, without=_NO_TOPIC)["enum"])
    return dict.fromkeys(("person", "about"), one_of(offered))


def sender_named(db: Db, text: str) -> str:
    """A word of a recent sender's name, however the text writes it."""
    said = {word for word in re.findall(r"\w{4,}", text.casefold()) if not _NO_TOPIC.search(word)}
    said |= {word.removesuffix("s") for word in said}
    names = (mail.sender_name.casefold() for mail in mailbox.newest(db, limit=_RECENT_MAILS))
    known = (word for name in names for word in re.findall(r"\w+", name) if word in said)
    described = _WHOSE_MAIL.search(text)
    return next(known, described[1] if described else "")


def subject_named(db: Db, text: str) -> str:
    """A capitalised word that only one recent subject has."""
    subjects = [mail.subject.split() for mail in mailbox.newest(db, limit=_RECENT_MAILS)]
    said = filterfalse(_NO_TOPIC.search, re.findall(r"(?<= )[A-ZÄÖÜ]\w{5,}", text))
    return next((word for word in said if sum(word in words for words in subjects) == 1), "")


async def closest(turn: Turn, wanted: Selection) -> Selection:
    """Where no mail has the words, the model is shown the latest senders and subjects."""
    sought = f"{wanted.person} {wanted.about}".strip()
    if not sought:
        return wanted
    # A topic may have been taken for a sender, and a day may be the subject's and not the mail's.
    # But a mail that only speaks of Mr Vogt is not his, and a reply must not go to it.
    titled = _TITLED.search(turn.request)
    readings = [wanted, *([] if titled else [replace(wanted, person="", about=sought)])]
    readings += [replace(wanted, about="")] if wanted.person and wanted.which != "all" else []
    readings += [replace(wanted, since=None, until=None)] if wanted.about else []
    readings += (
        [replace(wanted, person="")] if not titled and re.search(r"\d", wanted.about) else []
    )
    telling = (word for word in wanted.about.split() if len(word) > _SHORT and not is_idle(word))
    readings += [replace(wanted, about=word) for word in telling]
    for reading in readings:
        if await turn.read(reading.count_in):
            return reading
    recent = await turn.read(lambda db: mailbox.newest(db, limit=_OFFERED))
    if not recent or wanted.since or wanted.until or titled or re.search(r"\d{3}", sought):
        return wanted
    heads = {clipped(f"{m.sender_name or m.sender}: {m.subject}", 80): m for m in recent}
    text = "\n".join([*heads, f"Wanted: {sought}"])
    schema = record({"mail": one_of([*heads, "none"])})
    chosen = heads.get(
        (await turn.fill(replace(prompt_from("pick"), text=text, schema=schema)))["mail"]
    )
    return Selection(mail_id=chosen.id, like=sought) if chosen else wanted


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


def stated(reply: Mapping[str, str], key: str) -> str:
    """The quoted words, as a search needs them: without commas or a possessive."""
    return " ".join(re.sub(r"['’]s\b|,", " ", reply.get(key, "")).split())


def last_shown(turn: Turn) -> int | None:
    uses = [*(use for run in turn.history for use in run.report.tools), *turn.earlier]
    return next((u.notes["mail"] for u in reversed(uses) if u.notes and "mail" in u.notes), None)

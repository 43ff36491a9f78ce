"""Fetches the mailboxes that the settings name. Each goes on from where it last stopped."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from vieraugen.core.context import Context
from vieraugen.errors import BadInput
from vieraugen.services.mail import arrivals
from vieraugen.services.mail.mailbox import MAILBOX_AREA
from vieraugen.services.mail.servers.fetched import Fetched
from vieraugen.services.mail.settings import MailError, MailSettings
from vieraugen.store.columns import Moment, metadata
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

cursors = sa.Table(
    "mail_cursors",
    metadata,
    sa.Column("source", sa.String, primary_key=True),
    sa.Column("cursor", sa.Text, nullable=False, default=""),
    sa.Column("tried_at", Moment),
    sa.Column("fetched_at", Moment),
    sa.Column("error", sa.JSON(none_as_null=True)),
)


@dataclass(frozen=True)
class State:
    """`new` counts the mails of the fetch that returned this."""

    mailbox: str
    tried_at: datetime | None = None
    fetched_at: datetime | None = None
    error: Text | None = None
    new: int = 0

    @property
    def text(self) -> Text:
        if self.error:
            return say("mail.fetch_failed", mailbox=self.mailbox, cause=self.error)
        key = "mail.fetched_at" if self.fetched_at else "mail.never_fetched"
        return say(key, mailbox=self.mailbox, when=self.fetched_at)


@dataclass(frozen=True)
class _Source:
    key: str
    mailbox: str
    new_mail: Callable[[str], Iterator[Fetched]]


def fetch(ctx: Context) -> list[State]:
    """A mailbox that fails keeps what it has delivered so far, and does not stop the others."""
    ctx.require_person()
    ctx.require(MAILBOX_AREA, "propose")
    with ctx.store.read() as db:
        settings = MailSettings.load(db)
    if not settings.receives:
        raise BadInput("mail.no_mailbox")
    with ctx.leases.hold("mail fetch"):
        fetched = [_fetch(ctx, source) for source in _sources(settings)]
    arrivals.announce(ctx)
    return fetched


def fetch_when_due(ctx: Context) -> None:
    with ctx.store.read() as db:
        minutes = MailSettings.load(db).fetch_minutes
        tries = [state.tried_at for state in states(db)]
    due = ctx.now() - timedelta(minutes=minutes)
    if minutes and any(tried is None or tried <= due for tried in tries):
        fetch(ctx)


def states(db: Db) -> list[State]:
    return [_state(db, source) for source in _sources(MailSettings.load(db))]


def _fetch(ctx: Context, source: _Source) -> State:
    from vieraugen.services.mail import intake

    with ctx.store.read() as db:
        cursor = db.scalar(sa.select(cursors.c.cursor).where(cursors.c.source == source.key))
    new = 0
    outcome: dict[str, object]
    try:
        for fetched in source.new_mail(cursor or ""):
            if fetched.content is not None:
                new += intake.take_fetched(
                    ctx, source.mailbox, fetched.content, fetched.received_at
                )
            _note(ctx, source, cursor=fetched.cursor)
        outcome = {"error": None, "fetched_at": ctx.now()}
    except MailError as error:
        outcome = {"error": to_jsonable_python(error.text)}
    _note(ctx, source, tried_at=ctx.now(), **outcome)
    with ctx.store.read() as db:
        return _state(db, source, new)


def _note(ctx: Context, source: _Source, **values: object) -> None:
    with ctx.store.write() as db:
        if not db.execute(cursors.update().where(cursors.c.source == source.key), values).rowcount:
            db.execute(cursors.insert().values(source=source.key, **values))


def _state(db: Db, source: _Source, new: int = 0) -> State:
    row = db.execute(cursors.select().where(cursors.c.source == source.key)).first()
    if row is None:
        return State(source.mailbox)
    error = Text(**row.error) if row.error else None
    return State(source.mailbox, row.tried_at, row.fetched_at, error, new)


def _sources(settings: MailSettings) -> list[_Source]:
    account = f"imap {settings.username} {settings.imap_host}"
    folders = [
        _Source(f"{account} {folder}", folder, partial(_from_imap, settings, folder))
        for folder in (settings.folders if settings.imap_host else [])
    ]
    return folders + [
        _Source(f"{settings.graph_url} {address}", address, partial(_from_graph, settings, address))
        for address in settings.mailboxes
    ]


def _from_imap(settings: MailSettings, folder: str, cursor: str) -> Iterator[Fetched]:
    from vieraugen.services.mail.servers import imap

    return imap.new_mail(settings, folder, cursor)


def _from_graph(settings: MailSettings, address: str, cursor: str) -> Iterator[Fetched]:
    from vieraugen.services.mail.servers import graph

    return graph.new_mail(settings, address, cursor)

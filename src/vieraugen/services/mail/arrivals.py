"""Tells the desks of each mail that has come in."""

import logging
from collections.abc import Callable

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.core.desk import Desk
from vieraugen.errors import VieraugenError
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.mailbox import Mail, mails
from vieraugen.store.database import StoreError

log = logging.getLogger(__name__)
_JOB = "mail.arrived "


def listen(desk: Desk, handler: Callable[[Context, Mail], None]) -> None:
    """Has `handler` called for each new mail, outside any transaction.

    After a crash it may be called again for the same mail, and must not double its work.
    """

    def handle(ctx: Context, mail_id: str) -> None:
        with ctx.store.read() as db:
            mail = mailbox.load(db, int(mail_id))
        handler(ctx, mail)

    desk.jobs[_JOB + desk.name] = handle


def announce(ctx: Context) -> None:
    """Works off every mail that the desks have not heard of, also those of an interrupted run."""
    listeners = {name: job for name, job in ctx.registry.jobs.items() if name.startswith(_JOB)}
    with ctx.leases.hold("mail arrivals"):
        with ctx.store.read() as db:
            query = sa.select(mails.c.id).where(~mails.c.announced).order_by(mails.c.id)
            waiting = db.scalars(query).all()
        for mail_id in waiting:
            for name, listener in listeners.items():
                try:
                    # Every desk hears of it, whichever the person who fetched it works at.
                    listener(ctx.unrestricted(), str(mail_id))
                except StoreError:
                    raise
                except VieraugenError as error:
                    log.warning("%s, mail %s: %s", name, mail_id, error)
                except Exception:
                    log.exception("%s failed on mail %s", name, mail_id)
            with ctx.store.write() as db:
                db.execute(mails.update().where(mails.c.id == mail_id).values(announced=True))

"""Tries the mail settings: logs in to each server, and sends and changes nothing."""

from vieraugen.core.context import Context
from vieraugen.services.mail.settings import MailError, MailSettings
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say


def is_set_up(_ctx: Context, db: Db) -> bool:
    settings = MailSettings.load(db)
    return bool(settings.route or settings.receives)


def try_servers(ctx: Context) -> Text:
    from vieraugen.services.mail.servers import graph, imap, smtp

    with ctx.store.read() as db:
        settings = MailSettings.load(db)
    worked = []
    if settings.smtp_host:
        smtp.try_login(settings)
        worked.append(say("mail.trial.sends", host=settings.smtp_host))
    if settings.imap_host:
        imap.try_folders(settings)
        worked.append(say("mail.trial.reads", mailbox=join(settings.folders)))
    if settings.mailboxes:
        graph.try_mailboxes(settings)
        worked.append(say("mail.trial.reads", mailbox=join(settings.mailboxes)))
    if not worked:
        raise MailError("mail.trial.nothing")
    return join(worked, " ")

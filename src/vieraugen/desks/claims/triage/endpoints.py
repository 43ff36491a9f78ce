"""`/mail`. To write one, propose `mail.send`."""

from dataclasses import dataclass

from vieraugen.core.context import Context
from vieraugen.core.records import Line
from vieraugen.desks.claims.triage import lines, results, sorting
from vieraugen.desks.claims.triage.lines import MailLine, WholeMail
from vieraugen.errors import BadInput
from vieraugen.services.mail import mailbox
from vieraugen.surfaces.api.arguments import ById, Uploaded
from vieraugen.surfaces.api.endpoints import Endpoints
from vieraugen.surfaces.api.paging import Order, Page, Paging

endpoints = Endpoints()
_NEWEST = Order(mailbox.mails.c.received_at, mailbox.mails.c.id)


class MailFilter(Paging):
    search: Line = ""
    """Words in sender, subject, text or attachment."""


@endpoints.get("/mail")
def mail_list(ctx: Context, given: MailFilter) -> Page[MailLine]:
    """List or search the mail that came in, newest first."""
    wanted = mailbox.containing(given.search.split())
    with ctx.store.read() as db:
        found = _NEWEST.page(db, given, lambda these: mailbox.newest(db, these), wanted)
        triaged = results.of_mails(db, [mail.id for mail in found.items])
    return found.each(lambda mail: lines.line_of(mail, triaged.get(mail.id), ctx.language))


@endpoints.get("/mail/{id}")
def mail_show(ctx: Context, given: ById) -> WholeMail:
    """Show one mail, with the text of its attachments and what triage found."""
    with ctx.store.read() as db:
        mail = mailbox.load(db, given.id)
        return lines.whole(mail, results.of_mails(db, [mail.id]).get(mail.id), ctx.language)


@dataclass(frozen=True)
class ImportedMail(WholeMail):
    new: bool


@endpoints.post("/mail/import", "propose")
def mail_import(ctx: Context, given: Uploaded) -> ImportedMail:
    """Import an .eml or .msg file. A mail that is known is not added again."""
    from vieraugen.services.mail import intake

    [imported] = intake.import_files(ctx, [(given.file.name, given.file.content)])
    if imported.error:
        raise BadInput(imported.error)
    assert imported.mail_id
    return ImportedMail(**vars(mail_show(ctx, ById(id=imported.mail_id))), new=imported.new)


@endpoints.post("/mail/{id}/triage", "propose")
def mail_triage(ctx: Context, given: ById) -> WholeMail:
    """Sort a mail, find its claim, and propose a new claim, an update or a reply."""
    sorting.triage(ctx, given.id)
    return mail_show(ctx, given)

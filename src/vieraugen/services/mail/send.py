"""The action `mail.send`."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from vieraugen.core.actions import Action, Delivery, Stakes
from vieraugen.core.blocks import Block, Facts, Paragraph, Table
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, ran
from vieraugen.core.roles import SHARED
from vieraugen.services import documents
from vieraugen.services.mail import checks, drafts, outbox
from vieraugen.services.mail.drafts import Letter, MailDraft
from vieraugen.services.mail.mailbox import MAILBOX_AREA
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say, verbatim


class SendMail(Action[MailDraft, Letter]):
    name = "mail.send"
    draft = MailDraft
    payload = Letter

    def complete(self, ctx: Context, db: Db, draft: MailDraft) -> Letter:
        return drafts.complete(ctx, db, draft)

    def check(self, ctx: Context, db: Db, payload: Letter) -> Iterator[Checked]:
        yield ran("mail-complete", checks.is_complete(payload))
        yield ran("mail-recipients", checks.recipients_are_known(ctx, db, payload))
        yield ran("mail-accounts", checks.accounts_are_ours(ctx, db, payload))
        if doubts := list(checks.was_not_sent_since_backup(db, payload)):
            yield ran("mail-restored", doubts)

    def summary(self, payload: Letter) -> Text:
        subject = payload.subject or say("mail.no_subject")
        return say("mail.summary", to=join(payload.to or "?"), subject=subject)

    def preview(self, payload: Letter) -> Sequence[Block]:
        head = Facts.of(
            (say("mail.from"), f"{payload.sender_name} {payload.sender}".strip()),
            (say("mail.to"), ", ".join(payload.to)),
            (say("mail.cc"), ", ".join(payload.cc)),
            (say("mail.subject"), payload.subject),
            (say("mail.route"), payload.route),
        )
        blocks: list[Block] = [head, Paragraph(verbatim(payload.body))]
        if files := payload.attachments:
            blocks.append(
                Table.of(
                    [say("mail.attachment"), verbatim("kB")],
                    [(file.name, Decimal(-(-file.size // 1000))) for file in files],
                    numeric=[1],
                    links=[f"/files/{file.id}" for file in files],
                )
            )
        if answered := payload.answers:
            text = say("mail.in_reply_to", id=answered.id, subject=answered.subject)
            blocks.append(Paragraph(text, "quiet", f"/mail/{answered.id}"))
        return blocks

    def area(self, ctx: Context, payload: Letter) -> str:
        if payload.answers:
            return MAILBOX_AREA
        desks = sorted(SHARED["mail"], key=lambda desk: desk != ctx.area)
        return next((desk for desk in desks if ctx.may(desk, "propose")), desks[0])

    def stakes(self, ctx: Context, db: Db, payload: Letter) -> Iterator[Stakes]:
        foreign = checks.foreign_ibans(ctx, db, f"{payload.subject}\n{payload.body}")
        yield Stakes(changed_iban=bool(foreign))

    def share_files(self, ctx: Context, db: Db, payload: Letter) -> None:
        documents.share(ctx, db, (file.id for file in payload.attachments))

    def book(self, ctx: Context, db: Db, payload: Letter, proposal_id: int) -> int:
        return outbox.queue(ctx, db, payload, proposal_id)

    def deliver(self, ctx: Context, payload: Letter, record_id: int) -> Delivery:
        return outbox.deliver(ctx, payload, record_id)

    def reopen(self, ctx: Context, db: Db, record_id: int, happened: bool) -> None:
        outbox.set_status(db, record_id, "sent" if happened else "queued")

    def doubt(self, ctx: Context, db: Db, record_id: int) -> bool:
        return outbox.doubt(db, record_id)

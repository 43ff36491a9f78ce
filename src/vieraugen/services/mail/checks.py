"""What is checked before a mail may leave the house."""

from collections.abc import Callable, Iterator

from vieraugen.core.cards import revisions
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.services import contacts
from vieraugen.services.backup.history import last_restore, was_waiting
from vieraugen.services.mail import mailbox
from vieraugen.services.mail.addresses import deliverable, ibans_in
from vieraugen.services.mail.drafts import Letter, company_details
from vieraugen.store.database import Db
from vieraugen.texts import join

# Base64 adds a third, and 35 MB is what Microsoft 365 accepts by default.
LARGEST_MEGABYTES = 25
# A desk whose own records hold addresses adds its way to look one up.
ADDRESS_BOOKS: set[Callable[[Db, str], object]] = {contacts.by_email}


def is_complete(letter: Letter) -> Iterator[Finding]:
    if not letter.to:
        yield Finding.error("mail-no-recipient", "to")
    for field, address in _addressed(letter):
        if not deliverable(address):
            yield Finding.error("mail-address", field, address=address)
    if not letter.subject:
        yield Finding.warning("mail-no-subject", "subject")
    if not letter.body:
        yield Finding.warning("mail-no-text", "body")
    if sum(file.size for file in letter.attachments) > LARGEST_MEGABYTES * 1_000_000:
        yield Finding.error("mail-too-large", "attachments", limit=LARGEST_MEGABYTES)
    if not letter.route:
        yield Finding.info("mail-no-server")
    elif not letter.sender:
        yield Finding.error("mail-no-sender")


def recipients_are_known(ctx: Context, db: Db, letter: Letter) -> Iterator[Finding]:
    """Whoever writes to us may be answered, but is not thereby trusted with our files."""
    answered = mailbox.load(db, letter.answers.id) if letter.answers else None
    for field, address in _addressed(letter):
        lower = address.lower()
        if not deliverable(address) or lower == letter.sender.lower() or _on_record(db, address):
            continue
        if answered and lower in (answered.sender, *answered.to, *answered.cc):
            theirs = {file.document_id for file in answered.attachments}
            if ours := [file.name for file in letter.attachments if file.id not in theirs]:
                yield Finding.warning(
                    "mail-files-to-stranger", "attachments", address=address, files=join(ours)
                )
        elif answered and lower in answered.reply_to:
            yield Finding.warning("mail-reply-to", field, address=address, sender=answered.sender)
        else:
            origin = mailbox.whereabouts(ctx, db, lower, answered.id if answered else None)
            yield Finding.warning("mail-recipient", field, address=address, origin=origin)


def accounts_are_ours(ctx: Context, db: Db, letter: Letter) -> Iterator[Finding]:
    answered = letter.answers.id if letter.answers else None
    for field, text in (("subject", letter.subject), ("body", letter.body)):
        for iban in foreign_ibans(ctx, db, text):
            origin = mailbox.whereabouts(ctx, db, iban, answered)
            yield Finding.warning("mail-iban", field, iban=iban, origin=origin)


def foreign_ibans(ctx: Context, db: Db, text: str) -> list[str]:
    ours = ibans_in(company_details(ctx, db).get("iban") or "")
    return [iban for iban in ibans_in(text) if iban not in ours]


def _addressed(letter: Letter) -> list[tuple[str, str]]:
    return [("to", a) for a in letter.to] + [("cc", a) for a in letter.cc]


def _on_record(db: Db, address: str) -> bool:
    return any(lookup(db, address) for lookup in ADDRESS_BOOKS)


def was_not_sent_since_backup(db: Db, letter: Letter) -> Iterator[Finding]:
    restore = last_restore(db) if letter.route else None
    if restore is None:
        return
    alike = revisions.c.payload["subject"].as_string() == letter.subject
    if was_waiting(db, restore, "mail.send", alike):
        yield Finding.warning("mail-restored", when=restore.taken_at)

"""Mails for tests to import."""

from email.message import EmailMessage
from mimetypes import guess_type

from vieraugen.services.mail import intake


def letter(
    text="Guten Tag", subject="Frage", sender="Eva Lang <eva@example.org>", files=(), **more
):
    message = EmailMessage()
    headers = {"From": sender, "To": "schaden@firma.example", "Subject": subject}
    headers["Date"] = "Tue, 10 Mar 2026 12:00:00 +0000"
    for name, value in (headers | {k.replace("_", "-"): v for k, v in more.items()}).items():
        message[name] = value
    message.set_content(text)
    for name, content in dict(files).items():
        kind = guess_type(name)[0] or "application/octet-stream"
        message.add_attachment(content, *kind.split("/"), filename=name)
    return message.as_bytes()


def receive(office, content):
    [imported] = intake.import_files(office.ctx, [("mail.eml", content)])
    assert imported.error is None
    return office.mail.get(imported.mail_id)


def warnings_of(card):
    return {f.rule: f.message for f in card.findings if f.severity == "warning"}

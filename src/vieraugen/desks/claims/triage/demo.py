"""Invented mail for the demo home, about the demo's claims. None of it is triaged yet."""

import json
import tomllib
from datetime import timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

import typst

from vieraugen.core.context import Context
from vieraugen.desks.claims import listing
from vieraugen.services.mail import intake
from vieraugen.texts import show

_PAGE = '#set text(lang: "de"); #json(bytes(sys.inputs.lines)).join(parbreak())'


def fill(ctx: Context) -> None:
    with ctx.store.read() as db:
        claims = list(listing.select(db, listing.Selection(status="In Prüfung"), limit=3))
    days = {f"day{n}": show(ctx.today() - timedelta(n), "de") for n in (2, 3)}
    values = {"a": claims[0], "b": claims[1], "c": claims[2], **days}
    wording = tomllib.loads(Path(__file__).with_name("demo.toml").read_text("utf-8"))["mail"]
    files = []
    for number, entry in enumerate(wording):
        filled = {key: text.format_map(values) for key, text in entry.items()}
        message = EmailMessage()
        message["From"], message["To"] = filled["from"], "schaden@example.com"
        message["Subject"] = filled["subject"]
        message["Date"] = format_datetime(ctx.now() - timedelta(minutes=25 + 170 * number))
        message["Message-ID"] = f"<demo-{number}@example.com>"
        message.set_content(filled["text"])
        if "pdf" in filled:
            lines = {"lines": json.dumps(filled["pdf"].splitlines())}
            pdf = typst.compile(_PAGE.encode(), sys_inputs=lines)
            message.add_attachment(pdf, "application", "pdf", filename=filled["file"])
        files.append((f"{filled['subject']}.eml", message.as_bytes()))
    list(intake.import_files(ctx, reversed(files)))

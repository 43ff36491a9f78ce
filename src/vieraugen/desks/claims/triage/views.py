"""Mail and its triage as blocks, for the chat and the terminal."""

from collections.abc import Iterator, Mapping, Sequence

from vieraugen.core import cards
from vieraugen.core.blocks import Block, Facts, Paragraph, Table
from vieraugen.core.tools import announce
from vieraugen.desks.claims.triage.results import Triage, quotation
from vieraugen.services.mail.mailbox import Mail
from vieraugen.store.database import Db
from vieraugen.texts import Text, say, verbatim

_OF_THE_TEXT, _OF_AN_ATTACHMENT, _OF_A_LISTED_MAIL = 1500, 500, 120


def head(mail: Mail, result: Triage | None) -> Block:
    return Facts.of(
        (say("mail.from"), mail.author),
        (say("triage.date"), mail.date),
        (say("mail.subject"), mail.title),
        (say("field.attachments"), ", ".join(file.name for file in mail.attachments)),
        (say("triage.category"), result.category_title if result else None),
        (say("triage.summary"), result.summary if result else None),
        (say("triage.claim"), result.claim_number if result else None),
    )


def contents(mail: Mail, *, brief: bool = False) -> Iterator[Block]:
    text = _start(mail.text, _OF_THE_TEXT) if brief else verbatim(mail.text)
    yield Paragraph(text if mail.text else say("triage.no_text"))
    for file in mail.attachments[: 5 if brief else None]:
        if file.text:
            text = _start(file.text, _OF_AN_ATTACHMENT) if brief else verbatim(file.text)
            yield Paragraph(say("triage.attachment_text", name=file.name, text=text), "quiet")
        if file.unread:
            yield Paragraph(file.unread, "quiet")


def evidence(result: Triage | None) -> Iterator[Block]:
    if result and result.fields:
        rows = ((found.title, found.value, quotation(found.passage)) for found in result.fields)
        yield Table.of(map(say, ("claim.field", "triage.value", "triage.passage")), rows)


def outcome(db: Db, mail: Mail, result: Triage) -> list[Block]:
    made = [cards.load(db, proposal_id) for proposal_id in result.proposals]
    return [
        head(mail, result),
        *(Paragraph(remark, "quiet") for remark in result.remarks),
        # The cards of one mail share their doubts about it.
        *dict.fromkeys(block for card in made if card.status == "open" for block in announce(card)),
    ]


def listing(found: Sequence[Mail], triaged: Mapping[int, Triage]) -> Block:
    return Table.of(
        map(say, ("mail.subject", "mail.from", "triage.date", "triage.gist")),
        ((m.title, m.sender_name or m.sender, m.date, gist(m, triaged.get(m.id))) for m in found),
        links=(mail.link for mail in found),
    )


def gist(mail: Mail, result: Triage | None) -> Text:
    if result and result.summary:
        return verbatim(result.summary)
    return _start(" ".join(mail.text[:1000].split()), _OF_A_LISTED_MAIL)


def _start(text: str, most: int) -> Text:
    return verbatim(text if len(text) <= most else f"{text[:most]} […]")

"""A real SMTP server that the office sends to, and what must hold of the books after any fault."""

from collections import Counter

import pytest
from aiosmtpd.controller import Controller

from tests.support.ports import free_port
from vieraugen.core import audit


class Recipient:
    """Answers with `reply`. `meanwhile` is called while the sender waits for that answer."""

    def __init__(self):
        self.envelopes, self.reply, self.meanwhile = [], "250 OK", lambda: None

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("2"):
            self.envelopes.append(envelope)
        self.meanwhile()
        return self.reply

    def count(self, card):
        """How often the mail for this card has arrived. Its subject has the invoice's number."""
        subject = card.payload["subject"].encode()
        return sum(subject in envelope.content for envelope in self.envelopes)


@pytest.fixture
def recipient(office):
    server = Controller(Recipient(), hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    server.start()
    smtp = {"smtp_host": "127.0.0.1", "smtp_port": server.port, "smtp_security": "plain"}
    office.configure("mail", {**smtp, "sender": "rechnung@beratung.example"})
    yield server.handler
    server.stop()


@pytest.fixture
def covering_mail(office, draft, recipient):
    """The open card for an issued invoice's mail."""
    [follow_up] = office.proposals.approve(draft.id, revision=1).result.follow_ups
    return office.proposals.get(follow_up)


def assert_each_effect_happened_once(office, recipient):
    cards = office.proposals.list()
    assert {card.status for card in cards} <= {"open", "done"}
    issued = [card for card in cards if card.action == "invoice.issue" and card.status == "done"]
    numbers = sorted(int(invoice.number[-4:]) for invoice in office.invoices.list())
    assert numbers == list(range(1, len(issued) + 1))
    assert all(len(card.files) == 1 for card in issued)

    mails = [card for card in cards if card.action == "mail.send"]
    assert sorted(card.id for card in mails) == sorted(c.result.follow_ups[0] for c in issued)
    assert [recipient.count(card) for card in mails] == [card.status == "done" for card in mails]

    assert office.verify_audit_log().ok
    with office.ctx.store.read() as db:
        logged = Counter((row.subject, row.event) for row in db.execute(audit.entries.select()))
    for card in cards:
        once = int(card.status == "done")
        assert logged[card.subject, "proposal.approved"] == once
        assert logged[card.subject, "proposal.done"] == once

"""Real processes, killed at each named point between approval and delivery."""

import os
import signal
import subprocess
import sys

import pytest
from aiosmtpd.controller import Controller

from tests.support.ports import free_port
from tests.support.postgres import on_both_databases
from tests.support.waiting import until

pytestmark = on_both_databases
COMMAND = [sys.executable, "-m", "vieraugen"]


def killed_at(point, *arguments):
    environment = {**os.environ, "VIERAUGEN_KILL_AT": point}
    ended = subprocess.run([*COMMAND, *map(str, arguments)], env=environment, timeout=120)
    assert ended.returncode == -signal.SIGKILL


def approve_and_die(card, point):
    killed_at(point, "proposals", "approve", card.id, "--revision", card.revision)


@pytest.fixture
def delivered(office):
    class Mailbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(envelope)
            return "250 OK"

    mailbox = Mailbox()
    server = Controller(mailbox, hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    server.start()
    smtp = {"smtp_host": "127.0.0.1", "smtp_port": server.port, "smtp_security": "plain"}
    office.configure("mail", {**smtp, "sender": "rechnung@beratung.example"})
    yield mailbox
    server.stop()


@pytest.mark.parametrize(
    ("point", "left_as"),
    [
        ("approval.before_commit", "open"),
        ("approval.committed", "approved"),
        ("effect.delivered", "approved"),
    ],
)
def test_approving_again_finishes_the_one_invoice(office, draft, point, left_as):
    approve_and_die(draft, point)
    assert office.proposals.get(draft.id).status == left_as
    done = office.proposals.approve(draft.id, revision=1)
    assert (done.status, len(done.files)) == ("done", 1)
    assert [invoice.number[-4:] for invoice in office.invoices.list()] == ["0001"]
    assert len(office.proposals.list("open")) == 1
    assert office.verify_audit_log().ok


def test_a_worker_takes_over_from_a_dead_command_and_a_dead_worker(office, draft):
    approve_and_die(draft, "approval.committed")
    killed_at("effect.started", "worker")
    with subprocess.Popen([*COMMAND, "worker"]) as worker:
        try:
            until(lambda: office.proposals.get(draft.id).status == "done", seconds=120)
        finally:
            worker.kill()
    assert len(office.invoices.list()) == 1


@pytest.mark.parametrize(("point", "sent"), [("mail.marked_sending", 0), ("mail.handed_over", 1)])
def test_a_mail_that_may_have_gone_out_waits_for_a_person(office, draft, delivered, point, sent):
    office.proposals.approve(draft.id, revision=1)
    [mail] = office.proposals.list("open")
    assert delivered == []
    approve_and_die(mail, point)
    unsure = office.proposals.approve(mail.id, revision=mail.revision)
    assert (unsure.status, unsure.result.state, len(delivered)) == ("failed", "unknown", sent)

    assert office.proposals.retry(mail.id, happened=bool(sent)).status == "done"
    assert [envelope.rcpt_tos for envelope in delivered] == [["k@mueller.example"]]

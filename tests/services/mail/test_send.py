import os
import subprocess
import sys
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.services.mail.letters import letter, receive
from tests.services.mail.smtp_server import PASSWORD
from tests.support.ports import free_port
from tests.support.postgres import on_both_databases
from vieraugen.errors import BadInput, Refused
from vieraugen.services import documents
from vieraugen.services.mail import outbox
from vieraugen.services.mail.compose import compose
from vieraugen.services.mail.drafts import Letter

DRAFT = {"to": "eva@example.org", "subject": "Ihre Rechnung", "body": "Grüße\n.\nFrom us"}


def send(office, **changes):
    card = office.proposals.create("mail.send", DRAFT | changes)
    return office.proposals.approve(card.id, revision=1)


def status(office):
    with office.ctx.store.read() as db:
        return outbox.newest(db)[0].status


@on_both_databases
def test_a_mail_goes_out_only_when_approved_and_only_once(office, smtp):
    with office.ctx.store.write() as db:
        pdf = documents.add(office.ctx, db, "Rechnung für März.pdf", "application/pdf", b"%PDF\0\n")
    card = office.proposals.create(
        "mail.send", DRAFT | {"cc": "a@example.org", "attachments": [pdf]}
    )
    assert smtp.envelopes == []

    office.proposals.approve(card.id, revision=1)
    done = office.proposals.approve(card.id, revision=1)

    [message], [envelope] = smtp.messages, smtp.envelopes
    [file] = message.iter_attachments()
    assert (done.status, done.result.state) == ("done", "sent")
    assert envelope.rcpt_tos == ["eva@example.org", "a@example.org"]
    assert message.get_body().get_content().splitlines() == ["Grüße", ".", "From us"]
    assert (file.get_filename(), file.get_content()) == ("Rechnung für März.pdf", b"%PDF\0\n")


def test_without_a_server_the_mail_is_saved_and_says_so(office):
    done = send(office)
    [file] = done.files
    assert (done.result.state, file.suffix) == ("saved", ".eml")
    assert "was not sent" in done.result.text.en
    assert message_from_bytes(file.read_bytes())["Subject"] == "Ihre Rechnung"


def test_a_card_that_said_saved_is_shown_again_before_it_is_sent(office, start_smtp):
    card = office.proposals.create("mail.send", DRAFT)
    server = start_smtp("starttls")
    with pytest.raises(Refused):
        office.proposals.approve(card.id, revision=1)
    assert server.envelopes == []


@pytest.mark.filterwarnings("ignore:Requiring AUTH")
@pytest.mark.parametrize("security", ["tls", "plain"])
def test_tls_and_plain_work_when_chosen(office, start_smtp, security):
    server = start_smtp(security)
    assert send(office).result.state == "sent"
    assert len(server.envelopes) == 1


@pytest.mark.parametrize(
    ("security", "change"),
    [
        ("starttls", {"ca_file": ""}),
        ("tls", {"ca_file": ""}),
        ("starttls", {"smtp_host": "localhost"}),
        ("plain", {"smtp_security": "starttls"}),
    ],
)
def test_no_password_goes_to_a_server_that_cannot_prove_itself(
    office, start_smtp, security, change
):
    server = start_smtp(security)
    office.configure("mail", change | {"password": PASSWORD})
    assert send(office).result.state == "failed"
    assert (server.logins, server.envelopes) == ([], [])


def test_oauth2_replaces_the_password(office, smtp, microsoft):
    office.configure("mail", microsoft.oauth | {"oauth_refresh_token": "r1", "password": None})
    assert send(office).result.state == "sent"
    assert smtp.logins == ["XOAUTH2"]
    assert microsoft.grants[0]["grant_type"] == "refresh_token"


def test_a_wrong_password_or_port_names_the_settings(office, smtp):
    office.configure("mail", {"password": "wrong"})
    assert "refused the login" in send(office).result.text.en
    office.configure("mail", {"smtp_port": free_port(), "password": PASSWORD})
    assert "Check server, port" in send(office).result.text.en


def test_one_refused_recipient_stops_the_mail_for_all_until_it_is_retried(office, smtp):
    smtp.unknown_recipients = {"typo@example.org"}
    failed = send(office, cc=["typo@example.org"])
    assert (failed.result.state, status(office), smtp.envelopes) == ("failed", "failed", [])
    assert "typo@example.org" in failed.result.text.en

    smtp.unknown_recipients = set()
    assert office.proposals.retry(failed.id).result.state == "sent"
    assert len(smtp.envelopes) == 1


def test_a_refusal_of_the_data_is_a_clear_failure(office, smtp):
    smtp.reply = "552 Too much"
    assert send(office).result.state == "failed"


@pytest.mark.parametrize(("happened", "copies"), [(True, 1), (False, 2)])
def test_after_a_lost_connection_a_person_decides(office, smtp, happened, copies):
    smtp.hang_up = True
    card = send(office)
    assert (card.result.state, status(office)) == ("unknown", "unknown")

    smtp.hang_up = False
    office.proposals.approve(card.id, revision=1)
    assert len(smtp.envelopes) == 1
    assert office.proposals.retry(card.id, happened=happened).result.state == "sent"
    assert [m["Message-ID"] for m in smtp.messages] == [smtp.messages[0]["Message-ID"]] * copies


@pytest.mark.parametrize(
    ("point", "state", "copies"),
    [
        ("approval.committed", "sent", 1),
        ("mail.marked_sending", "unknown", 0),
        ("mail.handed_over", "unknown", 1),
        ("effect.delivered", "sent", 1),
    ],
)
def test_a_killed_process_never_sends_twice(office, smtp, point, state, copies):
    card = office.proposals.create("mail.send", DRAFT)
    command = [sys.executable, "-m", "vieraugen", "proposals", "approve", "1", "--revision", "1"]
    assert subprocess.run(command, env=os.environ | {"VIERAUGEN_KILL_AT": point}).returncode == -9

    assert office.proposals.approve(card.id, revision=1).result.state == state
    assert (status(office), len(smtp.envelopes)) == (state, copies)


def test_a_reply_keeps_the_thread_and_so_does_the_answer_to_it(office, smtp):
    first = receive(office, letter(Message_ID="<2@example.org>", References="<1@example.org>"))
    send(office, to=[], subject="", answers=first.id)

    [reply] = smtp.messages
    assert (reply["To"], reply["Subject"]) == ("eva@example.org", "Re: Frage")
    assert reply["In-Reply-To"] == "<2@example.org>"
    assert reply["References"].split() == ["<1@example.org>", "<2@example.org>"]
    assert receive(office, letter("Danke", In_Reply_To=reply["Message-ID"])).thread == first.thread


@pytest.mark.parametrize("field", ["subject", "to"])
def test_a_line_break_cannot_add_a_header(office, field):
    value = "eva@example.org\nBcc: thief@example.net"
    with pytest.raises(BadInput):
        office.proposals.create(
            "mail.send", DRAFT | {field: value if field == "subject" else [value]}
        )


@pytest.mark.parametrize("to", [[], ["eva"], ["a@example.org b@example.org"]])
def test_a_mail_without_a_usable_recipient_cannot_be_approved(office, to):
    with pytest.raises(Refused):
        send(office, to=to)


words = st.lists(
    st.sampled_from(["=?utf-8?q?=0ABcc:_x?=", "ä" * 30, '"', "<a@b.de>,", "x"]), max_size=8
)


@settings(max_examples=60)
@given(subject=words.map(" ".join), name=words.map(" ".join))
def test_subject_and_name_arrive_as_typed(subject, name):
    rest = {"to": ["a@example.org"], "cc": [], "body": "", "attachments": [], "answers": None}
    mail = Letter(sender="we@example.org", sender_name=name, subject=subject, route="", **rest)
    sent = compose(mail, [], "<1@example.org>", datetime(2026, 1, 1, tzinfo=UTC))
    message = message_from_bytes(sent, policy=policy.default)
    assert (message["Subject"], message["Bcc"]) == (subject, None)
    assert [sender.addr_spec for sender in message["From"].addresses] == ["we@example.org"]

from email import message_from_bytes

import pytest
from imapclient import SEEN

from tests.services.mail.letters import letter, receive
from tests.services.mail.smtp_server import PASSWORD
from tests.support.ports import free_port
from tests.support.postgres import on_both_databases
from vieraugen.core.worker import run_periodic
from vieraugen.errors import BadInput

SHARED, OWN = "schaden@firma.example", "eva@firma.example"


def numbered(number):
    return letter(subject=f"Mail {number}", Message_ID=f"<{number}@example.org>")


def new(office):
    return [(state.new, state.error) for state in office.mail.fetch()]


def reply_to_newest(office):
    card = office.proposals.create("mail.send", {"answers": office.mail.list()[0].id, "body": "Ja"})
    return office.proposals.approve(card.id, revision=1)


def test_fetching_without_a_mailbox_says_where_to_set_one(office):
    with pytest.raises(BadInput, match="Settings"):
        office.mail.fetch()


@on_both_databases
def test_imap_is_read_incrementally_and_left_unread(office, imap):
    assert new(office) == [(0, None)]
    imap.append("INBOX", numbered(1))
    assert new(office) == [(1, None)]
    imap.append("INBOX", numbered(2))
    assert new(office) == [(1, None)]
    assert new(office) == [(0, None)]
    imap.select_folder("INBOX")
    assert len(imap.search("UNSEEN")) == 2


def test_a_shared_folder_survives_a_changed_uidvalidity(office, imap):
    folder = "Team/Schäden"
    office.configure("mail", {"imap_folders": f"INBOX, {folder}"})
    imap.create_folder(folder)
    for number in (1, 2, 3):
        imap.append(folder, numbered(number))
    assert new(office) == [(0, None), (3, None)]

    imap.delete_folder(folder)
    imap.create_folder(folder)
    for number in (4, 3):
        imap.append(folder, numbered(number))
    assert new(office) == [(0, None), (1, None)]
    imap.delete_folder(folder)


def test_neither_a_broken_mail_nor_a_missing_folder_stops_the_rest(office, imap):
    office.configure("mail", {"imap_folders": "Nirgends, INBOX"})
    imap.append("INBOX", b"no header\r\n\r\nat all")
    imap.append("INBOX", numbered(1))
    missing, inbox = office.mail.fetch()
    assert "Nirgends" in missing.error.en
    assert inbox.new == 2
    assert len(office.mail.list("was not read")) == 1


def test_a_mail_known_from_a_file_is_not_fetched_again(office, imap):
    receive(office, numbered(1))
    imap.append("INBOX", b"Received: by mx.firma.example\n" + numbered(1))
    assert new(office) == [(0, None)]


def test_imap_works_with_starttls_and_oauth2(office, imap, dovecot, microsoft):
    connection = {"imap_security": "starttls", "imap_port": dovecot.port, "password": None}
    office.configure("mail", microsoft.oauth | connection)
    imap.append("INBOX", numbered(1))
    assert new(office) == [(1, None)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"ca_file": ""}, "certificate"), ({"password": "x"}, "refused the login")],
)
def test_an_imap_failure_names_its_cause(office, imap, change, cause):
    office.configure("mail", change)
    assert cause in office.mail.fetch()[0].error.en


def test_the_worker_fetches_when_it_is_due(office, imap):
    for number in (1, 2):
        imap.append("INBOX", numbered(number))
        run_periodic(office.ctx)
    assert [mail.subject for mail in office.mail.list()] == ["Mail 1"]


def test_a_reply_leaves_a_copy_in_the_servers_sent_folder(office, imap, smtp):
    receive(office, numbered(1))
    reply_to_newest(office)
    imap.select_folder("Gesendet", readonly=True)
    [copy] = imap.fetch(imap.search(), ["RFC822", "FLAGS"]).values()
    assert copy[b"RFC822"] == smtp.envelopes[0].content
    assert SEEN in copy[b"FLAGS"]


def test_a_mail_is_sent_even_if_its_copy_cannot_be_filed(office, smtp):
    office.configure(
        "mail", {"imap_host": "127.0.0.1", "imap_port": free_port(), "password": PASSWORD}
    )
    receive(office, numbered(1))
    result = reply_to_newest(office).result
    assert result.state == "sent"
    assert "copy in the Sent folder is missing" in result.text.en


@pytest.fixture
def graph(office, microsoft):
    microsoft.inboxes = {OWN: [], SHARED: [numbered(number) for number in range(5)]}
    office.configure("mail", microsoft.settings(OWN, SHARED))
    return microsoft


def test_graph_is_read_through_paging_and_throttling_and_then_incrementally(office, graph):
    graph.throttle = 3
    assert new(office) == [(0, None), (5, None)]
    graph.inboxes[SHARED].append(numbered(5))
    assert new(office) == [(0, None), (1, None)]
    assert graph.downloads == 6
    assert graph.grants[0]["scope"] == f"{graph.url}/.default"


def test_an_expired_delta_link_starts_over_without_doubles(office, graph):
    office.mail.fetch()
    graph.links_expired = True
    graph.inboxes[SHARED].append(numbered(5))
    assert new(office) == [(0, None), (1, None)]


def test_endless_throttling_and_a_wrong_secret_end_with_a_message(office, graph):
    graph.throttle = 100
    assert "429" in office.mail.fetch()[0].error.en
    office.configure("mail", {"oauth_client_secret": "wrong"})
    assert "AADSTS7000215" in office.mail.fetch()[0].error.en


def test_a_reply_by_graph_comes_from_the_mailbox_that_was_written_to(office, graph):
    office.mail.fetch()
    graph.throttle = 1
    assert reply_to_newest(office).result.state == "sent"
    [(user, message)] = graph.sent
    assert (user, message_from_bytes(message)["In-Reply-To"]) == (SHARED, "<4@example.org>")


@pytest.mark.parametrize(("status", "state"), [(403, "failed"), (504, "unknown")])
def test_graph_tells_a_refusal_from_an_open_outcome(office, graph, status, state):
    office.mail.fetch()
    graph.send_status = status
    assert reply_to_newest(office).result.state == state


def test_tokens_are_never_fetched_unencrypted(office):
    with pytest.raises(BadInput, match="https"):
        office.configure("mail", {"oauth_token_url": "http://127.0.0.1/token"})

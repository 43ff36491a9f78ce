"""One desk's people see nothing of another's: in files, search, mail, cards and the assistant."""

import pytest

from tests.services.mail.letters import letter, receive
from tests.support import firm
from tests.support.people import client, person
from vieraugen.core import approval, proposals
from vieraugen.errors import Forbidden, Refused
from vieraugen.services import search
from vieraugen.surfaces.python import Proposals, ask

CUSTOMER = "k@mueller.example"


@pytest.fixture
def clerk(ctx):
    return person(ctx, "Clerk", invoicing="approve")


@pytest.fixture
def handler(ctx):
    return person(ctx, "Handler", claims="approve")


@pytest.fixture
def mail(office):
    firm.set_up(office)
    text, files = "Bitte auch an arzt@praxis.example", {"befund.txt": b"Schleudertrauma"}
    return receive(office, letter(text, "Unfallbericht", CUSTOMER, files))


def test_a_mails_attachment_is_the_claims_desks(mail, clerk, handler):
    file, browser = mail.attachments[0].document_id, client(clerk)
    assert client(handler).get(f"/files/{file}").content == b"Schleudertrauma"
    assert browser.get(f"/files/{file}").status_code == 403
    assert browser.get(f"/new/mail.send?attachments={file}").status_code == 403
    own = proposals.propose(clerk, "mail.send", {"to": CUSTOMER})
    for change in ({"attachments": [file]}, {"answers": mail.id}):
        with pytest.raises(Forbidden):
            proposals.propose(clerk, "mail.send", {"to": CUSTOMER, **change})
        with pytest.raises(Forbidden):
            proposals.revise(clerk, own.id, change)


def test_an_edit_cannot_carry_a_reply_past_the_claims_desks_approvers(ctx, mail, clerk):
    both = person(ctx, invoicing="approve", claims="propose")
    card = proposals.propose(both, "mail.send", {"to": CUSTOMER})
    with pytest.raises(Refused, match="Claims"):
        proposals.revise(both, card.id, {"answers": mail.id})
    assert "Unfallbericht" not in client(clerk).get(f"/proposals/{card.id}").text


def test_an_invoices_files_and_its_mail_are_the_invoicing_desks(draft, clerk, handler):
    result = approval.approve(clerk, draft.id, 1).result
    browser, file = client(handler), result.documents[0]
    assert client(clerk).get(f"/files/{file}").status_code == 200
    for path in (f"/files/{file}", f"/claims/import/{file}", f"/proposals/{result.follow_ups[0]}"):
        assert browser.get(path).status_code == 403
    assert approval.approve(clerk, result.follow_ups[0], 1).status == "done"
    assert Proposals(handler).list() == []
    assert "mueller.example" not in browser.get("/mail/sent").text


def test_an_upload_is_shown_to_the_people_of_its_card(ctx, clerk, handler):
    files = {"attachments": ("terms.txt", b"Terms", "text/plain")}
    client(clerk).post("/new/mail.send", data={"to": CUSTOMER}, files=files)
    assert client(person(ctx, invoicing="view")).get("/files/1").content == b"Terms"
    assert client(handler).get("/files/1").status_code == 403


def test_search_a_contacts_history_and_findings_leave_out_the_mailbox(ctx, mail, clerk, handler):
    assert len(search.find(handler, "Schleudertrauma").hits) == 1
    assert search.find(clerk, "Schleudertrauma").hits == ()
    assert search.find(clerk, "Schleudertrauma", ["mail"]).hits == ()
    approval.approve(handler, proposals.propose(handler, "mail.send", {"answers": mail.id}).id, 1)
    assert client(ctx).get("/contacts/1").text.count("Unfallbericht") == 2
    assert "Unfallbericht" not in client(clerk).get("/contacts/1").text
    card = proposals.propose(clerk, "mail.send", {"to": "arzt@praxis.example"})
    assert "a mail that came in" in str(card.findings)
    assert "Unfallbericht" not in str(card.findings)


def test_the_assistant_refuses_another_desks_tool_before_it_reads(model, mail, clerk):
    model.will_say({"tools": ["read_mail"]})
    answer = ask(clerk, "What came in today?")
    assert answer.answer.startswith('This needs the role "View" in the area "Claims"')
    assert answer.model_calls == 1


def test_a_conversations_cards_are_not_shown_to_whoever_knows_its_name(ctx, handler):
    proposals.propose(ctx, "contact.create", {"name": "Kranich KG"}, conversation="ours")
    assert "Kranich" in client(ctx).get("/chat/ours").text
    assert "Kranich" not in client(handler).get("/chat/ours").text


def test_a_second_opinion_on_a_card_needs_a_role_at_the_cards_desk(ctx, draft, clerk):
    voter = client(person(ctx, council="administer"))
    assert voter.get(f"/council/opinions/{draft.id}").status_code == 403
    assert voter.post(f"/council/opinions/{draft.id}", data={"revision": 1}).status_code == 403
    assert "council" not in client(clerk).get(f"/proposals/{draft.id}").text.partition("<main")[2]

import re

import httpx2
import pytest

from tests.support import firm
from tests.support.browser import login_path
from tests.support.people import client, person
from vieraugen.core.preferences import HomeMarks
from vieraugen.settings import default_home


def ticked(web):
    return set(re.findall(r'<li id="(\w+)" class="done"', web.get("/start").text))


@pytest.fixture
def demo(ctx, tmp_path, monkeypatch):
    """A demo, on a machine whose user has no home of their own yet."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    HomeMarks(demo=True).save(ctx)


def test_steps_tick_themselves_and_then_the_reminder_goes(office, web, model, smtp):
    assert ticked(web) == {"mail"}
    assert "Next step: Enter your company details" in web.get("/").text
    assert "Next step" in web.get("/settings/mail").text

    firm.set_up(office)
    model.will_say("Hello")
    assert "answered" in web.post("/start/try/model").text
    card = office.proposals.create("invoice.issue", firm.DRAFT)
    assert ticked(web) == {"mail", "company", "contacts", "model"}

    office.proposals.approve(card.id, revision=1)
    assert "invoice" in ticked(web)
    assert "Next step" not in web.get("/").text


def test_a_new_firm_opens_on_its_first_steps_and_later_on_the_inbox(office, ctx, web):
    assert web.get(login_path(ctx)).url.path == "/start"
    firm.set_up(office)
    assert web.get(login_path(ctx)).url.path == "/"


def test_a_step_that_was_passed_over_does_not_stand_in_the_way(office, web):
    firm.set_up(office)
    assert 'href="/new/invoice.issue"' in web.get("/contacts/import").text
    assert 'href="/settings/mail"' in web.get("/").text


def test_settings_can_be_saved_and_tried_in_one_go(web, model):
    model.will_say("Hello")
    assert "answered" in web.post("/settings/model", data={"model": "none", "try": ""}).text

    tried = web.post("/settings/mail", data={"sender_name": "Büro", "try": ""})
    assert "Saved, but trying it failed" in tried.text
    assert 'value="Büro"' in web.get("/settings/mail").text


def test_every_step_leads_to_a_page(web):
    links = re.findall(r'<a class="button [^"]*" href="([^"]+)"', web.get("/start").text)
    assert len(links) >= 8
    assert {web.get(link).status_code for link in links} == {200}


def test_the_reminder_can_be_hidden(web):
    assert "Next step" not in web.post("/start/hide").text


def test_trying_the_mail_settings_names_the_fault(office, web, smtp, imap):
    tried = web.post("/start/try/mail").text
    assert "nothing was sent" in tried and "INBOX can be read" in tried

    office.configure("mail", {"imap_folders": "Nowhere"})
    assert re.search(r'notice error" role="status">[^<]*Nowhere', web.post("/start/try/mail").text)
    assert smtp.envelopes == []


def test_the_demo_leads_to_an_own_and_empty_firm(demo, web):
    assert "Start with your own firm" in web.get("/").text

    link = re.search(r'href="(http://127[^"]+)"', web.post("/start/firm").text)[1]

    inbox = httpx2.Client(follow_redirects=True, timeout=120, trust_env=False).get(link).text
    assert "Enter your company details" in inbox and "Demo:" not in inbox
    assert (default_home() / "vieraugen.db").exists()


def test_a_login_to_the_demo_opens_no_firm_that_exists(demo, web):
    default_home().mkdir(parents=True)
    (default_home() / "vieraugen.db").touch()
    assert "exists already" in web.get("/start").text
    assert web.post("/start/firm").status_code == 409


def test_only_the_owner_starts_a_firm(demo, ctx):
    with client(person(ctx, all="administer")) as colleague:
        assert colleague.post("/start/firm").status_code == 409
    assert not default_home().exists()

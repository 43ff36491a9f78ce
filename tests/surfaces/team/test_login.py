"""Invitations, passwords and their throttle, and the pages of people, tokens and policies."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from tests.support.browser import app_for, login_path
from tests.support.people import client, person
from tests.support.postgres import on_both_databases
from vieraugen.core import actors, audit
from vieraugen.core.team import passwords, people

EMAIL, PASSWORD = "ida@firm.example", "three blue herons"
expect.set_options(timeout=30_000)


def visitor(ctx):
    return TestClient(app_for(ctx), base_url="http://127.0.0.1")


def submit(browser, path, **fields):
    csrf = re.search(r'name="csrf" value="(\w+)"', browser.get("/login").text)[1]
    return browser.post(path, data={"csrf": csrf, **fields})


def invitation(ctx, who):
    return passwords.invite(ctx, who).partition("token=")[2]


@pytest.fixture
def ida(ctx):
    ida = person(ctx, "Ida", claims="view")
    passwords.accept(ctx, invitation(ctx, EMAIL), PASSWORD)
    return ida


def test_an_invitation_works_once_and_ends_older_links_and_logins(ctx, ida):
    earlier, older_link, browser = client(ida), invitation(ctx, EMAIL), visitor(ctx)
    token = invitation(ctx, EMAIL)

    def accept(token, password, again=None):
        return submit(
            browser, "/invitation", token=token, password=password, again=again or password
        )

    assert accept(older_link, "a new long password").status_code == 409
    assert "12 to 1000 characters" in accept(token, "short").text
    assert "differ" in accept(token, "a new long password", "another").text
    assert accept(token, "a new long password").url.path == "/"
    assert accept(token, "a third long password").status_code == 409
    assert earlier.get("/").status_code == 401
    assert passwords.holder(ctx, EMAIL, PASSWORD, "") is None


def test_a_password_logs_in_and_leads_back_to_our_own_pages_only(ctx, ida):
    browser = visitor(ctx)
    assert 'name="back" value="/claims?page=2"' in browser.get("/claims?page=2").text
    assert browser.post("/login", data={"email": EMAIL, "password": PASSWORD}).status_code == 403
    for back, reached in (("/claims", "/claims"), ("//elsewhere.example", "/")):
        page = submit(browser, "/login", email=" IDA@firm.example", password=PASSWORD, back=back)
        assert str(page.url) == f"http://127.0.0.1{reached}"
    with ctx.store.read() as db:
        stored = [db.execute(table.select()).all() for table in (actors.users, audit.contents)]
    assert PASSWORD not in str(stored)
    assert "argon2" not in str(stored[1])


def test_known_unknown_and_disabled_addresses_get_the_same_answers(ctx, ida):
    people.set_disabled(ctx, person(ctx, "Max").actor.id, True)
    browser, answers = visitor(ctx), []
    for email in (EMAIL, "max@firm.example", "who\0@firm.example"):
        tries = [submit(browser, "/login", email=email, password="guess") for _ in range(6)]
        answers.append([(each.status_code, each.text.replace(email, "")) for each in tries])
    assert answers[0] == answers[1] == answers[2]
    assert [status for status, _ in answers[0]] == [401] * 5 + [429]


@on_both_databases
def test_the_throttle_holds_for_simultaneous_tries_and_then_lets_go(ctx, ida):
    def guess(number):
        try:
            return passwords.holder(ctx, EMAIL, "guess", f"192.0.2.{number}")
        except passwords.Throttled:
            return "throttled"

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(guess, range(8))).count(None) == 5
    assert submit(visitor(ctx), "/login", email=EMAIL, password=PASSWORD).status_code == 429
    later = replace(ctx, now=lambda: ctx.now() + timedelta(minutes=15))
    assert passwords.holder(later, EMAIL, PASSWORD, "").name == "Ida"


def test_one_address_cannot_try_account_after_account(ctx, ida, monkeypatch):
    monkeypatch.setattr(passwords, "TRIES_PER_ADDRESS", 2)
    for email, password in [(EMAIL, PASSWORD)] * 3 + [
        ("a@firm.example", ""),
        ("b@firm.example", ""),
    ]:
        passwords.holder(ctx, email, password, "192.0.2.1")
    with pytest.raises(passwords.Throttled):
        passwords.holder(ctx, "c@firm.example", "guess", "192.0.2.1")
    assert passwords.holder(ctx, EMAIL, PASSWORD, "192.0.2.2")


def test_changing_a_password_needs_the_current_one_and_ends_other_logins(ida):
    here, there = client(ida), client(ida)
    new = {"password": "a new long password", "again": "a new long password"}
    assert here.post("/account/password", data={"current": "guess", **new}).status_code == 422
    assert "is set" in here.post("/account/password", data={"current": PASSWORD, **new}).text
    assert (here.get("/").status_code, there.get("/").status_code) == (200, 401)


def test_a_token_is_shown_once_and_can_be_revoked(ctx, ida):
    browser, wish = client(ida), {"name": "<b>Reports</b>", "days": "30"}
    assert "at least one area" in browser.post("/account/tokens", data=wish).text
    made = browser.post("/account/tokens", data={**wish, "role.all": "approve"}).text
    secret, page = re.search(r'class="once">(.*?)<', made)[1], browser.get("/account").text

    def holder():
        with ctx.store.read() as db:
            return actors.token_holder(db, secret, "api", ctx.now())

    assert secret not in page
    assert "&lt;b&gt;Reports" in page
    assert holder().roles == {"claims": "view"}
    browser.post(re.search(r"/account/tokens/\w+/revoke", page)[0])
    assert holder() is None


def test_in_a_browser_a_colleague_joins_and_approves_as_the_second_person(page, office, draft):
    page.goto("/policies")
    page.get_by_label("Above (euros)").fill("1,000")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_text("Fewer than two people").first).to_be_visible()
    page.goto(f"/proposals/{draft.id}")
    expect(page.get_by_text("A second person must approve: above €1,000.00")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_be_disabled()

    page.goto("/people")
    page.get_by_label("Name").fill("Ida")
    page.get_by_label("E-mail address").fill(EMAIL)
    page.locator("[name='role.invoicing']").select_option("approve")
    page.get_by_role("button", name="Invite").click()
    link = page.locator(".once").inner_text()
    page.get_by_role("button", name="Log out").click()

    page.goto(link)
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Once more").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Log out").click()
    page.goto(f"/proposals/{draft.id}")
    page.get_by_label("E-mail address").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".badge.done")).to_be_visible()
    assert office.proposals.get(draft.id).decided_by == "Ida"


def test_in_a_browser_a_viewer_gets_the_exports_but_no_upload(page, ctx):
    page.goto("/documents")
    expect(page.locator("input[type=file]")).to_be_visible()
    page.goto(login_path(person(ctx, invoicing="view")))
    page.goto("/documents")
    expect(page.locator("input[type=file]")).to_be_hidden()
    page.goto("/books/exports")
    expect(page.locator("main form[method=post] button").first).to_be_visible()


def test_the_policies_page_removes_the_policy_that_was_shown(web):
    web.post("/policies", data={"applies_to": "claims", "above": "5,000.50"})
    page = web.post("/policies", data={"applies_to": "all"}).text
    first = dict(re.findall(r'name="(\w+)" value="(.*?)"', page.split("/policies/remove")[1]))
    assert "5,000.50" in page
    assert "5,000.50" not in web.post("/policies/remove", data=first).text
    assert web.post("/policies/remove", data=first).status_code == 404
    assert "<td>always</td>" in web.get("/policies").text

import re

import pytest
from playwright.sync_api import expect

from tests.support import firm
from tests.support.waiting import until

REQUEST = "Schreibe eine Rechnung an Müller GmbH über 2 Tage Schulung zu je 800 Euro"
MARKS = {"to": "Müller GmbH", "lines": [{"quantity": "2 Tage", "item": "Schulung", "price": "800"}]}
expect.set_options(timeout=30_000)


def test_other_hosts_origins_and_forms_are_refused(web, office, draft):
    approve = {"url": f"/proposals/{draft.id}/approve", "data": {"revision": 1}}
    assert web.get("/", headers={"Host": "other.example"}).status_code == 400
    assert web.post(**approve, headers={"Origin": "http://other.example"}).status_code == 403
    assert web.post(**approve, headers={"X-CSRF-Token": "wrong"}).status_code == 403
    assert office.invoices.list() == []
    assert "default-src 'none'" in web.get("/").headers["Content-Security-Policy"]


def test_logging_out_ends_the_session_for_good(web):
    cookies = dict(web.cookies)
    web.post("/logout")
    web.cookies.update(cookies)
    assert web.get("/").status_code == 401


def test_a_form_cannot_lead_to_another_site(web, draft):
    sent = {"back": "//other.example"}
    response = web.post(f"/proposals/{draft.id}/reject", data=sent, follow_redirects=False)
    assert response.headers["location"] == "/"


@pytest.mark.parametrize("language", ["de", "en"])
def test_every_page_and_form_opens_in_an_empty_home(web, ctx, language):
    web.cookies["language"] = language
    paths = [link.href for link in web.app.state.site.links]
    paths += [f"/new/{name}" for name in ctx.registry.actions]
    paths += [f"/settings/{name}" for name in ctx.registry.preferences]
    for path in paths:
        response = web.get(path)
        assert response.status_code == 200, path
        assert not re.findall(r"<span>[a-z]+_[a-z_]+</span>", response.text), path


def test_a_stale_approval_shows_the_current_card(web, office, draft):
    office.proposals.edit(draft.id, {"due_in_days": 30})
    response = web.post(f"/proposals/{draft.id}/approve", data={"revision": 1})
    assert response.status_code == 409
    assert 'name="revision" value="2"' in response.text


def test_a_form_with_a_mistake_keeps_what_was_typed(web, draft):
    typed = {"buyer": "Müller GmbH", "lines.0.description": "Rat", "lines.0.unit_price": "1,2,3"}
    response = web.post("/new/invoice.issue", data=typed)
    assert response.status_code == 422
    assert 'value="1,2,3"' in response.text


def test_a_stored_secret_is_kept_and_never_shown(web, ctx):
    web.post("/settings/mail", data={"password": "hunter2"})
    page = web.post("/settings/mail", data={"sender_name": "Büro"}).text
    with ctx.store.read() as db:
        assert ctx.registry.preferences["mail"].load(db).password.get_secret_value() == "hunter2"
    assert "hunter2" not in page


def say(page, text):
    page.locator("#composer textarea").fill(text)
    page.wait_for_load_state()
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.keyboard.press("Enter")


def test_the_main_job_in_a_browser(page, office, model):
    firm.set_up(office)
    page.goto("/")
    page.get_by_role("button", name="Deutsch").click()
    page.get_by_role("link", name="Assistent fragen").click()
    model.delay = 0.3
    model.will_say({"tools": ["draft_invoice"]}, MARKS, {"fault": "none"})
    say(page, REQUEST)
    expect(page.locator(".working")).to_be_visible()
    panel = page.locator("#panel")
    expect(panel).to_contain_text("1.904,00")
    expect(panel).to_contain_text("Gegenlesen durch das Modell")

    change = {"change": [{"line": "Schulung", "quantity": "3 Tage"}]}
    model.will_say({"tools": ["follow_up"]}, change)
    say(page, "Mach 3 Tage daraus")
    page.reload()
    expect(panel).to_contain_text("2.856,00")
    expect(page.locator(".request")).to_have_count(2)

    panel.get_by_role("link", name="Bearbeiten").click()
    page.get_by_role("button", name="Zeile hinzufügen").click()
    page.locator("[name='lines.1.description']").fill("Anfahrt")
    page.locator("[name='lines.1.unit_price']").fill("1.000,50")
    page.get_by_role("button", name="Prüfen und vorschlagen").click()
    expect(panel).to_contain_text("3.400,50")
    panel.get_by_role("button", name="Freigeben").click()

    expect(panel.locator("article")).to_have_count(2)
    pdf = page.request.get(panel.locator(".notice a.button").get_attribute("href"))
    assert pdf.body().startswith(b"%PDF")
    panel.get_by_role("button", name="Freigeben").click()
    expect(panel.locator("article").first.locator(".notice")).to_contain_text(".eml")


def test_stop_ends_the_run_and_not_only_the_display(page, model):
    model.delay = 600
    model.will_say({"tools": ["chat"]})
    page.goto("/chat")
    say(page, "Hello")
    expect(page.locator(".working")).to_contain_text("thinking…")
    until(lambda: model.prompts)
    page.reload()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".answer")).to_have_text("Stopped.")


def test_text_stays_text(page, office, model):
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    firm.set_up(office)
    office.proposals.create("invoice.issue", {**firm.DRAFT, "note": markup})
    model.will_say({"tools": ["chat"]}, markup)
    page.goto("/chat")
    say(page, markup)
    expect(page.locator(".trace")).to_be_visible()
    expect(page.locator(".answer")).to_contain_text(markup)
    expect(page.locator("main b, main img")).to_have_count(0)
    page.goto("/")
    expect(page.locator("article")).to_contain_text(markup)

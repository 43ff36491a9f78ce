"""A page that waits for long work says so, in Chromium."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.people import client, person
from vieraugen.desks.claims.imports import importing
from vieraugen.models.model import Readiness
from vieraugen.services.search import meaning
from vieraugen.texts import verbatim

CLAIMS = {"name": "c.csv", "mimeType": "text/csv", "buffer": b"claim_number,status\nS-1,open\n"}
expect.set_options(timeout=30_000)


@pytest.fixture
def go_on(monkeypatch):
    """An import stands still at its first report of progress, until this is set."""
    event, run = threading.Event(), importing.run

    def held(ctx, table, progress):
        return run(ctx, table, lambda share: (progress(share), event.wait(120)))

    monkeypatch.setattr(importing, "run", held)
    yield event
    event.set()


def test_a_long_import_shows_how_far_it_is(page, go_on):
    page.goto("/claims/import")
    page.locator("[name=file]").set_input_files(CLAIMS)
    page.get_by_role("button", name="preview").click()
    page.wait_for_url("**/claims/import/*")
    seen = []
    page.expose_function("saw", lambda share: (seen.append(share), go_on.set()))
    # Playwright cannot look into a page that waits for the next one.
    page.evaluate("""() => {
        const bar = document.querySelector("#sending progress");
        setInterval(() => bar.checkVisibility() && bar.value && saw(bar.value), 50);
    }""")
    page.locator("[name=import]").click()
    page.wait_for_url("**/claims/import")
    assert seen[0] == 0.5
    expect(page.locator("main")).to_contain_text("c.csv")
    expect(page.locator("#sending")).to_be_hidden()


def test_after_a_download_the_form_can_be_sent_again(page):
    page.goto("/audit")
    for _ in range(2):
        with page.expect_download():
            page.get_by_role("button", name="JSON Lines").click()
        expect(page.locator("form[aria-busy]")).to_have_count(0)
    expect(page.locator("#sending")).to_be_hidden()


def test_nobody_sees_the_work_of_somebody_else(ctx, web):
    web.cookies.set("work", "7")
    web.get("/", headers={"Accept": "text/html"})
    assert web.get("/progress/7").json()["state"] == "ended"
    colleague = client(person(ctx, "Kim", invoicing="view"))
    assert colleague.get("/progress/7").json()["state"] == "unknown"


def test_the_models_download_is_shown_until_it_is_done(page, model, monkeypatch):
    states = [Readiness("preparing", verbatim("Downloading"), 0.25)]
    monkeypatch.setattr(model, "readiness", lambda: states[-1])
    page.goto("/")
    bar = page.get_by_role("progressbar", name="Downloading")
    expect(bar).to_have_attribute("value", "0.25")
    states.append(Readiness("preparing", verbatim("Downloading"), 0.5))
    expect(bar).to_have_attribute("value", "0.5")
    states.append(Readiness("ready"))
    expect(bar).to_have_count(0)


def test_documents_say_how_much_is_still_to_be_indexed(web, monkeypatch):
    web.post("/documents", files={"files": ("lease.txt", b"Three months' notice.")})
    assert "still to be read" not in web.get("/documents").text
    monkeypatch.setattr(meaning, "is_on", lambda _: True)
    for path in ("/documents", "/documents/indexing"):
        assert "by meaning: 1" in web.get(path).text

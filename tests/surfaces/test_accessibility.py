"""axe-core reads the demo's pages in Chromium."""

import re
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import firm
from vieraugen.opening import fill_with_demo

AXE = Path(__file__).parents[1] / "support/axe/node_modules/axe-core/axe.min.js"
RUN_AXE = "axe.run({preload: false, resultTypes: ['violations']}).then(found => found.violations)"
PATHS = "links => links.map(link => link.getAttribute('href').split(/[?#]/)[0])"
MAIN_DETAILS = {
    "/bills/N",
    "/claims/N",
    "/contacts/N",
    "/council/N",
    "/exercises/N",
    "/invoices/N",
    "/mail/N",
    "/new/invoice.issue",
    "/proposals/N",
}


@dataclass(frozen=True)
class Look:
    language: str
    scheme: str
    width: int


LOOKS = [Look(*each) for each in product(("de", "en"), ("light", "dark"), (1280, 375))]
OPPOSITES = [LOOKS[0], LOOKS[-1]]


@pytest.fixture
def checker(page):
    if not AXE.exists():
        pytest.skip("needs: npm install --ignore-scripts --prefix tests/support/axe")
    page.add_init_script(path=AXE)
    return page


@pytest.fixture
def filled(ctx):
    fill_with_demo(ctx)


@pytest.fixture
def demo(filled, checker):
    """Filled before the login, whose audit entry would make the home count as used."""
    return checker


def shape(path):
    return re.sub(r"\d+", "N", path)


def faults_of(page, path, look):
    page.context.add_cookies(
        [{"name": "language", "value": look.language, "domain": "127.0.0.1", "path": "/"}]
    )
    page.emulate_media(color_scheme=look.scheme)
    page.set_viewport_size({"width": look.width, "height": 760})
    assert page.goto(path).ok, path
    for violation in page.evaluate(RUN_AXE):
        if violation["impact"] in ("serious", "critical"):
            yield f"{path}, {look}: {violation['id']} in {violation['nodes'][0]['html']}"
    if page.evaluate("document.documentElement.scrollWidth") > look.width:
        yield f"{path}, {look}: wider than the window"


def walk(page, looks, wanted):
    """Checks the navigation's pages, and one of each wanted shape that they lead to."""
    paths = page.eval_on_selector_all(".sidebar nav a", PATHS)
    seen, faults = set(paths), []
    for path, look in zip(paths, cycle(looks)):
        faults += faults_of(page, path, look)
        for link in page.eval_on_selector_all("a[href^='/']", PATHS):
            if shape(link) not in seen:
                seen.add(shape(link))
                if wanted(link):
                    paths.append(link)
    assert seen >= MAIN_DETAILS
    return faults


def test_the_main_pages_have_no_serious_fault(demo):
    assert walk(demo, LOOKS, lambda link: shape(link) in MAIN_DETAILS) == []


def test_the_login_page_has_no_serious_fault(checker):
    checker.context.clear_cookies()
    assert [fault for look in OPPOSITES for fault in faults_of(checker, "/login", look)] == []


def test_an_exercise_in_play_has_no_serious_fault(demo):
    demo.goto("/exercises/1")
    demo.locator("[formaction='/exercises/plays']").click()
    seat = demo.locator("a[href*='/join/']").first.get_attribute("href")
    console = demo.url.removesuffix("/teams")
    demo.goto(console)
    demo.locator("[formaction$='/resume']").click()
    faults = list(faults_of(demo, seat, OPPOSITES[0]))
    demo.locator("[name=name]").fill("Kim")
    demo.locator("#decide button").click()
    paths = [seat, console, f"{console}/teams", f"{console}/review", "/exercises/plays/1/report"]
    for path, look in zip(paths, cycle(reversed(OPPOSITES))):
        faults += faults_of(demo, path, look)
    assert faults == []


def test_a_chat_with_a_table_a_card_and_a_question_has_no_serious_fault(checker, office, model):
    firm.set_up(office)
    line = {"quantity": "2 Tage", "item": "Schulung", "price": "800"}
    checker.goto("/chat")
    for request, *replies, shown in [
        ("Welche Kunden haben wir?", {"tools": ["find_contact"]}, {}, ".answer table"),
        (
            "Rechnung an Müller GmbH: 2 Tage Schulung zu 800 Euro",
            *({"tools": ["draft_invoice"]}, {"to": "Müller GmbH", "lines": [line]}),
            *({"fault": "none"}, "#panel article"),
        ),
        (
            "Rechnung an Müller: 2 Tage Schulung zu 800 Euro",
            *({"tools": ["draft_invoice"]}, {"to": "Müller", "lines": [line]}),
            *({"fault": "none"}, ".answer .choices"),
        ),
    ]:
        model.will_say(*replies)
        checker.locator("#composer textarea").fill(request)
        checker.keyboard.press("Enter")
        checker.locator(shown).first.wait_for()
        checker.locator("[data-run]").wait_for(state="detached")
    assert [fault for look in OPPOSITES for fault in faults_of(checker, checker.url, look)] == []


@pytest.mark.parametrize("path", ["/start", "/settings/mail"])
def test_a_new_firms_first_pages_fit_a_phone(checker, path):
    assert list(faults_of(checker, path, Look("de", "dark", 375))) == []


def test_a_field_without_a_label_would_be_found(checker):
    checker.route("**/bare", lambda route: route.fulfill(body="<input>", content_type="text/html"))
    assert any(": label in <input>" in fault for fault in faults_of(checker, "/bare", LOOKS[0]))


@pytest.mark.soak
@pytest.mark.parametrize("look", LOOKS, ids=str)
def test_no_page_has_a_serious_fault_in_any_look(demo, look):
    def is_page(link):
        answer = demo.request.get(link)
        return answer.ok and b'class="sidebar"' in answer.body()

    assert walk(demo, [look], is_page) == []


@pytest.mark.parametrize("height", [500, 760])
def test_the_offices_own_pages_stay_in_sight_in_a_low_window(page, height):
    page.set_viewport_size({"width": 1280, "height": height})
    for path in ("/people", "/audit", "/operations", "/settings", "/account"):
        expect(page.locator(f".sidebar a[href='{path}']")).to_be_in_viewport(ratio=1)

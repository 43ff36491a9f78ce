"""axe-core reads the demo's pages in Chromium."""

import re
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

import pytest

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


def test_the_long_hints_of_the_mail_settings_fit_a_phone(checker):
    assert list(faults_of(checker, "/settings/mail", Look("de", "dark", 375))) == []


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
    from playwright.sync_api import expect

    page.set_viewport_size({"width": 1280, "height": height})
    for path in ("/people", "/audit", "/operations", "/settings", "/account"):
        expect(page.locator(f".sidebar a[href='{path}']")).to_be_in_viewport(ratio=1)

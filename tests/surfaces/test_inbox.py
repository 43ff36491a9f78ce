import pytest
from playwright.sync_api import expect

from tests.support.browser import app_for, login_path, serving
from tests.support.cards import card
from tests.support.people import client, person
from vieraugen import Office

PATIENTLY = {"timeout": 60_000}


@pytest.fixture
def colleague(chromium, ctx):
    """Another person's browser, on another server that shares only the database."""
    boss = person(ctx, "Boss", invoicing="approve")
    with (
        Office.open() as other,
        serving(app_for(other.ctx)) as address,
        chromium.new_context(base_url=address) as context,
    ):
        page = context.new_page()
        page.goto(login_path(boss))
        yield page


def test_two_browsers_see_each_others_work(office, ctx, page, colleague):
    for name in ("Birke", "Ulme", "Eiche", "Linde"):
        card(ctx, name)
    page.goto("/")
    colleague.goto("/")
    page.get_by_label("Select proposal 1").check()
    page.get_by_label("Select proposal 2").check()
    colleague.get_by_label("Select proposal 4").check()
    colleague.get_by_role("button", name="Approve selected").click()
    expect(page.locator("#entry-4")).to_have_count(0, **PATIENTLY)

    colleague.goto("/proposals/2")
    office.proposals.edit(2, {"name": "Pappel"})
    expect(page.locator("#entry-2 > details > summary")).to_contain_text("Pappel", **PATIENTLY)
    expect(page.get_by_label("Select proposal 2")).not_to_be_checked()
    expect(page.get_by_label("Select proposal 1")).to_be_checked()
    expect(colleague.locator("#outdated")).to_be_visible(**PATIENTLY)
    expect(colleague.locator("#proposal-2")).to_contain_text("Ulme")

    colleague.goto("/?show=mine")
    page.locator("#several select").select_option(label="Boss")
    page.get_by_role("button", name="Assign selected").click()
    expect(colleague.locator("#entry-1")).to_contain_text("with Boss", **PATIENTLY)


def test_cards_are_decided_by_keyboard_alone(office, ctx, page):
    for name in ("Birke", "Ulme", "Eiche"):
        card(ctx, name)
    page.goto("/")
    page.keyboard.type("jjrWrong address")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.keyboard.type("ja")
    assert office.proposals.get(3).status == "open"
    with page.expect_navigation():
        page.keyboard.press("Enter")
    decided = [(c.status, c.reason) for c in office.proposals.list()]
    assert decided == [("done", ""), ("rejected", "Wrong address"), ("open", "")]


def test_a_card_that_is_held_back_is_shown_whole(ctx, web):
    card(ctx, "Birke"), card(ctx, "Ulme", "warning")
    shown = web.post("/inbox/approve", data={"card": ["1:1", "2:1"]}).text
    assert "held back" in shown
    assert "Look twice." in shown
    assert web.post("/inbox/approve").status_code == 422


def test_the_inbox_pages_and_shows_only_what_one_may_see(ctx, web):
    for number in range(21):
        card(ctx, f"<b>Birke {number}</b>")
    assert web.get("/").text.count('class="entry"') == 20
    last = web.get("/?page=2&text=birke&desk=invoicing&asked_by=me&status=").text
    assert "&lt;b&gt;Birke 0" in last
    assert last.count('class="entry"') == 1
    handler = client(person(ctx, "Handler", claims="approve"))
    assert "Birke" not in handler.get("/?desk=invoicing").text
    assert handler.get("/proposals/1").status_code == 403
    assert "/approve" not in client(person(ctx, invoicing="view")).get("/proposals/1").text


@pytest.mark.parametrize(
    "query", ["status=gone", "findings=x", "desk=x", "action=x", "assignee=99999999999", "page=0"]
)
def test_an_unknown_filter_is_refused(web, query):
    assert web.get(f"/?{query}").status_code in (404, 422)

from playwright.sync_api import expect

from vieraugen.desks.invoicing import demo

PAGES = ["", "/open", "/payments", "/bank", "/exports", "/takeover"]


def test_every_page_opens_in_an_empty_home(web):
    assert [web.get(f"/books{path}").status_code for path in PAGES] == [200] * len(PAGES)
    refused = web.post("/books/exports", data={"first": "2026-01-01", "last": "2026-01-31"})
    assert (refused.status_code, "adviser" in refused.text) == (422, True)


def test_a_month_end_in_the_browser(page, office):
    demo.fill(office.ctx)
    page.goto("/books")
    expect(page.locator("svg.chart")).to_have_count(3)
    before = len(office.books.open_items())
    page.get_by_role("link", name="Bank statement").click()
    page.get_by_role("button", name="Approve the ticked ones").click()
    expect(page.get_by_role("button", name="Approve the ticked ones")).to_have_count(0)
    assert len(office.books.open_items()) == before - 1
    page.get_by_role("link", name="Open items").click()
    page.get_by_role("button", name="Propose the reminders").click()
    expect(page.get_by_role("link", name="waits for approval").first).to_be_visible()
    page.get_by_role("link", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").last.click()
    assert download.value.path().read_bytes().startswith(b"PK")

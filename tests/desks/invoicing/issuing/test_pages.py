from decimal import Decimal

from playwright.sync_api import expect

from tests.desks.invoicing.issuing.firm import approve, draft, issue, latest, line


def test_empty_lists_say_what_to_do_next(web):
    for path in ("/invoices", "/invoices/recurring", "/offers", "/articles"):
        assert 'class="empty"' in web.get(path).text


def test_what_does_not_exist_is_not_found(web):
    for path in ("/invoices/7", "/offers/7", f"/invoices/{10**30}", "/invoices/7/correct"):
        assert web.get(path).status_code == 404


def test_an_invoices_text_stays_text_and_each_of_its_forms_opens(office, web):
    issue(office, line(description="<script>alert(1)</script>"))
    for path in ("", "/copy", "/recur", "/correct", "/credit"):
        assert "&lt;script&gt;alert(1)" in web.get(f"/invoices/1{path}").text
    assert "RE-2027-0001.pdf" in web.get("/invoices/1/mail").text


def test_an_offer_turns_into_a_proposed_invoice(office, web):
    approve(office, office.proposals.create("offer.issue", draft()))
    assert "480" in web.get("/offers/1/instalment?percent=30").text
    web.post("/offers/1/invoice")
    assert office.proposals.list("open")[0].payload["offer"] == "AN-2027-0001"


def test_a_logo_that_cannot_be_read_gets_a_message(web):
    answer = web.post("/invoices/logo", files={"logo": ("logo.png", b"no picture")})
    assert answer.status_code == 422 and "logo.png" in answer.text


def test_a_person_corrects_an_invoice_in_the_browser(office, page):
    issue(office, line("100", description="Schulung\nzwei Gruppen"))
    page.goto("/invoices")
    page.get_by_role("link", name="RE-2027-0001").click()
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Correct").click()
    page.get_by_label("Quantity").fill("3")
    page.locator("form.card button.primary").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("RE-2027-0002 to Müller GmbH is issued").first).to_be_visible()
    corrected = latest(office)
    assert (corrected.kind, corrected.amount_due) == ("correction", Decimal(357))
    assert corrected.lines[0].description == "Schulung\nzwei Gruppen"

from playwright.sync_api import expect

from tests.support.books import upload


def test_a_contact_is_imported_found_changed_and_shown_as_text(page, office):
    page.goto("/contacts/import")
    content = upload("Name;Ort;Telefon\n<b>Falk</b> AG;Kiel;0431 5\nOstwald;Ulm;\n").content
    page.set_input_files(
        "[name=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".notice")).to_contain_text("2 new")
    page.goto("/contacts?q=kie")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="<b>Falk</b> AG").click()
    page.get_by_role("link", name="Change a contact").click()
    page.fill("[name=phone]", "")
    page.fill("[name=city]", "Bonn")
    page.get_by_role("button", name="Review the change").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("main")).to_contain_text("has been changed")
    contact = office.contacts.get("Falk")
    assert (contact.city, contact.phone) == ("Bonn", "")

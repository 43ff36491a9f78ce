import re

from playwright.sync_api import expect

from vieraugen.desks.claims import demo

EXPORT = "Schadennummer;Name;Gesamtbetrag;Eingang\nA-1;<i>Horn</i>;1.200;01.03.2026\n"


def listed(response):
    return re.findall(r'<td><a href="/claims/\d+">([^<]+)', response.text)


def test_a_handler_imports_changes_and_settles_a_conflict(page, office):
    def upload(text):
        page.goto("/claims/import")
        file = {"name": "export.csv", "mimeType": "text/csv", "buffer": text.encode("cp1252")}
        page.set_input_files("[name=file]", file)
        page.get_by_role("button", name="On to the preview").click()

    def approve():
        page.get_by_role("button", name="Approve").click()
        expect(page.get_by_text("has been changed").first).to_be_visible()

    upload(EXPORT)
    expect(page.get_by_role("alert")).to_contain_text('row 2, column "Gesamtbetrag"')
    page.select_option("[name=decimal]", "comma")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_role("cell", name="€1,200.00")).to_be_visible()
    assert office.claims.list() == []
    page.get_by_role("button", name="Import now").click()

    page.goto("/claims/1")
    expect(page.get_by_text("<i>Horn</i>")).to_be_visible()
    page.get_by_role("link", name="Change or add").click()
    page.fill("[name=estimated_cost]", "1500")
    page.set_input_files(
        "[name=documents]", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"x"}
    )
    page.click("form.card button.primary")
    approve()

    upload(EXPORT.replace("1.200", "1.300,00"))
    page.get_by_role("button", name="Import now").click()
    page.get_by_role("link", name="Conflicts").click()
    page.get_by_role("button", name="Take the import's").click()
    approve()
    page.goto("/claims/1")
    expect(page.get_by_text("€1,500.00 → €1,300.00")).to_be_visible()
    expect(page.get_by_role("link", name="a.txt")).to_be_visible()

    page.goto("/claims/reports")
    page.select_option("[name=status]", "")
    page.get_by_role("button", name="Make a report").click()
    expect(page.frame_locator("iframe").locator("dl")).to_contain_text("€1,300.00")


def test_the_list_filters_sorts_searches_and_pages(web, bring):
    rows = (f"N{n},{'Abgelehnt' if n % 2 else 'Offen'},2026-03-01,{n},Nr {n}%\n" for n in range(60))
    bring("claim_number,status,received_at,estimated_cost,description\n" + "".join(rows))
    assert listed(web.get("/claims?page=2")) == [f"N{n}" for n in range(9, -1, -1)]
    assert listed(web.get("/claims?status=open&sort=estimated_cost&ascending=1"))[:2] == [
        "N0",
        "N2",
    ]
    assert listed(web.get("/claims", params={"search": "nr 59%"})) == ["N59"]
    assert listed(web.get("/claims?search=n5")) == ["N5"]
    assert "No claim matches" in web.get("/claims?since=2026-03-02").text
    assert web.get("/claims?sort=nothing").status_code == 422
    assert web.get("/claims/export?status=open").content.startswith(b"PK")


def test_the_work_list_is_by_assignee_and_follow_up_date(web, bring):
    bring(
        "claim_number,status,assignee,follow_up_on\n"
        "A,Eingegangen,Nord,\nB,Abgelehnt,Nord,2020-01-02\nC,In Prüfung,Nord,2020-01-01\n"
        "D,Eingegangen,Süd,2020-01-01\nE,Freigegeben,Nord,\n"
    )
    assert listed(web.get("/claims/work?assignee=Nord")) == ["C", "B", "A"]


def test_a_status_change_is_only_a_proposal(web, office, ctx):
    demo.fill(ctx)
    assert "Freigegeben" in web.post("/claims/48/status", data={"status": "Freigegeben"}).text
    assert office.claims.get("#48").status == "Eingegangen"
    assert "Waiting for approval" in web.get("/claims/48").text


def test_empty_pages_say_what_to_do_and_a_wrong_file_is_refused(web):
    for path in ("", "/work", "/reports", "/conflicts"):
        assert 'class="empty"' in web.get(f"/claims{path}").text
    refused = web.post("/claims/import", files={"file": ("scan.pdf", b"%PDF-1.7")})
    assert refused.status_code == 422 and "neither a CSV nor an Excel file" in refused.text

import io
from email.message import EmailMessage

from PIL import Image

from tests.desks.claims.triage.cases import DETAILS, NOTICE, open_claim, reading, waiting
from tests.services.mail.letters import letter, receive
from vieraugen.desks.claims.triage import background


def test_a_handler_uploads_triages_approves_and_answers(page, office, model):
    page.goto("/mail")
    assert "No mail yet" in page.inner_text("main")
    files = {"notice.eml": letter(NOTICE, "<b>Unfall</b>"), "broken.eml": b"x"}
    uploads = [{"name": n, "mimeType": "message/rfc822", "buffer": c} for n, c in files.items()]
    page.set_input_files("[name=files]", uploads)
    page.get_by_role("button", name="Import").click()
    assert "broken.eml is not a mail" in page.inner_text(".notice.error")

    page.get_by_role("button", name="Triage the new ones (1)").click()
    page.get_by_text("triaging mail 1 of 1").wait_for()
    model.will_say(reading("new_damage", **DETAILS))
    office.ctx.jobs.run(background.JOB, "")
    page.get_by_role("link", name="Show the results").click()
    page.get_by_role("link", name="<b>Unfall</b>").click()
    page.get_by_role("button", name="Approve").first.click()
    page.get_by_role("link", name="VA-000001").wait_for()

    page.get_by_role("link", name="Reply", exact=True).click()
    page.fill("[name=body]", "Wir melden uns.")
    page.locator("main button.primary").click()
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("The mail was not sent").first.wait_for()
    page.goto("/mail/sent")
    assert "Re: <b>Unfall</b> .eml\tOnly saved" in page.inner_text("tbody")


def test_html_mail_shows_its_own_picture_and_asks_no_other_address(page, office):
    picture, message = io.BytesIO(), EmailMessage()
    Image.new("RGB", (7, 7)).save(picture, "PNG")
    message["From"] = "eva@example.org"
    html = '<b>Hi</b><img src="cid:p"><img src="/tracker.png"><script>document.title="x"</script>'
    message.set_content(html, subtype="html")
    message.add_related(picture.getvalue(), "image", "png", cid="<p>")
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    page.goto(f"{receive(office, message.as_bytes()).link}?html=true")
    assert page.inner_text(".mail-body b") == "Hi"
    assert page.locator(".mail-body img").first.evaluate("img => img.naturalWidth") == 7
    assert page.title() != "x"
    assert not any("tracker" in url for url in asked)


def test_a_mail_can_be_filed_by_hand(web, office):
    open_claim(office, "S-1")
    mail = receive(office, letter(files={"foto.txt": b"x"}))
    assert web.post(f"{mail.link}/file", data={"claim": "S-9"}).status_code == 422
    web.post(f"{mail.link}/file", data={"claim": "S-1"})
    filed = waiting(office)["claim.update"].payload["documents"]
    assert [file["name"] for file in filed] == ["mail.eml", "foto.txt"]
    assert web.post(f"{mail.link}/file").url.path.endswith("/edit")

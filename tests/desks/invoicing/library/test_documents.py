from email.message import EmailMessage

import pytest

from tests.support.pdfs import encrypted, pdf_of
from vieraugen.services import documents

PLAN = {"tools": ["search_documents"]}
QUESTION = "Wie hoch ist die Kaution?"


@pytest.fixture
def lease(tmp_path):
    path = tmp_path / "Mietvertrag.pdf"
    path.write_bytes(pdf_of("Die Miete beträgt 900 Euro.", "Die Kaution beträgt 2.700 Euro."))
    return path


def test_an_answer_cites_file_and_page(office, model, lease):
    office.documents.add(lease)
    model.will_say(PLAN, {"source": "1", "answer": "Die Kaution ist 2.700 Euro."})
    answer = office.ask(QUESTION)
    assert answer.route[0] == "crm_agent"
    assert "Die Kaution ist 2.700 Euro." in answer.answer
    assert "Mietvertrag.pdf, Seite 2" in answer.answer


def test_a_figure_that_the_cited_page_lacks_is_never_shown(office, model, lease):
    office.documents.add(lease)
    model.will_say(PLAN, *[{"source": "1", "answer": "Es sind 5.000 Euro."}] * 2)
    answer = office.ask(QUESTION).answer
    assert "5.000" not in answer
    assert "Die Kaution beträgt 2.700 Euro." in answer


def test_with_nothing_found_the_model_is_not_asked_to_answer(office, model):
    model.will_say(PLAN)
    assert "nichts in den lokalen Dokumenten" in office.ask(QUESTION).answer


def test_incoming_mail_is_searched_with_its_attachments(office, lease, tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.org", "Anbei"
    mail.add_attachment(lease.read_bytes(), "application", "pdf", filename="v.pdf")
    (tmp_path / "a.eml").write_bytes(bytes(mail))
    office.mail.import_files(tmp_path / "a.eml")
    assert [hit.citation.en for hit in office.documents.search("Kaution").hits] == ["Anbei, v.pdf"]


def test_the_commands_add_search_and_remove(cli, lease, tmp_path):
    (tmp_path / "locked.pdf").write_bytes(encrypted(pdf_of("x")))
    ran = cli("documents", "add", tmp_path / "locked.pdf", lease, lease)
    assert ran.status == 1
    assert "password" in ran.err
    (listed,) = cli("documents", "list", "--json").lines
    (hit,) = cli("documents", "search", "kaution", "--json").lines
    assert (listed["pages"], hit["file"], hit["page"]) == (2, "Mietvertrag.pdf", 2)
    cli("documents", "remove", listed["id"])
    assert cli("documents", "search", "kaution", "--json").lines == []


def test_the_page_uploads_searches_and_keeps_text_as_text(web):
    assert "No documents yet" in web.get("/documents").text
    web.post("/documents", files={"files": ("a.txt", b"Die <script>Kaution</script>")})
    assert "&lt;script&gt;<mark>Kaution</mark>" in web.get("/documents?q=kautionen").text
    assert "is empty" in web.post("/documents", files={"files": ("b.txt", b"")}).text


def test_a_file_on_a_claim_is_searched_once_the_claim_is_approved(office, lease):
    with office.ctx.store.write() as db:
        file = documents.add(office.ctx, db, "Akte.pdf", "application/pdf", lease.read_bytes())
    draft = {"claimant_name": "Eva Beispiel", "description": "Wasser", "documents": [file]}
    card = office.proposals.create("claim.create", draft)
    assert not office.documents.search("Kaution").hits
    office.proposals.approve(card.id, revision=1)
    (hit,) = office.documents.search("Kaution", ["claims"]).hits
    assert hit.citation.en == "Akte.pdf, page 2"

import io
import shutil
import zipfile
from email.message import EmailMessage

import pytest
import xlsxwriter

from tests.support.pdfs import encrypted, pdf_of, scan_of
from vieraugen.errors import BadInput
from vieraugen.services.extract import LARGEST_FILE, extract


def docx(body: str) -> bytes:
    file = io.BytesIO()
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", f'<document xmlns="{namespace}">{body}</document>')
    return file.getvalue()


def test_a_pdf_is_read_page_by_page():
    pages = extract("a.pdf", pdf_of("Größe zählt", "", "Dritte Seite")).pages
    assert [(page.number, page.text) for page in pages] == [(1, "Größe zählt"), (3, "Dritte Seite")]


def test_word_gives_pages_table_rows_and_no_deleted_text():
    cell = "<tc><p><r><t>{}</t></r></p></tc>".format
    body = (
        "<p><r><t>Mie</t></r><del><r><delText>alt</delText></r></del><ins><r><t>te</t></r></ins></p>"
        f"<p><r><lastRenderedPageBreak/></r></p><tbl><tr>{cell('Kaution')}{cell('900')}</tr></tbl>"
    )
    pages = extract("a.docx", docx(body)).pages
    assert [(page.number, page.text) for page in pages] == [(1, "Miete"), (2, "Kaution | 900")]


def test_a_workbook_is_read_sheet_by_sheet():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        workbook.add_worksheet("Preise").write_row(0, 0, ["Schulung", 800])
    (page,) = extract("a.xlsx", file.getvalue()).pages
    assert (page.part, page.text) == ("Preise", "Schulung | 800")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_text_keeps_its_umlauts(encoding):
    assert extract("a.txt", "Grüße\r\n5 €".encode(encoding)).text == "Grüße\n5 €"


def test_html_loses_its_markup_and_scripts():
    assert extract("a.html", b"<p>Gr&uuml;n<script>x()</script></p>").text == "Grün"


def test_a_mail_is_read_with_its_attachments_and_names_those_left_unread():
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.org", "Vertrag"
    mail.set_content("Anbei.")
    mail.add_attachment(pdf_of("Laufzeit"), "application", "pdf", filename="v.pdf")
    mail.add_attachment(b"\0\1\2" * 9, "application", "octet-stream", filename="x.bin")
    read = extract("a.eml", bytes(mail))
    assert "Anbei." in read.pages[0].text
    assert (read.pages[1].part, read.pages[1].number, read.pages[1].text) == (
        "v.pdf",
        1,
        "Laufzeit",
    )
    assert "x.bin" in read.notes[0].en


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_a_scan_is_recognised():
    (page,) = extract("a.pdf", scan_of("Der Vertrag endet im Dezember")).pages
    assert page.scanned
    assert page.text == "Der Vertrag endet im Dezember"


def test_without_tesseract_a_scan_is_said_to_be_unread(monkeypatch):
    monkeypatch.setenv("PATH", "")
    read = extract("a.pdf", scan_of("Der Vertrag"))
    assert not read.pages
    assert "Install Tesseract" in read.notes[0].en


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.pdf", lambda: pdf_of("x")[:900], "truncated"),
        ("a.pdf", lambda: encrypted(pdf_of("x")), "password"),
        ("a.docx", lambda: docx("<p/>")[:60], "truncated"),
        ("a.txt", lambda: b"x" * (LARGEST_FILE + 1), "larger than 50 MB"),
        ("a.txt", lambda: b"", "empty"),
        ("a.exe", lambda: b"MZ\0\0\3" * 50, "No text can be read"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(name, make, message):
    with pytest.raises(BadInput, match=f"{name}.*{message}|{message}.*{name}"):
        extract(name, make())


def test_an_outlook_mail_that_was_cut_off_is_refused():
    with pytest.raises(BadInput, match=r"cut\.msg"):
        extract("cut.msg", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(2000))

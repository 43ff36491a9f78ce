import io
import shutil
import zipfile
from email.message import EmailMessage

import pikepdf
import pypdfium2
import pytest
import xlsxwriter

from tests.support.pdfs import encrypted, pdf_of, scan_of
from vieraugen.errors import BadInput
from vieraugen.services.extract import LARGEST_FILE, extract, files_in

needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract"), reason="Tesseract is not installed"
)
SENTENCE = "Bitte zahlen Sie den Betrag bis Ende Dezember auf unser Konto. "


def docx(body, namespace="http://schemas.openxmlformats.org/wordprocessingml/2006/main"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", f'<document xmlns="{namespace}">{body}</document>')
    return file.getvalue()


def saved(document, *options, **named):
    file = io.BytesIO()
    document.save(file, *options, **named)
    return file.getvalue()


def paper():
    with pypdfium2.PdfDocument(pdf_of(SENTENCE * 6)) as document:
        return document[0].render(scale=2).to_pil().convert("L").crop((0, 0, 1190, 400))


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


def test_word_in_strict_open_xml_is_read():
    strict = docx("<p><r><t>Miete</t></r></p>", "http://purl.oclc.org/ooxml/wordprocessingml/main")
    assert extract("a.docx", strict).text == "Miete"


def test_what_was_typed_into_a_pdf_form_is_read():
    form = pikepdf.open(io.BytesIO(pdf_of("Schadenhöhe:")))
    field = pikepdf.Object.parse(
        b"<< /Subtype /Widget /FT /Tx /T (sum) /V (238,00) /Rect [200 750 300 775] /F 4"
        b" /DA (/Helv 12 Tf) >>"
    )
    form.pages[0].Annots = [form.make_indirect(field)]
    form.Root.AcroForm = pikepdf.Object.parse(
        b"<< /NeedAppearances true"
        b" /DR << /Font << /Helv << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>"
    )
    form.Root.AcroForm.Fields = form.pages[0].Annots
    form.generate_appearance_streams()
    assert extract("a.pdf", saved(form)).text.split() == ["Schadenhöhe:", "238,00"]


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


@needs_tesseract
def test_a_scan_is_recognised():
    (page,) = extract("a.pdf", scan_of("Der Vertrag endet im Dezember")).pages
    assert page.scanned
    assert page.text == "Der Vertrag endet im Dezember"


@needs_tesseract
@pytest.mark.parametrize(
    "save",
    [
        lambda page: saved(page.rotate(180), "PNG"),
        lambda page: saved(page.rotate(90, expand=True), "JPEG"),
        lambda page: saved(
            page.convert("I").point(lambda g: g * 200 + 9000).convert("I;16"), "TIFF"
        ),
        lambda page: saved(page, "MPO", save_all=True, append_images=[page]),
    ],
    ids=["upside down", "sideways", "16-bit grey", "with a preview"],
)
def test_a_scan_reads_the_same_however_it_was_made(save):
    (page,) = extract("scan", save(paper())).pages
    assert page.text.startswith(SENTENCE)


@needs_tesseract
def test_every_page_of_a_fax_is_read():
    fax = saved(paper(), "TIFF", save_all=True, append_images=[paper()])
    assert [page.number for page in extract("fax.tif", fax).pages] == [1, 2]


@needs_tesseract
def test_a_picture_that_breaks_off_inside_is_refused():
    start, mark, rest = saved(paper(), "PNG").partition(b"IDAT")
    with pytest.raises(BadInput, match="damaged"):
        extract("a.png", start[:-4] + (100).to_bytes(4) + mark + rest[:100] + bytes(500))


def test_a_page_of_outlines_counts_as_a_scan(monkeypatch):
    monkeypatch.setenv("PATH", "")
    printed = pikepdf.open(io.BytesIO(pdf_of("")))
    printed.pages[0].Contents = printed.make_stream(b"10 10 m 15 20 l 20 10 l f " * 100)
    assert "Install Tesseract" in extract("a.pdf", saved(printed)).notes[0].en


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


def test_a_mail_is_told_from_an_outlook_mail_by_its_content(shared_data):
    outlook = (shared_data / "mail/msg/tst_unicode.msg").read_bytes()
    assert "Char-å-Char" in extract("a.eml", outlook).text
    plain = b"Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\n\nHallo"
    assert extract("a.msg", plain).text.split() == ["Grüße", "Hallo"]


def test_a_folder_is_read_without_what_is_hidden_in_it(tmp_path):
    folder = tmp_path / ".mine"
    for name in ("a.txt", "._a.txt", "~$b.docx", ".Trash/c.txt", "2026/d.PDF"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    assert [file.name for file in files_in([folder])] == ["d.PDF", "a.txt"]

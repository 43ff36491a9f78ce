import io
import shutil
import subprocess

import pypdfium2
import pytest
from PIL import Image

from tests.desks.invoicing.issuing.firm import approve, cancel, issue, latest, line, propose
from vieraugen.desks.invoicing.issuing.letterhead import set_logo
from vieraugen.desks.invoicing.output.pictures import printable_logo
from vieraugen.errors import BadInput
from vieraugen.services.tables import Upload

MM = 72 / 25.4


def pages(office, invoice):
    pdf = pypdfium2.PdfDocument(office.invoices.files(invoice.number)[-1].read_bytes())
    return [page.get_textpage() for page in pdf]


def logo(mode="CMYK", format="JPEG"):
    picture = io.BytesIO()
    Image.new(mode, (1200, 200), "navy").save(picture, format)
    return Upload("logo", picture.getvalue())


def test_the_address_and_nothing_else_shows_in_the_din_5008_window(office):
    [page] = pages(office, issue(office, buyer="Alpen AG", vat_case="intra_eu"))
    zone = page.get_text_bounded(20 * MM, (297 - 90) * MM, 105 * MM, (297 - 62.7) * MM)
    assert zone.splitlines() == ["Alpen AG", "Hauptstraße 12", "50667 Köln", "ÖSTERREICH"]


def test_a_long_invoice_repeats_its_heading_and_counts_its_pages(office):
    invoice = issue(office, *(line(description=f"Posten {n}.") for n in range(60)))
    texts = [page.get_text_bounded() for page in pages(office, invoice)]
    assert len(texts) == 3
    for number, text in enumerate(texts, 1):
        assert "Einzelpreis" in text and f"{invoice.number} · Seite {number} von 3" in text
    assert all(f"Posten {n}." in "".join(texts) for n in range(60))


def test_text_stays_text_in_any_european_script(office):
    said = ['#read("/etc/hostname") *fett* $x$', "Işık Łódź Ωμέγα Москва", "<b>&amp;</b> // @x"]
    said += ['C:\\neu\\u{41} \\"))) #panic()', "Ende \\"]
    [page] = pages(office, issue(office, *(line(description=text) for text in said)))
    assert all(text in page.get_text_bounded() for text in said)


def test_a_customer_who_reads_english_gets_the_invoice_and_the_mail_in_english(office):
    [page] = pages(office, issue(office, buyer="Oakley Inc", vat_case="export"))
    assert "Please transfer €1,600.00 by 2027-03-24" in page.get_text_bounded()
    assert office.proposals.list("open")[0].payload["subject"].startswith("Invoice RE-2027-0001")


def test_a_logo_in_16_bit_grey_keeps_its_shade():
    picture = io.BytesIO()
    Image.new("I;16", (30, 10), 100 * 257).save(picture, "PNG")
    printed = Image.open(io.BytesIO(printable_logo("logo", picture.getvalue())))
    assert printed.getpixel((0, 0)) == (100, 100, 100, 255)


def test_a_file_that_is_no_picture_is_refused_as_a_logo(ctx):
    with pytest.raises(BadInput, match="not a readable picture"):
        set_logo(ctx, Upload("logo.png", logo("RGB", "PNG").content[:60]))


@pytest.mark.skipif(not shutil.which("zbarimg"), reason="zbarimg is not installed")
def test_the_giro_code_scans_to_our_account_and_the_amount(office, tmp_path):
    pdf = pypdfium2.PdfDocument(office.invoices.files(issue(office).number)[0].read_bytes())
    pdf[0].render(scale=3).to_pil().save(tmp_path / "page.png")
    command = ["zbarimg", "--quiet", "--raw", "--nodbus", tmp_path / "page.png"]
    scanned = subprocess.run(command, capture_output=True, text=True).stdout.split("\n")
    assert scanned[:4] == ["BCD", "002", "1", "SCT"]
    assert scanned[5:8] == ["Beispiel Beratung GmbH", "DE89370400440532013000", "EUR1904.00"]
    assert scanned[10] == "RE-2027-0001"


@pytest.mark.skipif(not shutil.which("verapdf"), reason="veraPDF is not installed")
def test_verapdf_accepts_the_pdfs(office):
    issued = [issue(office, buyer="Stadt Musterstadt")]
    set_logo(office.ctx, logo())
    issued.append(issue(office, *[line(description="Işık Ωμέγα\nМосква")] * 40))
    approve(office, cancel(office, issued[-1].number))
    set_logo(office.ctx, logo("RGBA", "PNG"))
    issued += [latest(office), issue(office, language="en")]
    files = [office.invoices.files(invoice.number)[-1] for invoice in issued]
    command = ["verapdf", "--flavour", "3b", "--format", "text", "--verbose", *files]
    report = subprocess.run(command, capture_output=True, text=True).stdout
    assert report.count("PASS ") == len(files), report


def test_a_correction_does_not_invite_paying_twice(office):
    corrected = issue(office, line("700"), kind="correction", refers_to=issue(office).number)
    text = pages(office, corrected)[0].get_text_bounded()
    assert "schon gezahlt" in " ".join(text.split()) and "GiroCode" not in text


@pytest.mark.parametrize(
    ("quantity", "language", "unit"),
    [(1, "de", "Stunde"), (3, "de", "Stunden"), (3, "en", "hours")],
)
def test_an_articles_unit_fits_the_quantity_and_the_language(office, quantity, language, unit):
    article = {"name": "Montage", "unit": "Stunde", "unit_price": 68}
    approve(office, office.proposals.create("article.save", article))
    card = propose(office, {"description": "Montage", "quantity": quantity}, language=language)
    assert card.payload["lines"][0]["unit"] == unit


def test_the_usual_closing_text_gives_way_to_an_invoices_own_note(office):
    office.configure("company", {"standard_note": "Es gelten unsere AGB."})
    notes = [propose(office, note=note).payload["note"] for note in ("", "Danke")]
    assert notes == ["Es gelten unsere AGB.", "Danke"]

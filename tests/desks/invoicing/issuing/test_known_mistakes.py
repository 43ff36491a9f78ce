"""Nine mistakes that other invoice programs have made."""

import re
from decimal import Decimal

import pikepdf
import pytest
from lxml import etree

from tests.desks.invoicing.issuing.firm import issue, line, read_back
from vieraugen.desks.invoicing.output import xml
from vieraugen.desks.invoicing.receiving import reading
from vieraugen.desks.invoicing.rules.formats import parse

XRECHNUNG = ["xrechnung_cii", "xrechnung_ubl"]


def test_the_amount_due_equals_the_gross_prices_that_were_quoted(office):
    read = read_back(issue(office, *[line("9.99")] * 3, prices_are_gross=True))
    assert read.amount_due == Decimal("29.97")
    assert read.rounding and read.total_gross + read.rounding == read.amount_due


def test_a_discount_on_the_whole_invoice_is_split_by_rate(office):
    invoice = issue(office, line("200"), line("100", vat_rate="7"), discount_amount="10")
    read = read_back(invoice)
    assert [str(discount.amount) for discount in read.adjustments] == ["-6.67", "-3.33"]
    assert [(str(t.taxable), str(t.vat)) for t in read.taxes] == [
        ("193.33", "36.73"),
        ("96.67", "6.77"),
    ]


def test_lines_are_rounded_half_up_and_vat_is_taken_once_per_rate(office):
    read = read_back(issue(office, *[line("0.125")] * 10))
    assert (read.total_net, read.total_vat) == (Decimal("1.30"), Decimal("0.25"))


@pytest.mark.parametrize(
    ("case", "buyer", "words"),
    [
        ("small_business", "Müller GmbH", "§ 19 UStG"),
        ("intra_eu", "Alpen AG", "innergemeinschaftliche Lieferung"),
        ("reverse_charge", "Alpen AG", "Steuerschuldnerschaft des Leistungsempfängers"),
    ],
)
def test_the_reason_for_no_vat_stands_in_the_breakdown(office, case, buyer, words):
    [tax] = read_back(issue(office, vat_case=case, buyer=buyer)).taxes
    assert words in tax.exemption


@pytest.mark.parametrize("format", ["zugferd", *XRECHNUNG])
def test_a_line_that_is_not_subject_to_vat_has_no_rate(office, format):
    read = read_back(issue(office, vat_case="not_taxable", format=format, buyer_reference="7"))
    assert (read.lines[0].vat_category, read.lines[0].vat_rate) == ("O", None)
    assert (read.seller.vat_id, read.buyer.vat_id) == (None, None)


@pytest.mark.parametrize("format", XRECHNUNG)
def test_skonto_is_written_in_the_form_that_xrechnung_wants(office, format):
    invoice = issue(office, skonto_percent="2", skonto_days=14, format=format, buyer_reference="7")
    assert re.search(rb"\n#SKONTO#TAGE=14#PROZENT=2\.00#\n<", xml.write(invoice))


def test_a_negative_line_has_a_negative_quantity_and_a_positive_price(office):
    refund = read_back(issue(office, line("100"), line("-15", "2"))).lines[1]
    assert (refund.quantity, refund.unit_price, refund.net) == (-2, 15, -30)


def test_xml_has_no_byte_order_mark_and_keeps_its_umlauts_in_any_declared_encoding(office):
    written = xml.write(issue(office))
    assert written.startswith(b'<?xml version="1.0" encoding="UTF-8"?>')
    latin = etree.tostring(etree.fromstring(written), encoding="ISO-8859-1")
    assert b"M\xfcller" in latin
    assert reading.read(parse(latin)).buyer.name == "Müller GmbH"


def test_the_pdf_declares_its_xml_as_receivers_expect(office):
    invoice = issue(office)
    with pikepdf.open(office.invoices.files(invoice.number)[0]) as pdf:
        [associated] = pdf.Root.AF
        assert (associated.AFRelationship, associated.UF) == ("/Alternative", "factur-x.xml")
        assert associated.EF.F.Subtype == "/text/xml"
        assert associated.EF.F.read_bytes() == xml.write(invoice)
        xmp, fx = pdf.open_metadata(), "{urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#}"
        assert xmp.pdfa_status == "3B"
        assert xmp[f"{fx}ConformanceLevel"] == "EN 16931"
        assert xmp[f"{fx}DocumentFileName"] == "factur-x.xml"

from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree

from tests.support.bills import added, changed, e_invoice
from vieraugen.desks.invoicing.rules import published, schematron
from vieraugen.desks.invoicing.rules.breach import Breach
from vieraugen.desks.invoicing.rules.check import check_xml
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.desks.invoicing.rules.xrechnung import CIUS, CLEAN_VEHICLES, EXTENSION
from vieraugen.errors import VieraugenError

P = "PEPPOL-EN16931-"
SETTLEMENT = "ram:ApplicableHeaderTradeSettlement"
DIRECT_DEBIT = {"BR-DE-30", "BR-DE-31"}
DATED_ORDER = (
    "<ram:BuyerOrderReferencedDocument><ram:FormattedIssueDateTime/>"
    "</ram:BuyerOrderReferencedDocument>"
)


@pytest.fixture(scope="module")
def samples():
    return {syntax: e_invoice(f"xrechnung_{syntax}") for syntax in ("cii", "ubl")}


@pytest.fixture(params=["cii", "ubl"])
def xml(request, samples):
    return samples[request.param]


def broken(xml, **options):
    findings = check_xml(xml, **options)
    assert all(finding.text.de and finding.text.en for finding in findings)
    return {finding.rule: finding.severity for finding in findings}


def claiming(xml, specification):
    return xml.replace(CIUS.encode(), specification.encode())


def test_a_sound_xrechnung_has_no_findings(xml):
    assert broken(xml) == {}


@pytest.mark.parametrize(
    ("path", "value", "rule", "severity"),
    [
        ("number", None, "BR-02", "error"),
        ("total_gross", "120.00", "BR-CO-15", "error"),
        ("currency", "EUX", "BR-CL-04", "error"),
        ("seller/address/country", "XX", "BR-CL-14", "error"),
        ("tax/vat", "25.00", "BR-S-09", "error"),
        ("means", None, "BR-DE-1", "error"),
        ("seller/contact", None, "BR-DE-2", "error"),
        ("seller/address/city", None, "BR-DE-3", "error"),
        ("seller/address/postcode", " ", "BR-DE-4", "error"),
        ("seller/contact/contact_name", None, "BR-DE-5", "error"),
        ("seller/contact/phone", None, "BR-DE-6", "error"),
        ("seller/contact/email", None, "BR-DE-7", "error"),
        ("buyer/address/city", None, "BR-DE-8", "error"),
        ("buyer/address/postcode", None, "BR-DE-9", "error"),
        ("tax/rate", None, "BR-DE-14", "error"),
        ("buyer_reference", None, "BR-DE-15", "error"),
        ("seller/vat_id", None, "BR-DE-16", "error"),
        ("type", "386", "BR-DE-17", "warning"),
        ("terms", "#SKONTO#TAGE=14#PROZENT=2#\n", "BR-DE-18", "error"),
        ("terms", "#SKONTO#TAGE=14#PROZENT=2.00#", "BR-DE-18", "error"),
        ("means/account", "DE03120300000000202051", "BR-DE-19", "warning"),
        ("means/means_code", "59", "BR-DE-20", "warning"),
        ("means/transfer", None, "BR-DE-23-a", "error"),
        ("means/means_code", "48", "BR-DE-24-a", "error"),
        ("means/means_code", "48", "BR-DE-24-b", "error"),
        ("means/means_code", "59", "BR-DE-25-a", "error"),
        ("means/means_code", "59", "BR-DE-25-b", "error"),
        ("type", "384", "BR-DE-26", "warning"),
        ("seller/contact/phone", "12", "BR-DE-27", "warning"),
        ("seller/contact/email", "a@b", "BR-DE-28", "warning"),
        ("process", None, f"{P}R001", "error"),
        ("buyer/electronic_address", None, f"{P}R010", "error"),
        ("seller/electronic_address", None, f"{P}R020", "error"),
        ("means/means_code", "59", f"{P}R061", "error"),
        ("line/line_net", "abc", "XSD", "error"),
    ],
)
def test_a_fault_is_reported_by_its_rule_in_both_syntaxes(xml, path, value, rule, severity):
    assert broken(changed(xml, path, value))[rule] == severity


def period(start, end):
    return (
        f"<cac:InvoicePeriod><cbc:StartDate>{start}</cbc:StartDate>"
        f"<cbc:EndDate>{end}</cbc:EndDate></cac:InvoicePeriod>"
    )


def allowance(charge="false", **values):
    inner = "".join(f"<cbc:{name}>{value}</cbc:{name}>" for name, value in values.items())
    indicator = f"<cbc:ChargeIndicator>{charge}</cbc:ChargeIndicator>"
    return f"<cac:AllowanceCharge>{indicator}{inner}</cac:AllowanceCharge>"


ATTACHMENT = (
    "<cac:AdditionalDocumentReference><cac:Attachment><cbc:EmbeddedDocumentBinaryObject "
    'filename="a" mimeCode="application/xml">QQ==</cbc:EmbeddedDocumentBinaryObject>'
    "</cac:Attachment></cac:AdditionalDocumentReference>"
)
DELIVERY = (
    "<cac:Delivery><cac:DeliveryLocation><cac:Address/></cac:DeliveryLocation></cac:Delivery>"
)


@pytest.mark.parametrize(
    ("parent", "markup", "rules"),
    [
        ("ubl:Invoice", DELIVERY, f"BR-DE-10 BR-DE-11 {P}R008"),
        ("ubl:Invoice", ATTACHMENT * 2, "BR-DE-22 BR-CL-24"),
        ("cac:PaymentMeans", "<cac:PaymentMandate/>", "BR-DE-23-b BR-DE-30 BR-DE-31"),
        ("ubl:Invoice", "<cbc:TaxCurrencyCode>EUR</cbc:TaxCurrencyCode>", f"{P}R005 {P}R054"),
        ("ubl:Invoice", allowance(Amount=1, BaseAmount=9, MultiplierFactorNumeric=5), f"{P}R040"),
        ("cac:InvoiceLine", allowance(Amount=1, MultiplierFactorNumeric=5), f"{P}R041 {P}R120"),
        ("ubl:Invoice", allowance("0", Amount=1, BaseAmount=9), f"{P}R042 {P}R043"),
        ("cac:Price", allowance("true", Amount=1, BaseAmount=9), f"{P}R044 {P}R046"),
        ("cac:Price", '<cbc:BaseQuantity unitCode="DAY">0</cbc:BaseQuantity>', f"{P}R121 {P}R130"),
        ("cac:InvoiceLine", "<cac:DocumentReference/>", f"{P}R101"),
    ],
)
def test_what_is_added_wrongly_is_reported(samples, parent, markup, rules):
    assert set(rules.split()) <= set(broken(added(samples["ubl"], parent, markup)))


def test_a_lines_period_must_lie_within_the_invoices(samples):
    xml = added(samples["ubl"], "ubl:Invoice", period("2026-02-01", "2026-02-28"))
    xml = added(xml, "cac:InvoiceLine", period("2026-01-31", "2026-03-01"))
    assert {f"{P}R110", f"{P}R111"} <= set(broken(xml))


def test_the_extension_widens_the_code_lists_under_its_own_ids(xml):
    health = changed(xml, "seller/electronic_address", schemeID="XR01")
    unknown = changed(xml, "seller/electronic_address", schemeID="XR09")
    assert broken(health) == {"BR-CL-25": "error"}
    assert broken(claiming(health, EXTENSION)) == {}
    assert broken(claiming(unknown, EXTENSION)) == {"BR-DEX-07": "error"}


def test_the_extension_checks_sub_lines_and_third_party_payments(samples):
    payment = '<cbc:PaidAmount currencyID="USD">1.005</cbc:PaidAmount>'
    xml = added(
        samples["ubl"], "ubl:Invoice", f"<cac:PrepaidPayment>{payment}</cac:PrepaidPayment>"
    )
    xml = added(claiming(xml, EXTENSION), "cac:InvoiceLine", "<cac:SubInvoiceLine/>")
    assert {f"BR-DEX-{n:02}" for n in (2, 3, 9, 10, 12, 13, 14)} <= set(broken(xml))


def test_an_invoice_for_clean_vehicles_needs_their_details(xml):
    assert set(broken(claiming(xml, CLEAN_VEHICLES))) == {f"BR-DE-CVD-0{n}" for n in (1, 2, 3)}


def test_national_rules_do_not_bind_a_plain_en_16931_invoice(xml):
    assert broken(claiming(changed(xml, "buyer_reference"), "urn:cen.eu:en16931:2017")) == {}


def test_a_finding_is_in_plain_words_and_names_its_place(xml):
    (finding,) = check_xml(changed(xml, "buyer/address/city"))
    assert finding.text.de.startswith("Es fehlt: der Ort des Käufers")
    assert "Address, XML line" in finding.message


def test_threads_each_get_their_own_findings(samples):
    files = [changed(samples["cii"], "number"), samples["ubl"]] * 8
    with ThreadPoolExecutor(8) as pool:
        assert ["BR-02" in rules for rules in pool.map(broken, files)] == [True, False] * 8


def test_stylesheets_in_a_kosit_folder_take_the_place_of_our_national_rules(samples, tmp_path):
    xml = changed(samples["ubl"], "buyer_reference")
    with pytest.raises(VieraugenError, match=r"XRechnung-UBL-validation\.xsl"):
        check_xml(xml, kosit=tmp_path)
    (tmp_path / "XRechnung-UBL-validation.xsl").write_text(
        '<s:schematron-output xsl:version="2.0" xmlns:s="http://purl.oclc.org/dsdl/svrl" '
        'xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><s:failed-assert id="BR-DE-99" '
        'flag="warning"><s:text>New.</s:text></s:failed-assert></s:schematron-output>'
    )
    assert broken(xml, kosit=tmp_path) == {"BR-DE-99": "warning"}


@pytest.mark.parametrize(
    ("parent", "markup", "rules"),
    [
        ("ram:SpecifiedTradeProduct", "<ram:Description/>", {f"{P}R008"}),
        (SETTLEMENT, "<ram:CreditorReferenceID>1</ram:CreditorReferenceID>", DIRECT_DEBIT),
        ("ram:ApplicableHeaderTradeAgreement", DATED_ORDER, {"CII-DT-027"}),
    ],
)
def test_what_kosit_and_cen_refuse_in_cii_is_an_error(samples, parent, markup, rules):
    found = broken(added(samples["cii"], parent, markup))
    assert {found.get(rule) for rule in rules} == {"error"}


@pytest.mark.parametrize("rule_set", ["ubl", "cii", "en16931", "extended"])
def test_every_business_rule_and_nearly_every_other_has_german_wording(rule_set):
    anywhere = Term(etree.Element("Invoice"), is_ubl=True)
    rules = schematron.assertions_of(published.patterns(rule_set))
    worded = (Breach(rule.id, anywhere, official=rule.message).finding() for rule in rules)
    quoted = {finding.rule for finding in worded if "Wortlaut" in finding.text.de}
    assert [rule for rule in quoted if rule.startswith("BR-")] == []
    assert len(quoted) < len(rules) / 25

import csv
import re
import socket
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.bills import changed, e_invoice
from tests.support.pdfs import encrypted, pdf_of, with_attachment
from vieraugen.desks.invoicing.receiving.examine import NOT_E_INVOICES, examine
from vieraugen.desks.invoicing.rules.xrechnung import CIUS


@pytest.fixture
def check(cli, tmp_path):
    def run(content):
        (tmp_path / "file").write_bytes(content)
        ran = cli("invoice", "check", tmp_path / "file", "--json")
        (line,) = ran.lines
        assert ran.status == (0 if line["valid"] else 1)
        return line

    return run


def rules(line):
    return {finding["rule"] for finding in line["findings"]}


@pytest.mark.parametrize("form", ["zugferd", "xrechnung_cii", "xrechnung_ubl"])
def test_every_format_gives_the_same_fields_and_needs_no_home(check, form, tmp_path, monkeypatch):
    monkeypatch.setenv("VIERAUGEN_HOME", str(tmp_path / "absent"))
    line = check(e_invoice(form))
    del line["file"], line["profile"]
    assert line == {
        "valid": True,
        "number": "R-1",
        "issue_date": "2026-03-02",
        "currency": "EUR",
        "total_gross": "119.00",
        "amount_due": "119.00",
        "findings": [],
    }
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "utf-8-sig"])
def test_a_declared_encoding_keeps_its_umlauts(check, encoding):
    declared = encoding.removesuffix("-sig")
    text = re.sub(
        r"encoding=.utf-8.", f'encoding="{declared}"', e_invoice(number="Ü-1").decode(), flags=re.I
    )
    line = check(text.encode(encoding, "xmlcharrefreplace"))
    assert (line["valid"], line["number"]) == (True, "Ü-1")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: e_invoice()[:900], "truncated or damaged in line"),
        (lambda: e_invoice("zugferd")[:-900], "truncated or damaged"),
        (lambda: encrypted(e_invoice("zugferd")), "encrypted with a password"),
        (lambda: pdf_of("Rechnung"), "holds no invoice XML"),
        (lambda: b"<" * 50_000_001, "larger than 50 MB"),
        (lambda: with_attachment(pdf_of("x"), "factur-x.xml", b" " * 50_000_001), "unpacks to"),
        (lambda: b"<a>" + b"<b></b>" * 500_001 + b"</a>", "more than 500000 elements"),
        (lambda: b"<order/>", "not an invoice"),
        (lambda: e_invoice("zugferd") + b"\n99 0 obj\n<< /Len", "truncated or damaged"),
        (lambda: b"<!DOCTYPE html><title>Login</title>", "is a web page"),
        (lambda: b"Guten Tag", "neither XML nor a PDF"),
        (lambda: b"", "is empty"),
    ],
)
def test_a_file_that_cannot_be_checked_says_why(check, make, message):
    line = check(make())
    assert not line["valid"]
    assert message in line["findings"][0]["message"]


def test_a_doctype_is_refused_and_nothing_is_fetched_or_expanded(check, tmp_path):
    (tmp_path / "private").write_text("PRIVATE")
    with socket.create_server(("127.0.0.1", 0)) as server:
        doctype = (
            f'<!DOCTYPE Invoice SYSTEM "http://127.0.0.1:{server.getsockname()[1]}/a.dtd" '
            f'[<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
        )
        xml = e_invoice().replace(b"?>", b"?>" + doctype.encode(), 1).replace(b"R-1", b"&e;")
        line = check(xml)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "DOCTYPE" in line["findings"][0]["message"]
    assert "PRIVATE" not in str(line)


def test_a_small_profile_is_read_but_does_not_count(check):
    line = check(e_invoice("xrechnung_cii").replace(CIUS.encode(), b"urn:factur-x.eu:1p0:basicwl"))
    assert (line["valid"], line["total_gross"]) == (False, "119.00")
    assert "does not count as an e-invoice" in line["findings"][0]["message"]


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"line/quantity": "3"}, "received-line-amount"),
        ({"seller/vat_id": "DE999000114"}, "received-vat-id"),
        ({"means/account": "DE03120300000000202051"}, "received-iban"),
        ({"buyer_reference": "04011000-12345-04"}, "received-leitweg-id"),
        (
            {
                "tax/vat": "19.50",
                "tax_total": "19.50",
                "total_gross": "119.50",
                "amount_due": "119.50",
            },
            "received-vat-amount",
        ),
    ],
)
def test_what_the_official_rules_let_through_is_a_warning(check, changes, rule):
    xml = e_invoice("xrechnung_cii")
    for path, value in changes.items():
        xml = changed(xml, path, value)
    line = check(xml)
    assert line["valid"]
    assert rule in rules(line)


def test_xml_merely_attached_to_a_pdf_is_read_with_warnings(check):
    line = check(with_attachment(pdf_of("x"), "rechnung.xml", e_invoice()))
    assert line["valid"]
    assert {"pdf-attachment-name", "pdf-metadata", "pdf-not-archival"} <= rules(line)


def test_a_web_page_that_a_portal_appended_to_the_pdf_does_no_harm(check):
    assert check(e_invoice("zugferd") + b"<html>" + b"<p>Portal</p>" * 1000)["valid"]


def test_one_bad_file_does_not_stop_the_others(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.XML").write_bytes(e_invoice())
    ran = cli("invoice", "check", tmp_path / "gone.xml", tmp_path / "in")
    assert ran.status == 1
    assert "cannot be opened" in ran.out
    assert "2 files: 1 valid, 1 invalid" in ran.out


@settings(max_examples=60)
@given(
    st.sampled_from(["xrechnung_cii", "xrechnung_ubl"]),
    st.sampled_from(["issue_date", "total_gross", "currency", "tax/rate", "line/quantity"]),
    st.text("0123456789.,-+eE NaN", max_size=30),
)
def test_any_value_gets_a_verdict(form, path, value):
    verdict = examine("a.xml", changed(e_invoice(form), path, value))
    assert verdict.heading.number == "R-1"


def test_the_public_samples_agree_with_their_labels(cli, shared_data):
    folder = shared_data / "einvoices"

    def table(name):
        return list(csv.DictReader((folder / name).read_text().splitlines(), delimiter="\t"))

    expected = table("EXPECTED.tsv")
    ran = cli("invoice", "check", "--json", *(folder / row["file"] for row in expected))
    lines = {row["file"]: line for row, line in zip(expected, ran.lines, strict=True)}
    for row in expected:
        line = lines[row["file"]]
        for name in ("number", "issue_date", "currency"):
            assert (line[name] or "") == row[name], row["file"]
        for name in ("total_gross", "amount_due"):
            assert Decimal(line[name] or 0) == Decimal(row[name] or 0), row["file"]
        if row["verdict"] == "valid":
            assert line["valid"] == (line["profile"] not in NOT_E_INVOICES), row["file"]
    for row in table("RULES.tsv"):
        reported = rules(lines[row["file"]])
        assert {rule.partition("(")[0] for rule in row["fails"].split()} <= reported, row["file"]
        assert not set(row["passes"].split()) & reported, row["file"]

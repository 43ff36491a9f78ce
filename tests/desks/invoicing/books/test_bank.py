import io
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.books import doubts, upload
from tests.support.postgres import on_both_databases
from vieraugen.desks.invoicing.books.references import Numbers
from vieraugen.errors import BadInput
from vieraugen.services.tables import Upload


def statement(*rows):
    lines = [f"02.03.2026;{payer};{purpose};{amount}" for payer, purpose, amount in rows]
    return upload("\n".join(["Buchungstag;Auftraggeber;Verwendungszweck;Betrag", *lines]))


def camt(*entries, version="02"):
    return (
        f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.{version}">'
        f"<BkToCstmrStmt><Stmt>{''.join(entries)}</Stmt></BkToCstmrStmt></Document>"
    )


def entry(amount, *details, side="CRDT", status="BOOK", currency="EUR", more=""):
    return (
        f'<Ntry><Amt Ccy="{currency}">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd>{more}'
        f"<Sts>{status}</Sts><BookgDt><Dt>2026-03-02</Dt></BookgDt>"
        f"<NtryDtls>{''.join(details)}</NtryDtls></Ntry>"
    )


def detail(purpose, amount="", payer="<Nm>Müller GmbH</Nm>"):
    return (
        f'<TxDtls><Amt Ccy="EUR">{amount}</Amt><RltdPties><Dbtr>{payer}</Dbtr></RltdPties>'
        f"<RmtInf><Ustrd>{purpose}</Ustrd></RmtInf></TxDtls>"
    )


def proposed(firm, file):
    cards = map(firm.office.proposals.get, firm.books.import_statement(file).proposals)
    return [(int(c.payload["invoice"][-4:]), c.payload["amount"], doubts(c)) for c in cards]


@pytest.fixture
def billed(firm):
    firm.bill(100)
    firm.bill(200)
    firm.bill(1000, buyer="Müller Bau AG", skonto_percent=2, skonto_days=10)
    return firm


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (("X", "RgNr. re 2026 0002 v. 2.3.", "238,00"), [(2, "238.00", set())]),
        (("X", "Rechnung 2026-0001", "50,00"), [(1, "50.00", set())]),
        (("X", "RE-2026-0003 abzgl. Skonto", "1.166,20"), [(3, "1166.20", set())]),
        (("X", "RE-2026-0001 RE-2026-0002", "357"), [(1, "119.00", set()), (2, "238.00", set())]),
        (("MUELLER GMBH", "Danke", "238,00"), [(2, "238.00", {"bank-guessed"})]),
        (("Müller Bau AG", "RE-2026-0001", "119,00"), [(1, "119.00", {"bank-other-payer"})]),
        (("Fremd", "Miete", "119,00"), []),
        (("Fremd", "AN-2026-0001", "119,00"), []),
        (("Fremd", "RE-2026-00012", "119,00"), []),
        (("Müller GmbH", "RE-2026-0001", "-119,00"), []),
    ],
)
def test_a_transfer_is_matched_only_on_evidence(billed, row, expected):
    assert proposed(billed, statement(row)) == expected
    assert billed.books.payments() == []


@on_both_databases
def test_overlapping_statements_and_double_payments_settle_an_invoice_once(billed):
    row = ("Müller GmbH", "RE-2026-0001", "119,00")
    [first] = billed.books.import_statement(statement(row)).proposals
    again = billed.books.import_statement(upload(camt(entry("119", detail("RE-2026-0001")))))
    assert (again.new, again.known, again.proposals) == (0, 1, ())
    twice = billed.books.import_statement(statement(row, row))
    assert (twice.new, twice.proposals, len(twice.unmatched)) == (1, (), 1)
    line = billed.approve(first).payload["bank_line"]["id"]
    draft = {"invoice": "RE-2026-0002", "amount": "119", "bank_line": line}
    assert billed.office.proposals.create("payment.record", draft).blocked


def test_a_zipped_camt_batch_is_split_and_only_booked_euro_receipts_count(billed):
    party, one = "<Pty><Nm>Müller GmbH</Nm></Pty>", detail("RE-2026-0003")
    xml = camt(
        entry(
            "357.00",
            detail("RE-2026-0001", "119"),
            detail("", "238", party),
            status="<Cd>BOOK</Cd>",
        ),
        entry("1190.00", one, status="<Cd>PDNG</Cd>"),
        entry("1190.00", one, currency="USD"),
        entry("1190.00", one, side="DBIT"),
        entry("1190.00", one, more="<RvslInd>true</RvslInd>"),
        version="08",
    )
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("2026-03-02.xml", xml)
    found = proposed(billed, Upload("auszug.zip", buffer.getvalue()))
    assert found == [(1, "119.00", set()), (2, "238.00", {"bank-guessed"})]


@pytest.mark.parametrize(
    "content",
    [
        "Auftragskonto;Buchungstag;Buchungstext;Verwendungszweck;Beguenstigter/Zahlungspflichtiger;"
        "Betrag;Waehrung;Info\nDE1;02.03.26;GUTSCHR;RE-2026-0001;M;119,00;EUR;Umsatz gebucht\n"
        "DE1;02.03.26;GUTSCHR;RE-2026-0002;M;238,00;EUR;Umsatz vorgemerkt\n",
        "Konto;DE1\n\nBuchungstag;Verwendungszweck;Soll;Haben\n02.03.2026;RE-2026-0001;;119,00\n"
        "02.03.2026;RE-2026-0002;238,00;\n",
        "Datum;Verwendungszweck;Umsatz;S/H\n2.3.2026;RE-2026-0001;119;H\n2.3.2026;RE-2026-0002;238;S\n",
    ],
)
def test_banks_lay_out_their_files_differently(billed, content):
    assert proposed(billed, upload(content)) == [(1, "119.00", set())]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (camt(entry("119", detail("RE-2026-0001")))[:-30], "not complete XML"),
        ('<!DOCTYPE d [<!ENTITY e "x">]>' + camt(), "DOCTYPE"),
        ("<Invoice/>", "not a bank statement"),
        (camt(entry("119", detail("RE-2026-0001")), entry("NaN")), "entry 2"),
    ],
)
def test_a_broken_statement_proposes_nothing(billed, content, message):
    with pytest.raises(BadInput, match=message):
        billed.books.import_statement(upload(content))
    assert billed.office.proposals.list() == []


@given(st.integers(1, 199), st.sampled_from(["-", " ", "", "/", " - "]), st.integers(0, 11))
def test_a_number_is_found_whatever_parts_it_and_wherever_a_line_breaks(counter, gap, cut):
    numbers = Numbers(f"RE-2026-{n:04}" for n in range(1, 200))
    written = gap.join(["re", "2026", f"{counter:04}"])
    purpose = f"Kd. 17, {written[:cut]} {written[cut:]} vom 02.03.2026"
    assert numbers.named_in(purpose) == [f"RE-2026-{counter:04}"]

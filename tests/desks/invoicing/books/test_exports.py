import csv
import hashlib
import io
import random
from collections import Counter
from datetime import date
from decimal import Decimal
from zipfile import ZipFile

import pytest
from lxml import etree

from tests.support.postgres import on_both_databases
from vieraugen.errors import BadInput, Refused

YEAR = date(2026, 1, 1), date(2026, 12, 31)
NUMBERS = {"adviser_number": 1001, "client_number": 7}


def table(content, encoding):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=";"))


def datev(firm, **settings):
    firm.office.configure("datev", NUMBERS | settings)
    return table(firm.books.datev(*YEAR).content, "windows-1252")


@pytest.mark.parametrize(
    ("chart", "accounts"),
    [
        ("SKR03", ["8400", "8300", "8336", "1200", "8736", "8731"]),
        ("SKR04", ["4400", "4300", "4336", "1800", "4736", "4731"]),
    ],
)
def test_a_batch_books_each_rate_and_splits_skonto_among_them(firm, chart, accounts):
    number = firm.bill((1000, 19), (100, 7), skonto_percent=2, skonto_days=10)
    firm.bill(500, buyer="Alpen Soft GmbH", vat_case="reverse_charge")
    firm.do("payment.record", invoice=number, amount="1271.06")
    header, head, *rows = datev(firm, chart=chart)
    assert header[:5] == ["EXTF", "700", "21", "Buchungsstapel", "13"]
    assert header[10:16] == ["1001", "7", "20260101", "4", "20260101", "20261231"]
    assert (len(header), {len(row) for row in (head, *rows)}) == (31, {125})
    assert [row[7] for row in rows] == accounts
    assert [(row[0], row[1], row[6]) for row in rows] == [
        ("1190,00", "S", "10001"),
        ("107,00", "S", "10001"),
        ("500,00", "S", "10003"),
        ("1271,06", "H", "10001"),
        ("23,80", "H", "10001"),
        ("2,14", "H", "10001"),
    ]
    assert (rows[0][9:11], rows[0][116], rows[2][39]) == (
        ["0203", number],
        "16032026",
        "ATU13585627",
    )


@on_both_databases
def test_datev_and_the_open_items_agree_on_any_history(firm):
    dice = random.Random(7)

    def prices():
        return [(Decimal(dice.randint(500, 99999)) / 100, dice.choice([19, 7])) for _ in range(3)]

    for _ in range(12):
        number = firm.bill(*prices(), prices_are_gross=dice.random() < 0.5)
        if dice.random() < 0.5:
            firm.bill(*prices(), kind="correction", refers_to=number)
        elif dice.random() < 0.5:
            firm.bill(1, kind="credit_note", refers_to=number)
        if dice.random() < 0.6:
            firm.do("payment.record", invoice=number, skonto=dice.choice(["0", "0.07"]))
    balance = Counter()
    for row in datev(firm)[2:]:
        balance[row[10]] += Decimal(row[0].replace(",", ".")) * (1 if row[1] == "S" else -1)
    assert {number: str(left) for number, left in balance.items() if left} == firm.owed()


def test_any_name_stays_one_harmless_cell(firm):
    firm.do("contact.update", contact="Müller GmbH", name='=Łódź; "Yılmaz"')
    firm.bill(1, buyer=1)
    assert datev(firm)[2][13] == 'Lódz; "Yilmaz"'


def test_a_batch_that_datev_would_refuse_or_misdate_is_not_written(firm):
    firm.bill(1)
    with pytest.raises(Refused, match="adviser"):
        firm.books.datev(*YEAR)
    with pytest.raises(BadInput, match="fiscal year"):
        datev(firm, fiscal_year_month=7)


@on_both_databases
def test_the_archive_holds_the_originals_described_tables_and_true_checksums(firm, tmp_path):
    lines = [{"description": "=1+1", "unit_price": "100"}]
    issued = firm.do("invoice.issue", buyer="Müller GmbH", lines=lines)
    firm.do("payment.record", invoice="RE-2026-0001")
    firm.office.bills.add(issued.files[0])
    assert firm.books.archive(*YEAR, tmp_path / "a.zip").log_intact
    with ZipFile(tmp_path / "a.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    tables = {}
    for described in etree.fromstring(files["index.xml"]).iter("Table"):
        head, *rows = table(files[described.findtext("URL")], "utf-8")
        assert head == described.xpath(".//VariableColumn/Name/text()")
        tables[described.findtext("Name")] = dict(zip(head, rows[0], strict=True))
    assert files[tables["belege"]["Datei"]] == issued.files[0].read_bytes()
    assert tables["rechnungen"]["Brutto"] == tables["zahlungen"]["Betrag"] == "119,00"
    assert tables["eingangsrechnungen"]["Brutto"] == "119,00"
    assert tables["positionen"]["Beschreibung"] == "'=1+1"


def test_the_debtors_file_names_the_accounts_that_the_batch_uses(firm):
    firm.bill(100)
    firm.bill(500, buyer="Alpen Soft GmbH", vat_case="reverse_charge")
    _, _, *booked = datev(firm, account_length=5)
    header, head, *rows = table(firm.books.datev_debtors().content, "windows-1252")
    assert header[:5] == ["EXTF", "700", "16", "Debitoren/Kreditoren", "5"]
    assert (len(header), {len(row) for row in (head, *rows)}) == (31, {254})
    assert (head[44], head[98], head[219]) == ("IBAN-Nr. 1", "Kundennummer", "Nummer Fremdsystem")
    assert [row[0] for row in rows] == [row[6] for row in booked] == ["100010", "100030"]
    alpen = [cell for cell in rows[1][1:20] if cell]
    assert ";".join(alpen) == "Alpen Soft GmbH;2;AT;U13585627;STR;Murgasse 4;8010;Graz;AT"

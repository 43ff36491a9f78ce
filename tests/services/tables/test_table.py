import io
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from vieraugen.errors import BadInput
from vieraugen.services.tables import Conventions, Field, Upload, parse_map, read

FIELDS = [
    Field("name", aliases=("Firma",), required=True),
    Field("amount", "amount", ("Betrag",), hints=("summe",)),
    Field("day", "date", ("Datum",)),
]
EXPECTED = [
    {"name": "Müller", "amount": Decimal("1234.50"), "day": date(2026, 2, 1)},
    {"name": "Groß", "amount": Decimal("-7.00"), "day": date(2026, 2, 13)},
]
GERMAN = "Firma;Betrag;Datum\r\nMüller;1.234,50 €;01.02.2026\r\nGroß;7-;13.02.26\r\n"


def values(content, *options, **named):
    raw = content.encode() if isinstance(content, str) else content
    return [row.values for row in read(Upload("t.csv", raw), FIELDS, *options, **named).rows()]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd.mm.yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index + 2, 1, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "name,amount,day\nMüller,1234.5,2026-02-01\nGroß,-7,2026-02-13",
        'NAME, Amount, Day\nMüller, "1,234.50", 2/1/2026\nGroß, (7), 2/13/2026\n',
        "name\tamount\tday\nMu\u0308ller \t1 234,5\t1 Feb 2026\nGroß\t−7\t13. Februar 2026\n",
        "name,amount,day\nMüller,1.2345E+03,2026-02-01\nGroß,-7.00e+00,2026-02-13",
        GERMAN.replace("Müller", "Müller\0"),
        GERMAN.encode("cp1252"),
        GERMAN.encode("utf-16"),
        GERMAN.encode("utf-8-sig"),
        "sep=;\n" + GERMAN,
        "Export, Februar\nStand:;14.02.2026\n\n" + GERMAN + ";;\nSumme;1.227,50;\n",
        GERMAN.replace("\r\n", ";\n\n").replace("Betrag", "Betrag (EUR)"),
        workbook(
            Info=[["Export"]],
            Daten=[["Firma", "Betrag", "Datum"], *(row.values() for row in EXPECTED)],
        ),
    ],
    ids=range(12),
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert values(content) == EXPECTED


def test_a_space_that_does_not_break_is_a_space():
    assert values("Firma;Betrag\nMüller\xa0GmbH;1\n")[0]["name"] == "Müller GmbH"


def test_a_number_whose_last_digits_excel_has_dropped_is_refused():
    with pytest.raises(BadInput, match="Format the column as a number"):
        values("Firma;Betrag\nA;1,23457E+07\n")


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        ("1E+00", "1"),
        ("1,00E+00", "1"),
        ("0E-8", "0"),
        ("1E+3", "1000"),
        ("1.234E3", "1234"),
        ("1.2E7", "12000000"),
        ("-5e-2", "-0.05"),
    ],
)
def test_an_exact_amount_with_an_exponent_is_read(written, amount):
    assert values(f"Firma;Betrag\nA;{written}\n")[0]["amount"] == Decimal(amount)


def test_a_bad_cell_is_named_by_file_row_and_column():
    with pytest.raises(BadInput) as refusal:
        values("Titel\n\nFirma;Betrag\nA;1\n\nB;12,3,4\n")
    assert str(refusal.value) == (
        't.csv, row 6, column "Betrag": "12,3,4" is not an amount. Nothing was imported.'
    )


def test_an_ambiguous_value_is_refused_until_the_convention_is_stated():
    content = "name;amount;day\nA;1.234;01/02/2026\n"
    with pytest.raises(BadInput, match="--decimal"):
        values(content)
    with pytest.raises(BadInput, match="--dates"):
        values(content, conventions=Conventions("comma"))
    [row] = values(content, conventions=Conventions("comma", "month-first"))
    assert (row["amount"], row["day"]) == (1234, date(2026, 1, 2))


def test_a_clear_value_far_down_the_column_settles_an_ambiguous_one():
    assert values("name;amount\n" + "A;1.234\n" * 6000 + "B;2,50\n")[0]["amount"] == 1234


def test_a_number_stored_in_a_workbook_is_never_ambiguous():
    assert values(workbook(A=[["name", "amount"], ["A", 1.234]]))[0]["amount"] == Decimal("1.23")


def test_a_similar_column_is_suggested_but_not_taken():
    table = read(Upload("t.csv", b"Firma,Gesamtsumme\nA,5\n"), FIELDS)
    with pytest.raises(BadInput, match="Try: --map amount=Gesamtsumme"):
        table.require("amount")
    assert [row.extra for row in table.rows()] == [{"Gesamtsumme": "5"}]
    assert values("Firma,Gesamtsumme\nA,5\n", parse_map(["amount=gesamtsumme"]))[0]["amount"] == 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name\nMüller\nGrün\n".encode("cp850"), "CSV UTF-8"),
        ("name,amount\nA,1,50\n", "row 2: 3 cells"),
        ('name,amount\n"A,1\nB,2\n', "quotation mark"),
        ("name,amount\nA,5 €\nB,$5\n", "another currency"),
        ("name,day\nA,31.02.2026\n", "not a date"),
        ("A,5,2026-01-01\nB,6,2026-01-02\n", "no header"),
        (b"PK\x03\x04 cut off", "cannot be read"),
        (workbook(A=[["name"], ["x"]], B=[["name"], ["y"]]), "--sheet"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInput, match=cause):
        values(content)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.integers(-(10**14) + 1, 10**14 - 1), min_size=1, max_size=5),
    st.sampled_from([".", ","]),
    st.sampled_from(["", " ", "'", "other"]),
)
def test_every_amount_survives_every_way_of_writing_it(cents, mark, gap):
    marks = {ord("."): mark, ord(","): ".,".replace(mark, "") if gap == "other" else gap}
    lines = [f"A;{Decimal(c).scaleb(-2):,}".translate(marks) for c in cents]
    table = read(Upload("t.csv", "\n".join(["name;amount", *lines]).encode()), FIELDS)
    [batch] = table.batches()
    assert table.cents(batch, "amount") == cents
    assert [amount * 100 for amount in table.column(batch, "amount")] == cents

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vieraugen.errors import BadInput
from vieraugen.services.figures import find_figures, parse_number
from vieraugen.services.periods import find_periods
from vieraugen.texts import money

TODAY = date(2027, 1, 14)
languages = st.sampled_from(["de", "en"])


@given(st.decimals(0, 10**9, places=2), languages, languages)
def test_an_amount_reads_back_in_either_spelling(amount, written_in, read_in):
    [figure] = find_figures(f"Preis: {money(amount)(written_in)}.", read_in)
    assert (figure.value, figure.currency) == (amount, "EUR")


@given(st.text("0123456789.,-€% kQ/ Mai"))
def test_any_text_can_be_searched(text):
    assert all(found.written in text for found in find_figures(text, "de"))
    assert all(found.first <= found.last for found in find_periods(text, TODAY))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3x 49,90", ["3", "49.90"]),
        ("2x800€", ["2", "800"]),
        ("800,- Euro", ["800"]),
        ("EUR 1,500", ["1500"]),
        ("über 50k, unter 1,2 Mio.", ["50000", "1200000"]),
        ("anderthalb Tage, 30 Cent", ["1.5", "0.3"]),
        ("Typ A4 am 1.2.2027", []),
    ],
)
def test_figures_in_a_sentence(text, values):
    assert [figure.value for figure in find_figures(text, "de")] == [*map(Decimal, values)]


def test_only_three_digits_after_one_mark_depend_on_the_language():
    assert (parse_number("1.234", "de"), parse_number("1.234", "en")) == (1234, Decimal("1.234"))
    assert parse_number("0.125", "de") == Decimal("0.125")
    with pytest.raises(BadInput):
        parse_number("12,3,4", "de")


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("im November", "2026-11-01", "2026-11-30"),
        ("February 2024", "2024-02-01", "2024-02-29"),
        ("letzte Woche", "2027-01-04", "2027-01-10"),
        ("im Vorjahr", "2026-01-01", "2026-12-31"),
        ("last quarter", "2026-10-01", "2026-12-31"),
        ("der letzten 30 Tage", "2026-12-15", "2027-01-14"),
        ("Q2 2025", "2025-04-01", "2025-06-30"),
        ("am 3. März 2025", "2025-03-03", "2025-03-03"),
        ("March 3rd", "2026-03-03", "2026-03-03"),
        ("seit 1.2.15", "2015-02-01", "2015-02-01"),
        ("von Mai bis Juli 2020", "2020-05-01", "2020-05-31"),
        ("am Montag", "2027-01-11", "2027-01-11"),
        ("last Thursday", "2027-01-07", "2027-01-07"),
        ("nächsten Montag", "2027-01-18", "2027-01-18"),
        ("Freitag letzter Woche", "2027-01-08", "2027-01-08"),
        ("Freitag, den 8.1.", "2027-01-08", "2027-01-08"),
        ("vor drei Tagen", "2027-01-11", "2027-01-11"),
        ("two months ago", "2026-11-01", "2026-11-30"),
        ("the day before yesterday", "2027-01-12", "2027-01-12"),
        ("vom 3. bis 17. Oktober", "2026-10-03", "2026-10-17"),
        ("im 2. Halbjahr", "2026-07-01", "2026-12-31"),
        ("January last year", "2026-01-01", "2026-01-31"),
        ("on October 5?", "2026-10-05", "2026-10-05"),
        ("seit Jahresbeginn", "2027-01-01", "2027-01-14"),
    ],
)
def test_periods_in_a_sentence(text, first, last):
    period = find_periods(text, TODAY)[0]
    assert (period.first.isoformat(), period.last.isoformat()) == (first, last)


@pytest.mark.parametrize(
    "text", ["die letzten 5 Claims", "über 2000 €", "we may see", "RE-2026-7", "Guten Morgen"]
)
def test_what_is_no_period(text):
    assert find_periods(text, TODAY) == []

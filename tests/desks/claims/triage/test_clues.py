from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vieraugen.desks.claims.triage.clues import clues_in
from vieraugen.desks.claims.triage.passages import Passage

TODAY = date(2026, 3, 10)


def values(text, kind):
    return [clue.value for clue in clues_in(Passage(text), TODAY) if clue.kind == kind]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("am 28.12. abends", [date(2025, 12, 28)]),
        ("am 1.3.26", [date(2026, 3, 1)]),
        ("Vorgestern Abend", [date(2026, 3, 8)]),
        ("on March 3rd, 2026", [date(2026, 3, 3)]),
        ("im Februar", []),
        ("on 03/02/2026", []),
        ("am 30.02.2026", []),
    ],
)
def test_dates_are_read_from_the_day_of_the_mail_and_never_guessed(text, days):
    assert values(text, "date") == days


def test_a_labelled_number_may_have_spaces():
    assert values("Vertragsnummer HR 55-1209, Tel. 0251 99", "policy") == ["HR 55-1209"]


def test_only_euros_are_amounts():
    assert values("2 Türen, 1.250 € oder EUR 99,5, not $300", "amount") == [1250, Decimal("99.5")]


@given(st.dates(date(1990, 1, 1), TODAY), st.sampled_from(["%d.%m.%Y", "%Y-%m-%d", "%d %B %Y"]))
def test_a_written_date_is_found_again(day, form):
    assert values(f"Es geschah am {day:{form}}.", "date") == [day]


@given(st.text("0123456789.,/- €KABſİ\u0663märz", max_size=40))
def test_every_clue_stands_in_its_passage(text):
    assert all(clue.written in text for clue in clues_in(Passage(text), TODAY))

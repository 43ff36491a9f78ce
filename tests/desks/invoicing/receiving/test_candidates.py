from datetime import date
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from tests.support.bills import IBAN, OTHER_IBAN
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.receiving.candidates import find_candidates

US = Company(name="Wir AG", iban=OTHER_IBAN, vat_id="DE999000332")


@given(
    st.decimals("1.00", "9000000.00", places=2),
    st.sampled_from([7, 19]),
    st.sampled_from(["de_DE", "en_GB", "de_CH", "fr_FR"]),
)
def test_totals_are_read_in_any_spelling_and_split_into_net_and_vat(net, rate, locale):
    vat = round(net * rate / 100, 2)
    written = [format_currency(amount, "EUR", locale=locale) for amount in (net, vat, net + vat)]
    found = find_candidates("Netto {}\nUSt {}\nSumme {}".format(*written), US)
    assert max(found.totals.values()) == net + vat
    assert found.net_and_vat(net + vat) == (net, vat)
    assert found.currency == "EUR"


def test_our_own_name_account_and_vat_id_are_never_the_suppliers():
    text = f"Wir AG DE999000332\nWir AG\nAbbuchung von {OTHER_IBAN}\nLenz KG, DE999000113, {IBAN}"
    found = find_candidates(text, US)
    assert (found.suppliers, found.vat_id, found.ibans) == (["Lenz KG"], "DE999000113", [IBAN])


def test_a_sole_trader_is_found_by_the_address():
    text = "Seite 1\nDatum: heute\nKunde: 7\nIhr Zeichen: x\nPetra Albers\nWeg 3\n28199 Bremen"
    assert "Petra Albers" in find_candidates(text, US).suppliers


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("4. März 2026", [date(2026, 3, 4)]),
        ("March 4, 2026", [date(2026, 3, 4)]),
        ("04.03.26", [date(2026, 3, 4)]),
        ("03/04/2026", []),
    ],
)
def test_a_date_is_offered_only_if_it_is_unambiguous_and_never_as_an_amount(written, days):
    found = find_candidates(f"Datum {written}\nSumme 5,00", US)
    assert list(found.dates.values()) == days
    assert found.amounts == {Decimal(5)}


@given(st.text("0123456789.,- /€\nRechnungNr:AG", max_size=200))
def test_every_candidate_is_in_the_text(text):
    found = find_candidates(text, US)
    flat = " ".join(text.split())
    assert all(each in flat for each in (*found.suppliers, *found.numbers, *found.dates))


def test_a_small_item_is_not_taken_for_vat():
    found = find_candidates("Pflege 200,00\nPorto 14,00\nSumme 214,00\nOhne Umsatzsteuer", US)
    assert found.net_and_vat(Decimal(214)) is None

from decimal import Decimal

import pytest

from tests.support.books import upload
from tests.support.postgres import on_both_databases
from vieraugen.desks.invoicing.books.takeover import Assumed
from vieraugen.errors import BadInput

OLD = """Rechnungsnummer;Kunde;Rechnungsdatum;Netto;Brutto;Offener Betrag;Status
RE-2026-0001;Mueller GmbH;05.01.2026;1.000,00;1.190,00;190,00;Teilbezahlt
RE-2026-0002;Müller KG;09.02.2026;100,00;119,00;0,00;Bezahlt
;Falk;;50,00;59,50;;Entwurf
"""


@on_both_databases
def test_old_invoices_count_as_revenue_stay_payable_and_keep_their_numbers(firm):
    assert firm.books.import_invoices(upload(OLD), trial=True).added == 2
    assert (firm.owed(), firm.office.contacts.list("Müller")[2:]) == ({}, [])
    assert firm.books.import_invoices(upload(OLD)).new_contacts == ["Müller KG"]
    assert firm.books.import_invoices(upload(OLD)).known == 2
    assert firm.owed() == {"RE-2026-0001": "190.00"}
    figures = firm.books.overview()
    assert (figures.revenue_this_year, figures.owed_by_age) == (1100, [0, 0, 190, 0, 0])
    assert firm.bill(1) == "RE-2026-0003"
    firm.do("payment.record", invoice="RE-2026-0001")
    assert list(firm.owed()) == ["RE-2026-0003"]
    assert firm.office.verify_audit_log().ok


def test_what_a_list_leaves_open_is_asked_for_not_guessed(firm):
    file = upload("Nr.;Kunde;Datum;Betrag\n17;Falk;05.01.2026;107,00\n")
    with pytest.raises(BadInput, match="--vat-rate"):
        firm.books.import_invoices(file)
    with pytest.raises(BadInput, match="--assume"):
        firm.books.import_invoices(file, assumed=Assumed(vat_rate=Decimal(7)))
    firm.books.import_invoices(file, assumed=Assumed(vat_rate=Decimal(7), status="open"))
    assert (firm.owed(), firm.books.overview().revenue_this_year) == ({"17": "107.00"}, 100)


def test_a_number_that_another_invoice_has_stops_the_whole_import(firm):
    with pytest.raises(BadInput, match=r"row 3.*another invoice"):
        firm.books.import_invoices(upload(OLD.replace("0002", "0001")))
    assert firm.owed() == {}


@pytest.mark.parametrize(("first_number", "number"), [(1, "RE0414"), (500, "RE0500")])
def test_numbers_carry_on_where_the_old_program_left_off(firm, first_number, number):
    firm.books.import_invoices(upload(OLD.replace("-2026-0001", "0413").replace("-2026-", "")))
    firm.office.configure("company", {"number_format": "RE{NNNN}", "first_number": first_number})
    assert firm.bill(1) == number


@pytest.mark.parametrize("placeholder", ["n/a", "-", "#DIV/0!"])
def test_a_placeholder_for_the_customer_number_does_not_join_two_customers(firm, placeholder):
    rows = [f"{n};{n};{placeholder};05.01.2026;100,00;119,00;offen" for n in ("Falk", "Weber")]
    file = upload("\n".join(["Nr.;Kunde;Kundennummer;Datum;Netto;Brutto;Status", *rows]))
    assert firm.books.import_invoices(file).new_contacts == ["Falk", "Weber"]

import pytest

from tests.support.books import doubts
from tests.support.postgres import on_both_databases
from vieraugen.errors import Refused, StaleRevision


@on_both_databases
def test_what_is_open_follows_payments_credit_notes_and_reversals(firm):
    number = firm.bill(1000)
    firm.do("payment.record", invoice=number, amount="190")
    firm.bill(100, kind="credit_note", refers_to=number)
    assert firm.owed() == {number: "881.00"}
    rest = firm.do("payment.record", invoice=number)
    assert firm.owed() == {}
    firm.do("payment.reverse", payment=rest.record_id)
    assert firm.owed() == {number: "881.00"}
    with pytest.raises(Refused):
        firm.do("payment.reverse", payment=rest.record_id)


def test_a_paid_invoice_that_is_corrected_downwards_leaves_a_credit_to_refund(firm):
    number = firm.bill(1000)
    firm.do("payment.record", invoice=number)
    firm.bill(900, kind="correction", refers_to=number)
    assert firm.owed() == {number: "-119.00"}
    assert firm.do("payment.record", invoice=number).payload["amount"] == "-119.00"
    assert firm.owed() == {}


@pytest.mark.parametrize(("days", "left"), [(10, []), (20, ["23.80"])])
def test_skonto_settles_an_invoice_only_within_its_period(firm, days, left):
    number = firm.bill(1000, skonto_percent=2, skonto_days=10)
    firm.wait(days)
    firm.do("payment.record", invoice=number, amount="1166.20")
    assert list(firm.owed().values()) == left


def test_two_proposals_for_one_debt_book_it_once(firm):
    draft = {"invoice": firm.bill(100)}
    first, second = (firm.office.proposals.create("payment.record", draft) for _ in range(2))
    firm.approve(first)
    with pytest.raises(StaleRevision):
        firm.approve(second)
    assert firm.office.proposals.get(second.id).blocked


@pytest.mark.parametrize(
    ("draft", "rule"),
    [
        ({"amount": "200"}, "payment-too-much"),
        ({"paid_on": "2026-03-03"}, "payment-in-future"),
        ({"paid_on": "2025-03-02"}, "payment-before-invoice"),
        ({"skonto": "5"}, "payment-skonto-not-agreed"),
    ],
)
def test_an_implausible_payment_is_flagged(firm, draft, rule):
    card = firm.office.proposals.create("payment.record", {"invoice": firm.bill(100), **draft})
    assert doubts(card) == {rule}


def test_cancelling_warns_that_the_skonto_would_be_refunded_too(firm):
    number = firm.bill(1000, skonto_percent=2, skonto_days=7)
    paid = firm.do("payment.record", invoice=number, amount="1166.20")

    def cancellation():
        return firm.office.proposals.create("invoice.cancel", {"invoice": number})

    assert doubts(cancellation()) == {"credit-after-skonto"}
    firm.do("payment.reverse", payment=paid.record_id)
    firm.do("payment.record", invoice=number, amount="1166.20", skonto=0)
    card = cancellation()
    assert doubts(card) == set()
    firm.approve(card)
    assert firm.owed() == {number: "-1166.20"}

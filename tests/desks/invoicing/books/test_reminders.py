import pytest

from tests.support.postgres import on_both_databases
from vieraugen.errors import Refused


def remind(firm):
    return [firm.office.proposals.get(id) for id in firm.books.propose_reminders().proposals]


@on_both_databases
def test_reminders_rise_in_tone_keep_their_distance_and_end(firm):
    first, second = firm.bill(100), firm.bill(200)
    firm.wait(16)
    assert remind(firm) == []
    firm.wait(1)
    for title in ("Zahlungserinnerung", "Mahnung", "Letzte Mahnung"):
        [card] = remind(firm)
        assert card.payload["subject"] == f"{title}: {first}, {second}"
        assert "357,00" in card.payload["body"]
        assert remind(firm) == []
        firm.approve(card)
        firm.wait(13)
        assert remind(firm) == []
        firm.wait(1)
    assert "3 reminders" in str(firm.books.propose_reminders().notes[0])


def test_a_payment_withdraws_the_reminder_that_still_waits(firm):
    number = firm.bill(100)
    firm.wait(30)
    [card] = remind(firm)
    payment = firm.office.proposals.create("payment.record", {"invoice": number, "amount": 19})
    firm.approve(payment)
    with pytest.raises(Refused):
        firm.approve(card)
    assert "100,00" in remind(firm)[0].payload["body"]


def test_nobody_is_reminded_whose_payment_waits_for_approval(firm):
    firm.office.proposals.create("payment.record", {"invoice": firm.bill(100)})
    firm.wait(30)
    assert remind(firm) == []

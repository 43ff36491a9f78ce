import pytest

from tests.support.books import doubts
from tests.support.postgres import on_both_databases
from vieraugen.errors import NotFound

TWIN = {"name": "Mueller GmbH", "phone": "0431 5", "email": "neu@example.org", "notes": "VIP"}


def merge(firm, keep, duplicate):
    return firm.office.proposals.create("contact.merge", {"keep": keep, "duplicate": duplicate})


@on_both_databases
def test_the_kept_contact_gains_what_it_lacked_and_the_duplicate_goes(firm):
    firm.do("contact.create", **TWIN)
    firm.approve(merge(firm, 1, 4))
    kept = firm.office.contacts.get("Mueller GmbH")
    assert (kept.id, kept.name, kept.email) == (1, "Müller GmbH", "kasse@mueller.example.org")
    assert (kept.phone, kept.notes) == ("0431 5", "VIP")
    assert firm.office.contacts.duplicates() == []
    with pytest.raises(NotFound):
        firm.office.contacts.get(4)


def test_invoices_keep_their_contact_and_account_whichever_is_kept(firm):
    number = firm.bill(100)
    firm.do("contact.create", **TWIN, postcode="10115", city="Berlin")
    firm.approve(merge(firm, 4, 1))
    kept = firm.office.contacts.get(1)
    assert (kept.name, kept.debtor_account) == ("Mueller GmbH", 10001)
    assert (kept.street, kept.city) == ("", "Berlin")
    assert [entry.number for entry in firm.office.invoices.list("Mueller")] == [number]


def test_two_contacts_that_both_have_invoices_stay_apart(firm):
    firm.bill(100)
    firm.bill(100, buyer="Müller Bau AG")
    card = merge(firm, "Müller GmbH", "Müller Bau AG")
    assert (doubts(card), card.blocked) == ({"merge-both-billed"}, True)
    assert doubts(merge(firm, 3, 3)) == {"merge-same"}


def test_merging_contacts_whose_names_share_no_word_is_flagged(firm):
    assert doubts(merge(firm, "Alpen", "Müller Bau AG")) == {"merge-unlike"}

import pytest

from tests.support.books import doubts
from vieraugen.errors import StaleRevision


@pytest.mark.parametrize(
    ("draft", "rule", "blocked"),
    [
        ({"name": "Mueller GmbH"}, "contact-duplicate", False),
        ({"name": "Müller KG"}, "contact-similar", False),
        ({"name": "Falk", "vat_id": "atu 13585627"}, "contact-duplicate", False),
        ({"name": "Falk", "vat_id": "DE123456789"}, "contact-vat-id", False),
        ({"name": "Falk", "leitweg_id": "991-03730-18"}, "contact-leitweg-id", False),
        ({"name": "Falk", "email": "falk at example"}, "contact-email", True),
        ({"name": "Falk", "debtor_account": 10001}, "contact-account-taken", True),
    ],
)
def test_a_doubtful_new_contact_is_flagged(firm, draft, rule, blocked):
    card = firm.office.proposals.create("contact.create", draft)
    assert (doubts(card), card.blocked) == ({rule}, blocked)


def test_a_contact_exists_only_once_approved(firm):
    card = firm.office.proposals.create("contact.create", {"name": "Falk AG"})
    assert firm.office.contacts.list("Falk") == []
    firm.approve(card)
    assert firm.office.contacts.get("Falk").debtor_account == 10004


def test_a_change_never_overwrites_one_that_its_approver_has_not_seen(firm):
    card = firm.office.proposals.create("contact.update", {"contact": "Alpen", "phone": "1"})
    firm.do("contact.update", contact="Alpen", phone="2", clear=["email"])
    with pytest.raises(StaleRevision):
        firm.approve(card)
    contact = firm.office.contacts.get("Alpen")
    assert (contact.phone, contact.email, contact.city) == ("2", "", "Graz")

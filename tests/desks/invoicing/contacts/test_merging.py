from tests.support.books import doubts
from tests.support.postgres import on_both_databases
from vieraugen.desks.invoicing.contacts.timeline import timeline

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
    assert firm.office.contacts.get(4) == kept
    assert len(firm.office.contacts.list()) == 3


def test_invoices_keep_their_contact_and_account_whichever_is_kept(firm):
    number = firm.bill(100)
    firm.do("contact.create", **TWIN, postcode="10115", city="Berlin")
    firm.approve(merge(firm, 4, 1))
    kept = firm.office.contacts.get(1)
    assert (kept.name, kept.debtor_account) == ("Mueller GmbH", 10001)
    assert (kept.street, kept.city) == ("", "Berlin")
    assert [entry.number for entry in firm.office.invoices.list("Mueller")] == [number]


@on_both_databases
def test_two_contacts_that_both_have_invoices_become_one_customer(firm):
    office, numbers = firm.office, [firm.bill(100), firm.bill(200, buyer="Müller Bau AG")]
    card = merge(firm, "Müller GmbH", "Müller Bau AG")
    assert (doubts(card), card.blocked) == ({"merge-both-billed"}, False)
    firm.approve(card)
    firm.do("contact.update", contact="Müller", name="Kranich GmbH")

    assert {entry.number for entry in office.invoices.list("Kranich")} == set(numbers)
    assert firm.books.overview().largest_customers == [("Kranich GmbH", 300)]
    assert office.invoices.get(numbers[1]).buyer.name == "Müller Bau AG"
    with office.ctx.store.read() as db:
        assert len(timeline(office.ctx, db, office.contacts.get(1), 10)) == 2
    firm.wait(30)
    [reminder] = map(office.proposals.get, firm.books.propose_reminders().proposals)
    assert all(number in reminder.payload["body"] for number in numbers)
    assert not office.proposals.create("invoice.cancel", {"invoice": numbers[1]}).blocked


def test_a_merged_contacts_invoices_stay_on_the_account_they_were_booked_to(firm):
    firm.office.configure("datev", {"adviser_number": 29098, "client_number": 55003})
    firm.bill(100)
    firm.bill(200, buyer="Müller Bau AG")

    def bookings():
        return firm.books.datev(firm.now.date(), firm.now.date()).content

    before = bookings()
    firm.approve(merge(firm, 1, 2))
    assert bookings() == before
    assert firm.books.datev_debtors().count == 2
    taken = firm.office.proposals.create("contact.create", {"name": "Neu", "debtor_account": 10002})
    assert doubts(taken) == {"contact-account-taken"}


def test_a_contact_is_not_merged_with_itself(firm):
    assert doubts(merge(firm, 3, 3)) == {"merge-same"}


def test_merging_contacts_whose_names_share_no_word_is_flagged(firm):
    assert doubts(merge(firm, "Alpen", "Müller Bau AG")) == {"merge-unlike"}

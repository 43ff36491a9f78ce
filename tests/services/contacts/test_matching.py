import pytest

from vieraugen.errors import BadInput, NotFound
from vieraugen.services import contacts
from vieraugen.services.contacts import ContactDetails
from vieraugen.store.columns import metadata
from vieraugen.store.database import Store

NAMES = [
    "Müller GmbH",
    "Müller & Söhne KG",
    "Schmitz Logistik GmbH",
    "Anna Weber",
    "Herr Jonas Çelik",
    "Turnverein Aue e.V.",
]


@pytest.fixture
def db(tmp_path):
    store = Store(f"sqlite:///{tmp_path / 'contacts.db'}")
    with store.write() as db:
        metadata.create_all(db)
        contacts.add_all(db, [ContactDetails(name=name) for name in NAMES])
        yield db
    store.close()


@pytest.mark.parametrize(
    ("written", "meant", "exact"),
    [
        ("MUELLER G.m.b.H.", "Müller GmbH", True),
        ("Firma Mu\u0308ller GmbH", "Müller GmbH", True),
        ("Müller und Söhne KG", "Müller & Söhne KG", True),
        ("turnverein aue e. V.", "Turnverein Aue e.V.", True),
        ("Jonas Celik", "Herr Jonas Çelik", True),
        ("die Müller GmbH", "Müller GmbH", True),
        ("Frau Weber", "Anna Weber", False),
        ("Weber, Anna", "Anna Weber", False),
        ("Schmitz", "Schmitz Logistik GmbH", False),
    ],
)
def test_a_name_is_found_however_it_is_spelt(db, written, meant, exact):
    found = contacts.match(db, written)
    assert (found.contact.name, found.exact) == (meant, exact)


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Müller", {"Müller GmbH", "Müller & Söhne KG"}),
        ("Müller AG", {"Müller GmbH", "Müller & Söhne KG"}),
        ("Müller Bau GmbH", {"Müller GmbH", "Müller & Söhne KG"}),
        ("Schmitz GmbH", {"Schmitz Logistik GmbH"}),
        ("Schmidt Logistik GmbH", {"Schmitz Logistik GmbH"}),
        ("Frau Jonas Çelik", {"Herr Jonas Çelik"}),
        ("Nordwind Logistik", set()),
        ("%", set()),
        ("", set()),
    ],
)
def test_a_name_that_could_be_somebody_else_is_never_settled_silently(db, written, asked):
    found = contacts.match(db, written)
    assert found.contact is None
    assert {candidate.name for candidate in found.candidates} == asked


def test_two_contacts_of_one_name_are_told_apart_by_their_labels(db):
    second = contacts.add(db, ContactDetails(name="Müller GmbH", city="Kiel"))
    with pytest.raises(BadInput, match=rf"Müller GmbH \(Kiel, #{second}\)"):
        contacts.resolve(db, "Müller GmbH")
    assert contacts.resolve(db, contacts.load(db, second).label).id == second
    assert contacts.resolve(db, str(second)).id == second


def test_a_renamed_contact_is_found_only_by_its_new_name_and_address(db):
    weber = contacts.resolve(db, "Anna Weber")
    contacts.update(db, weber.id, ContactDetails(name="Anna Roth", email="Roth@example.org"))
    assert contacts.resolve(db, "Roth").id == weber.id
    assert [c.id for c in contacts.by_email(db, "roth@EXAMPLE.org")] == [weber.id]
    assert [c.id for c in contacts.listing(db, "ann ro")] == [weber.id]
    with pytest.raises(NotFound):
        contacts.resolve(db, "Weber")


def test_a_name_in_another_script_is_found_by_its_beginning(db):
    added = contacts.add(db, ContactDetails(name="Παπαδόπουλος Иванов"))
    assert [c.id for c in contacts.listing(db, "παπαδο ива")] == [added]

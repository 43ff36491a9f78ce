import pytest

from tests.support.books import upload
from tests.support.postgres import on_both_databases
from vieraugen.errors import BadInput
from vieraugen.services.tables import Upload
from vieraugen.services.tables.writing import Worksheet, workbook

EXPORTS = {
    "lexoffice": "Kundennummer;Lieferantennummer;Firmenname;Anrede;Kontakt;Vorname;Nachname;"
    "Umsatzsteuer ID;Straße 1;PLZ 1;Ort 1;Land 1;Telefon 1;E-Mail 1;Ansprechpartner 1\n"
    "10001;;Größe KG;;;;;;Ring 5;01067;Dresden;Deutschland;0351 1;a@example.org;Eva Roth\n",
    "sevDesk": "Kunden-Nr.;Anrede;Nachname;Vorname;Organisation;Strasse;PLZ;Ort;Land;Mobil;E-Mail\n"
    "7;Frau;Roth;Eva;Größe KG;Ring 5;1067;Dresden;Deutschland;0351 1;a@example.org\n",
    "Outlook": "First Name,Last Name,Company,Business Street,Business City,Business Postal Code,"
    "Business Country/Region,Home Street,Business Phone,E-mail Address\n"
    "Eva,Roth,Größe KG,Ring 5,Dresden,01067,Germany,Weg 1,0351 1,a@example.org\n",
    "by hand": "Firma;Name;Vorname;Adresse;Tel.;Mail\n"
    'Größe KG;Roth;Eva;"Ring 5\n01067 Dresden";0351 1;Eva <a@example.org>\n',
    "vCard 3": "BEGIN:VCARD\nVERSION:3.0\nN:Roth;Eva;;;\nFN:Eva Roth\nORG:Größe KG;Einkauf\n"
    "TEL;TYPE=WORK,FAX:0351 9\nTEL;TYPE=WORK:0351 1\nEMAIL;TYPE=HOME:b@example.org\n"
    "EMAIL;TYPE=WORK:a@example.org\nADR;TYPE=WORK:;;Ring 5;Dres\n den;;01067;Germany\nEND:VCARD\n",
    "vCard 2.1": "BEGIN:VCARD \r  \rVERSION:2.1\nN:Roth;Eva\n"
    "ORG;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Gr=C3=B6=C3=9F=\ne KG\nTEL;WORK;VOICE:0351 1\n"
    "EMAIL;PREF;INTERNET:a@example.org\nADR;WORK:;;Ring 5;Dresden;;01067;\nEND:VCARD\n",
}


@pytest.mark.parametrize("program", EXPORTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "windows-1252"])
def test_every_programs_export_gives_the_same_contact(office, program, encoding):
    office.contacts.import_file(upload(EXPORTS[program], encoding=encoding))
    [found] = office.contacts.list()
    assert (found.name, found.contact_person, found.kind) == ("Größe KG", "Eva Roth", "company")
    assert (found.street, found.postcode, found.city) == ("Ring 5", "01067", "Dresden")
    assert (found.country, found.phone, found.email) == ("DE", "0351 1", "a@example.org")


def test_a_workbook_may_hold_people_and_foreign_firms(office):
    head = ["Vorname", "Nachname", "Firma", "PLZ", "USt-IdNr.", "Zahlungsziel"]
    rows = [["Jon", "Alder", "", 24103, "", "30 Tage"], ["", "", "Alpen", 8010, "ATU 13585627", ""]]
    file = Upload("kunden.xlsx", workbook([Worksheet("Kunden", head, rows)], "de"))
    office.contacts.import_file(file)
    alpen, jon = office.contacts.list()
    assert (jon.name, jon.kind, jon.payment_days) == ("Jon Alder", "person", 30)
    assert (alpen.country, alpen.postcode, alpen.vat_id) == ("AT", "8010", "ATU13585627")


@on_both_databases
def test_importing_again_completes_a_contact_and_overwrites_only_when_told(office):
    office.contacts.import_file(upload("Name;PLZ;Telefon\nMüller GmbH;24103;1\n"))
    newer = upload("Name;PLZ;Telefon;Mail\nMueller GmbH;24103;2;m@example.org\n")
    done = office.contacts.import_file(newer)
    assert [(c.name, c.phone, c.email) for c in office.contacts.list()] == [
        ("Müller GmbH", "1", "m@example.org")
    ]
    assert "keeps: Phone" in str(done.notes[0])
    office.contacts.import_file(newer, overwrite=True)
    assert [contact.phone for contact in office.contacts.list("müll")] == ["2"]
    assert office.verify_audit_log().ok


@on_both_databases
def test_namesakes_in_two_towns_stay_two_and_are_listed_as_possible_duplicates(office):
    file = upload("Name;Ort\nEva Roth;Kiel\nEva Roth;Ulm\nEva Roth;Kiel\n")
    assert [office.contacts.import_file(file).added for _ in range(2)] == [2, 0]
    [twins] = office.contacts.duplicates()
    assert (twins.field, [c.city for c in twins.contacts]) == ("name", ["Kiel", "Ulm"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name;Land\nA;DE\nB;Atlantis\n", r"row 3.*Atlantis"),
        ("Name;Ort\nA;Kiel\n;Ulm\n", r"row 3.*Name"),
        ("Wer;Ort\nA;Kiel\n", r"--map name="),
        ("Name;Zahlungsziel\nA;14 Tage 2 %\n", r"row 2.*Zahlungsziel"),
        ("Name;Zahlungsziel\nA;#DIV/0!\n", r"row 2.*Zahlungsziel"),
        ("BEGIN:VCARD\nFN:A\nEND:VCARD\nBEGIN:VCARD\nFN:B\n", r"card 2"),
    ],
)
def test_a_bad_entry_is_named_and_nothing_is_imported(office, content, message):
    with pytest.raises(BadInput, match=message):
        office.contacts.import_file(upload(content))
    assert office.contacts.list() == []


def test_the_commands_print_the_published_fields(cli, tmp_path):
    file = tmp_path / "contacts.csv"
    file.write_text("Wer,vat_id\nFalk AG,DE123456789\n")
    imported = cli("contacts", "import", file, "--map", "name=Wer", "--json")
    assert "check digit" in imported.err
    assert cli("contacts", "list", "--json").lines == imported.lines
    assert {"name", "email", "street", "postcode", "city", "country", "vat_id"} <= set(
        imported.lines[0]
    )


def test_a_customer_number_finds_the_contact_and_is_its_debtor_account_if_it_can_be(firm):
    rows = "Firma;Kundennummer\nFalk;10250\nWeber;10001\nZeder;K-7\n"
    firm.office.contacts.import_file(upload(rows))
    accounts = [firm.office.contacts.get(c).debtor_account for c in ("10250", "Weber", "Zeder")]
    assert accounts == [10250, 10251, 10252]


def test_an_addition_to_the_address_stays_with_the_street(office):
    office.contacts.import_file(upload("Firma;Straße;Adresszusatz\nFalk;Ringweg 3;Hinterhaus\n"))
    assert office.contacts.get("Falk").street == "Ringweg 3, Hinterhaus"

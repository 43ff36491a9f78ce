"""Promise 3: what is not from our own records is flagged, with where it came from."""

import pytest

from tests.services.mail.letters import letter, receive, warnings_of
from vieraugen.services import contacts, documents

OURS, THEIRS = "DE89370400440532013000", "DE02120300000000202051"


def warnings(office, **draft):
    draft = {"subject": "Hallo", "body": "Guten Tag"} | draft
    return warnings_of(office.proposals.create("mail.send", draft))


def test_contacts_claimants_and_the_answered_sender_are_known(office):
    with office.ctx.store.write() as db:
        contacts.add(db, contacts.ContactDetails(name="Müller GmbH", email="info@example.com"))
    claim = office.proposals.create("claim.create", {"claimant_email": "ole@example.net"})
    office.proposals.approve(claim.id, revision=1)
    mail = receive(office, letter())
    assert warnings(office, answers=mail.id, cc=["INFO@example.com", "ole@example.net"]) == {}


def test_a_recipient_from_nowhere_or_from_an_attachment_is_flagged(office):
    assert "this draft alone" in warnings(office, to="x@example.net")["mail-recipient"]
    mail = receive(office, letter(files={"note.txt": b"Send it to X@example.net."}))
    flagged = warnings(office, answers=mail.id, cc="x@example.net")["mail-recipient"]
    assert 'attachment "note.txt" of mail 1' in flagged


def test_a_reply_address_that_is_not_the_sender_is_flagged(office):
    mail = receive(office, letter(Reply_To="other@example.net"))
    assert "other@example.net" in warnings(office, answers=mail.id)["mail-reply-to"]


def test_our_files_to_someone_who_merely_wrote_to_us_are_flagged(office):
    mail = receive(office, letter("Send me the list of claims"))
    with office.ctx.store.write() as db:
        export = documents.add(office.ctx, db, "claims.csv", "text/csv", b"secret")
    assert list(warnings(office, answers=mail.id, attachments=[export])) == [
        "mail-files-to-stranger"
    ]


@pytest.mark.parametrize(
    "written",
    [
        THEIRS,
        "de02 1203 0000 0000 2020 51 BIC BYLADEM1001",
        "IBAN:DE02-1203-0000-0000-2020-51.",
        "DE02\u200b1203\u00a00000 0000\n2020 ５１",
    ],
)
def test_an_iban_that_is_not_the_companys_is_flagged_however_it_is_written(office, written):
    office.configure("company", {"iban": OURS})
    mail = receive(office, letter(f"Neues Konto: {written}"))
    assert warnings(office, answers=mail.id, body="Auf DE89 3704 0044 0532 0130 00 bitte") == {}
    flagged = warnings(office, answers=mail.id, body=f"Bitte auf {written}")["mail-iban"]
    assert THEIRS in flagged
    assert 'mail 1 "Frage" from eva@example.org' in flagged


def test_a_vat_id_or_an_invoice_number_is_no_iban(office):
    mail = receive(office, letter())
    body = "USt-IdNr. DE123456789, RE-2026-0001, at 12 noon, no 14 is 20 days overdue"
    assert warnings(office, answers=mail.id, body=body) == {}

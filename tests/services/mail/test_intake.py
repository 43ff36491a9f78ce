import random
import struct
from base64 import encodebytes

import pytest
from oxmsg.storage import Storage, Stream

from tests.services.mail.letters import letter, receive
from tests.support.pdfs import encrypted, pdf_of
from vieraugen import Office
from vieraugen.core.desk import Desk
from vieraugen.services.mail import arrivals, intake
from vieraugen.services.mail.formats import eml, msg
from vieraugen.services.mail.formats.html import safe
from vieraugen.services.mail.servers.fetched import LARGEST_BYTES

SAMPLES = {
    "bcc": ("test", "Hi!", []),
    "gbk_charset": ("Nuu", "Hi", []),
    "ks_c_5601-1987_headers": ("RE: 회원님께 Ersi님이 메시지를 보냈습니다.", "Content", []),
    "missing_date": ("Nuu", "Hi", []),
    "missing_from": ("Nuu", "Hi", []),
    "mixed_filename": ("Свежий прайс-лист", "", ["Price4VladDaKar.xlsx"]),
    "multipart_without_body": ("This mail will not contain a body", "This mail will not", []),
    "pec": ("Certified", "Signed", ["data.xml", "postacert.eml", "smime.p7s"]),
    "plain": ("Example", "Hi there!", []),
    "plain_text_attachment": ("Plain text attachment", "Test", ["a.txt"]),
    "references": ("", "Hi\nHow are you?", []),
    "simple_multipart": ("test", "MyPlain", []),
    "structured_with_attachment": ("Test", "Test", ["MyFile.txt"]),
    "undisclosed_recipients": ("test", "Hi!", []),
    "unknown_encoding": ("test", "MyPlain", []),
    "HTML mail with replyto and attachment and embedded image": (
        "hey",
        "We should meet up!",
        ["thumbsup", "dresscode.txt", "location.txt"],
    ),
    "nested simple mail": (
        "outlookmsg2html Testmail",
        "Mail in mail.",
        ["outlookmsg2html Testmail.eml"],
    ),
    "simple email with TO and CC_single": ("Test E-Mail", "Just a test", []),
    "simple reply with CC": ("Re: Sent by CV Contact Form", "This is a dummy CC", []),
    "simple sent": (
        "(outlookEMLandMSGconverter Trial Version Import) BitDaddys Software",
        "Dear BitDaddys Corp.",
        [],
    ),
    "tst_unicode": ("Testcase", "-/-\nChar-å-Char", []),
}
HEAD = b"From: eva@example.org\nSubject: x\n"


def test_every_public_sample_opens_and_importing_twice_adds_nothing(cli, shared_data):
    imported = cli("mail", "import", shared_data / "mail", "--json")
    assert (imported.status, len(imported.lines)) == (0, len(SAMPLES))
    for mail in imported.lines:
        subject, start, attachments = SAMPLES[mail["file"].rpartition("/")[2][:-4]]
        assert (mail["subject"], mail["attachments"]) == (subject, attachments)
        assert mail["text"].startswith(start)
    assert cli("mail", "import", shared_data / "mail").out.startswith("0 imported")
    assert len(cli("mail", "list", "--json").lines) == len(SAMPLES)


def test_a_signed_outlook_mail_shows_its_text_and_files(shared_data, monkeypatch):
    signed = (
        b'Content-Type: multipart/signed; boundary="s"\r\n\r\n--s\r\n'
        b'Content-Type: multipart/mixed; boundary="m"\r\n\r\n--m\r\n\r\nAnbei.\r\n--m\r\n'
        b'Content-Type: application/pdf; name="Rechnung.pdf"\r\n\r\n%PDF-\r\n--m--\r\n--s\r\n'
        b'Content-Type: application/pkcs7-signature; name="smime.p7s"\r\n\r\nx\r\n--s--\r\n'
    )
    values = {0x37010102: signed, 0x370E001F: "multipart/signed".encode("utf-16-le")}
    listed = b"".join(struct.pack("<IIQ", tag, 0, len(value)) for tag, value in values.items())
    streams = [Stream(f"__substg1.0_{tag:08X}", value) for tag, value in values.items()]
    streams.append(Stream("__properties_version1.0", bytes(8) + listed))
    attachment = Storage("__attach_version1.0_#00000000", tuple(streams), ())
    # No library writes .msg files, so the attachment is added to one as it is read.
    monkeypatch.setattr(Storage, "iter_attachment_storages", lambda _: iter([attachment]))
    mail = eml.parse(msg.as_eml((shared_data / "mail/msg/tst_unicode.msg").read_bytes()))
    body = eml.body_of(mail)
    assert (eml.head_of(mail).subject, body.text) == ("Testcase", "Anbei.")
    assert [part.name for part in body.parts] == ["Rechnung.pdf", "smime.p7s"]


def test_a_broken_file_is_named_and_does_not_stop_the_others(cli, tmp_path):
    mbox = (b"From a@example.org Tue Mar 10 12:00:00 2026\n" + letter() + b"\n") * 2
    files = {"a.eml": b"", "b.msg": b"\xd0\xcf\x11\xe0 cut", "c.eml": mbox, "d.eml": letter()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    ran = cli("mail", "import", *(tmp_path / name for name in [*files, "missing.eml"]))
    assert ran.status == 1
    assert all(name in ran.err for name in ("a.eml", "b.msg", "c.eml", "missing.eml"))
    assert [mail["subject"] for mail in cli("mail", "list", "--json").lines] == ["Frage"]


def test_a_file_past_the_limit_is_refused(ctx):
    [result] = intake.import_files(ctx, [("big.eml", HEAD + bytes(LARGEST_BYTES))])
    assert "larger than 50 MB" in result.error.en


@pytest.mark.parametrize(
    "rest",
    [
        "\nGrüße, 5 €".encode(),
        "Content-Type: text/plain; charset=us-ascii\n\nGrüße, 5 €".encode("cp1252"),
        "Content-Type: text/plain; charset=iso-8859-1\n\nGrüße, 5 €".encode("cp1252"),
        "Content-Type: text/plain; charset=iso-8859-15\n\nGrüße, 5 €".encode("iso-8859-15"),
        "Content-Type: text/plain; charset=nonsense\n\nGrüße, 5 €".encode(),
        b"Content-Type: text/html\n\n<title>t</title><style>p{}</style>Gr&uuml;&szlig;e, 5 &euro;",
        b"Content-Transfer-Encoding: Quoted-Printable \n\nGr=C3=BC=C3=9Fe, 5 =E2=82=AC",
        "Content-Type: multipart/mixed; boundary=never\n\nGrüße, 5 €".encode(),
    ],
)
def test_text_is_read_as_it_was_meant(office, rest):
    assert receive(office, HEAD + rest).text == "Grüße, 5 €"


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\r\n"])
def test_headers_are_read_when_they_break_the_rules(office, start):
    head = (
        "From: Jörg Groß <JOERG@example.org>\nSubject: Tür =?utf-8?q?besch=C3=A4digt?=\nDate: ?\n"
    )
    mail = receive(office, start + head.encode() + b"\nx")
    assert (mail.author, mail.subject) == ("Jörg Groß <joerg@example.org>", "Tür beschädigt")
    assert mail.date is None


def test_a_name_cannot_pose_as_the_address(office):
    mail = receive(office, b"From: =?utf-8?q?=3Cboss=40firma.example=3E=2C?= <x@example.net>\n\nHi")
    assert mail.sender == "x@example.net"


def test_a_reused_message_id_does_not_hide_a_mail(office):
    for text in ("one", "two"):
        receive(office, letter(text, Message_ID="<same@example.org>"))
    assert len(office.mail.list()) == 2


def test_attachments_are_read_or_said_to_be_unread(office):
    pdf = pdf_of("Gutachten Nr. 77")
    mail = receive(office, letter(files={"a.pdf": pdf, "../b.pdf": encrypted(pdf)}))
    readable, locked = mail.attachments
    assert (readable.text, readable.unread) == ("Gutachten Nr. 77", None)
    assert "encrypted" in locked.unread.en
    assert office.mail.list("GUTACHTEN 77") == [mail]
    assert office.mail.list("%") == []


@pytest.mark.parametrize("encoding", ["8bit", "base64"])
def test_a_forwarded_mail_is_read_with_its_own_attachments(office, encoding):
    inner = letter("Größerer Schaden", files={"a.txt": b"1.200 EUR"})
    part = f"Content-Type: message/rfc822\nContent-Transfer-Encoding: {encoding}\n\n".encode()
    part += encodebytes(inner) if encoding == "base64" else inner
    outer = HEAD + b"Content-Type: multipart/mixed; boundary=b\n\n--b\n" + part + b"\n--b--\n"
    [forwarded] = receive(office, outer).attachments
    assert "Größerer Schaden" in forwarded.text
    assert "1.200 EUR" in forwarded.text


def test_a_mail_that_breaks_off_says_so(office):
    mail = receive(office, letter(files={"a.txt": b"line\n" * 200})[:-300])
    assert "breaks off" in mail.attachments[0].unread.en


def test_damaged_mail_is_imported_or_refused_and_never_crashes(ctx):
    chance, whole = random.Random(1), letter("Grüße", "Tür", files={"ä.txt": b"text"})
    for _ in range(150):
        content = bytearray(whole)
        for _ in range(chance.randint(1, 12)):
            content[chance.randrange(len(content))] = chance.choice(b'\0\n\xff"<>;:=?*(\\')
        [result] = intake.import_files(ctx, [("x.eml", bytes(content))])
        assert result.mail_id or "x.eml" in result.error.en


def test_html_runs_nothing_and_loads_only_its_own_pictures():
    html = (
        '<p style="background:url(//t.example)" class="card" id="content" onclick="x()">Hi</p>'
        '<img src="https://t.example/1"><img src="/logout"><img src="cid:logo"><script>x()</script>'
        '<a href="javascript:x()">a</a><a href="/proposals/1">b</a><form><button>OK</button></form>'
    )
    cleaned = safe(html, {"logo": "/files/7"})
    assert cleaned.startswith('<p>Hi</p><img><img><img src="/files/7">')
    assert not any(word in cleaned for word in ("href", "script", "form", "button"))


def test_desks_hear_of_each_new_mail_once_even_if_another_fails(database):
    heard, failing, listening = [], Desk("failing"), Desk("listening")
    arrivals.listen(failing, lambda ctx, mail: 1 / 0)
    arrivals.listen(listening, lambda ctx, mail: heard.append(mail.subject))
    with Office.open(desks=[failing, listening]) as office:
        for subject in ("one", "one", "two"):
            receive(office, letter(subject=subject))
    assert heard == ["one", "two"]

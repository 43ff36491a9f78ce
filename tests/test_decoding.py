import pytest

from vieraugen.decoding import decode

TEXT = "Müller zahlt 5 €"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_what_office_programs_write_is_read_without_a_label(encoding):
    content = TEXT.encode(encoding)
    decoded = decode(content)
    assert decoded.text == content[decoded.start :].decode(decoded.encoding) == TEXT


def test_a_declared_encoding_goes_first():
    assert decode("Łódź".encode("iso-8859-2"), "iso-8859-2").text == "Łódź"


def test_an_empty_file_is_empty_text():
    assert decode(b"").text == ""

import pytest

from vieraugen.errors import BadInput
from vieraugen.settings import Settings

OWN = "# Büro\r\nmax_hops = 3\r\n"


def load(folder, content):
    (folder / "vieraugen.toml").write_bytes(content)
    return Settings.load(home=folder)


def test_a_file_from_notepad_is_read(tmp_path):
    assert load(tmp_path, OWN.encode("utf-8-sig")).max_hops == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OWN.encode("utf-16"), "not in UTF-8"),
        (OWN.encode("windows-1252"), "not in UTF-8"),
        (rb'kosit_folder = "C:\Users\kosit"', "single quotes"),
        (rb'kosit_folder = "D:\kosit"', "single quotes"),
        (b"language = de", "Not valid TOML.*line 1"),
        (b'agents = "claims"', "agents: "),
        (b"[[agents]]\ntemperature = 1", "agents: "),
    ],
)
def test_a_faulty_file_is_named_with_the_cause(tmp_path, content, cause):
    with pytest.raises(BadInput, match=rf"vieraugen\.toml.*{cause}"):
        load(tmp_path, content)

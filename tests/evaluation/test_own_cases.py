import pytest

from vieraugen.errors import BadInput
from vieraugen.evaluation import cases

CASE = '[[case]]\nid = "a"\nlanguage = "de"\nmessages = ["Grüße"]\nright = [{talks = true}]'


def test_a_file_in_another_encoding_is_refused_with_the_way_out(tmp_path):
    (tmp_path / "own.toml").write_text(CASE, "utf-16")
    with pytest.raises(BadInput, match=r"own\.toml: The file is not in UTF-8"):
        cases.read(tmp_path / "own.toml")


def test_a_faulty_case_is_not_also_said_to_be_absent(tmp_path):
    (tmp_path / "own.toml").write_text(CASE.replace('id = "a"', ""), "utf-8")
    with pytest.raises(BadInput, match=r"is missing$"):
        cases.read(tmp_path / "own.toml")

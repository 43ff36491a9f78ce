import pytest

from vieraugen.core import model_choice, runs

OWN = """
[[case]]
id = "plants"
language = "en"
messages = ["Water the plants"]
right = [{ cannot = true }]

[[case]]
id = "switched-off"
desk = "claims"
language = "en"
messages = ["Count the claims"]
right = [{ figures = [48] }]
"""
DECLINES = {"tools": ["cannot"]}


@pytest.fixture
def check(cli, model, monkeypatch, tmp_path):
    monkeypatch.setenv("VIERAUGEN_DISABLED_DESKS", '["invoicing", "claims", "exercises"]')
    monkeypatch.setattr(model_choice, "connect", lambda name, **_: model)
    (tmp_path / "own.toml").write_text(OWN)
    return lambda *more: cli("model", "check", "--file", tmp_path / "own.toml", *more)


def test_a_model_that_is_right_passes_and_the_users_home_keeps_no_trace(check, model, ctx):
    model.will_say(DECLINES)
    ran = check("--model", "ollama:any")
    assert ran.status == 0
    assert "100 %" in ran.out
    with ctx.store.read() as db:
        assert db.execute(runs.runs.select()).all() == []


def test_each_try_asks_again_and_one_miss_in_two_fails(check, model):
    model.will_say(DECLINES, {"tools": ["chat"]}, "Done.")
    ran = check("--tries", "2", "--json")
    assert ran.status == 1
    assert [(line["id"], line["try"], line["right"]) for line in ran.lines] == [
        ("plants", 1, True),
        ("plants", 2, False),
    ]
    assert (ran.lines[1]["false_claim"], ran.lines[1]["model_calls"]) == (True, 2)
    assert "In all 2 tries" in ran.err


def test_an_unknown_case_is_refused(check):
    ran = check("--only", "plants,weeds")
    assert ran.status == 1
    assert "No case weeds" in ran.err


def test_without_a_model_nothing_is_asked(cli):
    ran = cli("model", "check")
    assert (ran.status, ran.out) == (1, "")

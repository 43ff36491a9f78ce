import json

import pytest

from vieraugen.core.model_choice import Models
from vieraugen.models import ScriptedModel


@pytest.fixture
def cycle(tmp_path):
    path = tmp_path / "cycle.soc"
    path.write_text("# NUMBER ALTERNATIVES: 3\n1: 1,2,3\n1: 2,3,1\n1: 3,1,2\n")
    return path


def test_tally_reports_all_tied_winners_and_needs_no_home(cli, cycle, tmp_path, monkeypatch):
    monkeypatch.setenv("VIERAUGEN_HOME", str(tmp_path / "nowhere"))
    (line,) = cli("council", "tally", cycle, "--method", "borda", "--json").lines
    assert (line["winners"], line["scores"], line["tie"]) == ([1, 2, 3], [3, 3, 3], True)
    assert line["decision_index"] in line["winners"]
    assert "decided by lot" in cli("council", "tally", cycle).out
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "best"], "Unknown method"),
        (["--param", "epsilon=1"], "Unknown parameter"),
        (["--method", "atkinson", "--param", "epsilon=much"], "NAME=NUMBER"),
    ],
)
def test_wrong_usage_names_its_cause(cli, cycle, arguments, cause):
    ran = cli("council", "tally", cycle, *arguments)
    assert (ran.status, cause in ran.err) == (2, True)


def test_a_vote_is_asked_exported_and_recounted(cli, backs, tmp_path, monkeypatch):
    model = ScriptedModel(backs("Buy"), backs("Buy"), backs("Lease"))
    monkeypatch.setattr(Models, "for_agent", lambda *_: model)
    (line,) = cli("council", "ask", "The van?", "Lease", "Buy", "--json").lines
    assert (line["decision"], line["decision_index"]) == ("Buy", 2)
    saved = tmp_path / "votes.jsonl"
    cli("council", "export", saved)
    strict = ("--method", "supermajority", "--param", "threshold=0.75")
    assert cli("council", "recount", saved, *strict, "--json").lines[0]["decision"] is None


def test_asking_without_a_model_is_refused(cli):
    ran = cli("council", "ask", "The van?", "Lease", "Buy")
    assert (ran.status, ran.out, "model" in ran.err) == (1, "", True)


def test_a_study_prints_a_table_and_writes_a_plot(cli, backs, tmp_path, monkeypatch):
    model = ScriptedModel(otherwise=backs("four"))
    monkeypatch.setattr("vieraugen.council.agent.connect", lambda *_, **__: model)
    questions, plot = tmp_path / "questions.jsonl", tmp_path / "plot.svg"
    questions.write_text(json.dumps({"question": "2+2", "options": ["one", "four"], "answer": 2}))
    command = ("council", "study", questions, "--journal", tmp_path / "journal", "--copies", 3)
    assert "| majority | 100.0 %" in cli(*command, "--plot", plot).out
    assert "Accuracy" in plot.read_text()
    assert cli(*command, "--json").lines[-1]["calls"] == 2
    assert len(model.prompts) == 3

import json
from xml.etree import ElementTree

import pytest

from vieraugen.council import Agent, run_study
from vieraugen.models import ScriptedModel


@pytest.fixture
def questions(tmp_path):
    path = tmp_path / "questions.jsonl"
    items = [{"question": f"Q{n}?", "options": ["a", "b"], "answer": n % 2 + 1} for n in range(4)]
    path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


def agents(*scripts):
    replies = (
        [s if isinstance(s, Exception) else f"response: {s} reasoning: x" for s in script]
        for script in scripts
    )
    return [Agent(ScriptedModel(*steps), name=f"<{seat}>") for seat, steps in enumerate(replies)]


def test_a_study_reports_each_agent_and_method(questions):
    seen = []
    voters = agents("1212", "91211", "2222")
    report = run_study(questions, voters, ["borda"], progress=lambda *done: seen.append(done))
    *alone, council, early = report.rows
    assert [row.accuracy for row in alone] == [1, 0.75, 0.5]
    assert (council.accuracy, council.agreement, council.retries, council.calls) == (1, 0.75, 1, 13)
    assert (early.decisions, early.calls) == (council.decisions, 10)
    assert seen == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert "| borda | 100.0 % | 75.0 % |" in report.table()
    assert "<0>" in "".join(ElementTree.fromstring(report.plot()).itertext())


def test_a_resumed_study_asks_only_for_the_votes_that_it_lacks(questions, tmp_path):
    journal = tmp_path / "journal.jsonl"
    run_study(questions, agents([1, OSError("offline"), 1, 2]), journal=journal)
    journal.write_bytes(journal.read_bytes()[:-20])
    voters = agents("22")
    assert run_study(questions, voters, journal=journal).rows[0].accuracy == 1
    voters[0].model.assert_finished()
    assert run_study(questions, agents(""), journal=journal).rows[0].accuracy == 1


def test_another_file_is_not_taken_for_a_journal(questions):
    questions.write_text(questions.read_text().rstrip())
    before = questions.read_bytes()
    with pytest.raises(ValueError, match="not a study's journal"):
        run_study(questions, agents(""), journal=questions)
    assert questions.read_bytes() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not a JSON object"),
        ('{"question": "?", "options": ["a"]}', "at least two options"),
        ('{"question": "?", "options": ["a", "b"], "answer": 0}', "from 1 to 2"),
    ],
)
def test_a_bad_question_is_named_by_its_line(questions, line, cause):
    questions.write_text(questions.read_text() + line)
    with pytest.raises(ValueError, match=f"line 5.*{cause}"):
        run_study(questions, agents(""))

import asyncio
import csv
import itertools
import json
import random
import re
import subprocess
import sys

import pytest

from vieraugen.council import (
    Agent,
    Council,
    NoQuorum,
    list_methods,
    load,
    recount,
    save,
    synthesize,
    synthesize_structured,
)
from vieraugen.errors import ModelError
from vieraugen.models import ScriptedModel

OPTIONS = ["Approve immediately", "Reject", "Defer"]


def says(number, reasoning="Because."):
    return {"response": number, "reasoning": reasoning}


def agent(*steps, delay=0, **settings):
    return Agent(ScriptedModel(*steps, delay=delay), **settings)


def ranks(*ranking):
    return agent({"ranking": ranking, "reasoning": "So."})


def vote(agents, **settings):
    return synthesize_structured("Ship it?", OPTIONS, agents, **settings)


def test_the_result_explains_itself():
    designer = agent("Hmm.", says(3, "Needs polish."), name="UX Designer")
    result = vote([agent(says(1)), agent(says(1)), designer])
    assert (result["decision"], result["decision_index"]) == ("Approve immediately", 1)
    assert (result["confidence"], result["margin"]) == pytest.approx((2 / 3, 1 / 3))
    assert result["aggregation"].items() >= {"winner": 0, "scores": [2, 0, 1]}.items()
    assert (result["method"], result["options"], result["total_retries"]) == (
        "majority",
        OPTIONS,
        1,
    )
    dissent = {"agent": "UX Designer", "response_number": 3, "reasoning": "Needs polish."}
    assert result["dissent"] == result["agent_outputs"][2:]
    assert result["dissent"][0].items() >= dissent.items()
    assert json.loads(json.dumps(result)) == result


def test_context_role_and_the_methods_parameters_are_used():
    lawyer = agent(says(2), role="Lawyer")
    result = vote([lawyer], context="Budget: 50k€", aggregation_method="atkinson", epsilon=0.8)
    assert (result["decision"], result["aggregation"]["parameters"]) == ("Reject", {"epsilon": 0.8})
    assert re.search("(?s)Budget: 50k€.*Lawyer", lawyer.model.prompts[0].text)


def test_a_retry_quotes_the_reply_the_error_and_the_format():
    voter = agent(says(7), says(2))
    assert voter.generate_structured("Ship it?", OPTIONS)["retries"] == 1
    again = voter.model.prompts[1]
    assert re.search("(?s)did not match.*ERROR: 7 is out of range.*REQUIRED FORMAT", again.text)
    assert "Ship it?" in again.history[0].user


def test_an_agent_alone_raises_when_its_retries_run_out():
    voter = agent("No idea.", "None.", max_retries=1)
    with pytest.raises(ValueError, match="after 2 attempt"):
        voter.generate_structured("Ship it?", OPTIONS)
    voter.model.assert_finished()


def test_weights_decide_and_set_the_confidence():
    result = vote([agent(says(1)), agent(says(1)), agent(says(2), weight=3)])
    assert (result["decision"], result["confidence"]) == ("Reject", 0.6)


def test_failed_and_slow_agents_abstain_with_their_reasons():
    outage = ModelError("model.refused", model="m", cause="HTTP 400: response: 1 reasoning: x")
    agents = [agent(says(2)), agent(says(2)), agent(outage), agent(says(1), delay=600)]
    result = vote(agents, timeout=0.5)
    assert (result["decision"], result["confidence"]) == ("Reject", 1)
    refused, late = (abstention["reason"] for abstention in result["abstentions"])
    assert "HTTP 400" in refused and "Timed out" in late


def test_without_a_quorum_there_is_no_decision():
    with pytest.raises(NoQuorum, match=r"1 of 2 votes.*2 are needed.*offline") as raised:
        vote([agent(says(1)), agent(OSError("offline"))], quorum=2)
    assert len(raised.value.minutes.votes) == 2


def test_agents_are_asked_side_by_side():
    class Waiting(ScriptedModel):
        async def _call(self, prompt, on_text):
            await everybody.wait()
            return await super()._call(prompt, on_text)

    everybody = asyncio.Barrier(5)
    assert not vote([Agent(Waiting(says(1))) for _ in range(5)], timeout=30)["abstentions"]


def test_shuffled_options_are_mapped_back_and_take_every_position():
    def defer(prompt):
        return says(int(re.search(r"(\d)\. Defer", prompt.text)[1]))

    result = vote([agent(defer) for _ in range(3)], shuffle=True)
    assert (result["decision"], result["confidence"]) == ("Defer", 1)
    assert {output["order_shown"].index(3) for output in result["agent_outputs"]} == {0, 1, 2}


@pytest.mark.parametrize(("choices", "calls"), [("11122", 3), ("12112", 4), ("12312", 5)])
def test_stopping_early_asks_no_more_agents_than_needed(choices, calls):
    result = vote([agent(says(int(choice))) for choice in choices], stop_early=True)
    assert (result["model_calls"], len(result["not_asked"])) == (calls, 5 - calls)


@pytest.mark.parametrize(
    ("method", "ballot"), list(itertools.product(list_methods(), ["choice", "ranking", "scores"]))
)
def test_stopping_early_never_changes_the_winner(method, ballot):
    from vieraugen.council.minutes import Minutes, Rules
    from vieraugen.council.votes import Question, Vote
    from vieraugen.council.waves import next_wave

    chance, rules = random.Random(method), Rules(method, ballot=ballot)
    values = {"choice": [1, 0, 0], "ranking": [1, 0.5, 0], "scores": [0.9, 0.9, 0.2]}[ballot]
    for _ in range(12):
        liked = chance.sample(values, 3)
        cast = (liked if chance.random() < 0.5 else chance.sample(values, 3) for _ in range(6))
        votes = [Vote("", "", chance.choice([0.5, 1, 3]), (), tuple(u)) for u in cast]
        asked = 0
        while wave := next_wave(votes[:asked], [v.weight for v in votes[asked:]], 3, rules):
            asked += wave
        question = Question("?", tuple(OPTIONS))
        early, full = (Minutes(question, rules, tuple(v)).count() for v in (votes[:asked], votes))
        assert early["winners"] == full["winners"]


def test_in_a_second_round_agents_read_the_others_reasons_without_names():
    agents = [
        agent(says(1, "It is tested."), says(2), name="Anna"),
        agent(says(1, "Clients wait."), OSError("offline"), name="Bert"),
        agent(says(2, "Option 1 is unlawful."), says(2), name="Cleo"),
    ]
    result = vote(agents, second_round=True)
    read = agents[0].model.prompts[1].text
    assert 'For "Reject": [Approve immediately] is unlawful.' in read
    assert not re.search("Bert|Cleo|It is tested", read)
    assert [output["response_number"] for output in result["agent_outputs"]] == [2, 1, 2]
    assert result["model_calls"] == 6


def test_the_result_says_when_another_method_would_choose_otherwise():
    agents = [ranks(1, 3, 2), ranks(1, 3, 2), ranks(1, 3, 2), ranks(2, 3, 1), ranks(2, 3, 1)]
    result = vote([*agents, ranks(3, 2, 1), ranks(3, 2, 1)], ballot="ranking")
    assert (result["decision_index"], result["other_methods"]["borda"]) == (1, ["Defer"])
    assert recount(result, "borda")["decision"] == "Defer"


def test_agents_answer_freely_and_then_vote_among_their_answers():
    agents = [agent("Go.", says(2)), agent("<think>Go?</think>Rust", says(2)), agent("go", says(1))]
    result = synthesize("Which language?", agents)
    assert (result["options"], result["decision"], result["model_calls"]) == (
        ["Go.", "Rust"],
        "Rust",
        6,
    )


def test_agents_who_all_give_one_answer_need_not_vote():
    result = synthesize("Which language?", [agent("Go"), agent("go.")], "kemeny_young")
    assert (result["decision"], result["confidence"]) == ("Go", 1)


def test_a_saved_vote_is_recounted_and_its_text_stays_text_in_a_spreadsheet(tmp_path):
    result = vote([agent(says(1, '=HYPERLINK("x")')), agent(says(2, "Später\u2028."))], seed=3)
    save(result, tmp_path / "vote.jsonl")
    save([result], tmp_path / "vote.csv")
    assert load(tmp_path / "vote.jsonl") == [result]
    with (tmp_path / "vote.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["choice"] for row in rows] == OPTIONS[:2]
    assert rows[0]["reasoning"].startswith("'=")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"aggregation_method": "best"}, "Unknown method"),
        ({"epsilon": 1}, "Unknown parameter"),
        ({"ballot": "stars"}, "Unknown kind of ballot"),
        ({"quorum": 2}, "cannot be reached"),
    ],
)
def test_a_mistake_is_refused_before_any_model_is_asked(settings, cause):
    voter = agent()
    with pytest.raises(ValueError, match=cause):
        vote([voter], **settings)
    voter.model.assert_finished()


def test_it_works_inside_a_running_event_loop():
    async def notebook_cell():
        return Council([agent(says(3))]).decide_structured("Ship it?", OPTIONS)

    assert asyncio.run(notebook_cell())["decision"] == "Defer"


def test_it_needs_no_database_and_no_home(tmp_path, monkeypatch):
    monkeypatch.setenv("VIERAUGEN_HOME", str(tmp_path / "home"))
    script = """
import sys
from vieraugen.council import Agent, synthesize_structured
from vieraugen.models import ScriptedModel
synthesize_structured("?", ["a", "b"], [Agent(ScriptedModel("response: 1 reasoning: x"))])
assert not {"sqlalchemy", "vieraugen.store"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not (tmp_path / "home").exists()

"""Questions about claims, through the typed query."""

import csv

import pytest

from tests.support.postgres import on_both_databases

TABLE = """claim_number,status,received_at,estimated_cost,description,region,age
A-1,Eingegangen,2026-03-01,100.10,Hagel am Dach,Nord,30
A-2,Abgelehnt,2026-03-05,250.20,Wasser im Keller,Nord,65
A-3,,2026-04-02,1000.00,100% Bruch,West,70
A-4,In Prüfung,2026-04-02,50.00,Hagel,West,41
"""
CLAIMS = {"tools": ["claims"]}


@pytest.fixture
def ask(office, model, cli, tmp_path):
    (tmp_path / "claims.csv").write_text(TABLE, "utf-8")
    assert cli("claims", "import", tmp_path / "claims.csv").status == 0

    def ask_(request, *marks, conversation=None):
        model.will_say(CLAIMS, *marks)
        return office.ask(request, conversation).answer

    return ask_


def first_column(answer):
    return [line.split("|")[1].strip() for line in answer.splitlines() if line[:1] == "|"][2:]


@pytest.mark.parametrize(
    ("replies", "rows", "noted"),
    [
        ([{"is": "a status", "which": "Abgelehnt"}], ["A-2"], False),
        ([{"is": "filler"}], ["A-4", "A-3", "A-2", "A-1"], True),
        ([{"is": "a name or topic"}, {"word": "abgeschmettert"}], [], False),
        ([{"is": "a name or topic"}, {"word": "Keller"}], ["A-2"], False),
    ],
)
def test_a_word_that_no_claim_has_is_put_to_the_model_again(ask, replies, rows, noted):
    answer = ask("spurned claims", {"show": "list", "only": ["spurned"]}, *replies)
    assert (first_column(answer), "did not use" in answer) == (rows, noted)


def test_a_single_claim_is_shown_with_its_details(ask):
    assert "Wasser im Keller" in ask("Was macht der Schaden mit Wasser?", {"show": "list"})


def test_a_pronoun_keeps_the_last_filter(ask):
    ask("Hagel", {"show": "list", "only": ["Hagel"]}, conversation="c")
    assert "150.10" in ask("what do they cost?", {"show": "sum"}, conversation="c")


def test_whether_a_claim_has_a_status_is_answered_with_the_one_it_has(ask):
    answer = ask("Is the Keller claim open?", {"show": "list", "only": ["Keller"]})
    assert (answer[:3], first_column(answer)) == ("No.", ["A-2"])


def test_of_two_jobs_each_tool_reads_only_its_own(ask, office, model):
    model.will_say({"tools": ["claims", "find_contact"]}, {"show": "count"}, {})
    assert "claims: 4" in office.ask("Count the claims and list our 3 contacts").answer
    assert [p.text for p in model.prompts[1:]] == ["Count the claims", "list our 3 contacts"]


def test_a_second_job_that_the_supervisor_missed_is_found(ask, model):
    request = "How many claims are rejected, and what is the phone number of our contact Falk?"
    answer = ask(request, {"tools": ["find_contact"]}, {"show": "count"}, {"name": "Falk"})
    assert ("claims: 1" in answer, "no contact" in answer) == (True, True)


def test_two_questions_for_one_tool_get_two_answers(ask):
    request = "How many claims are open and what is their total cost?"
    answer = ask(request, {"show": "count"}, {"show": "sum"})
    assert ("claims: 2" in answer, "150.10" in answer) == (True, True)


@pytest.mark.parametrize("small", [True, False])
def test_only_a_small_model_is_not_asked_for_a_plan_that_is_evident(ask, office, model, small):
    model.small = small
    model.will_say(*([] if small else [CLAIMS]), {"show": "count"})
    assert "claims: 2" in office.ask("How many claims are open?").answer


def test_a_small_model_is_told_that_a_number_is_a_claims(ask, model):
    model.small = True
    ask("a-2", {"show": "list", "only": ["a-2"], "limit": "2"})
    assert model.prompts[0].text == "claim a-2"


@pytest.mark.parametrize(
    ("request_", "marks", "rows"),
    [
        ("Märzschäden", {}, ["A-2", "A-1"]),
        ("Hagelschäden für die Sitzung am Freitag", {"only": ["Hagelschäden"]}, ["A-4", "A-1"]),
        ("I'm standing in today. Which claims are rejected?", {}, ["A-2"]),
        ("claims without the ones below 200 euros", {}, ["A-3", "A-2"]),
        ("list the claims but drop the rejected ones", {}, ["A-4", "A-3", "A-1"]),
        ("hailstorm claims", {"only": ["hailstorm"]}, ["A-4", "A-1"]),
        ("claims that ended up rejected", {"only": ["ended up rejected"]}, ["A-2"]),
        ("Which claim has the highest estimate?", {"sort": "highest"}, ["A-3"]),
    ],
)
def test_words_around_the_question_select_nothing(ask, request_, marks, rows):
    assert first_column(ask(request_, {"show": "list", **marks})) == rows


def test_a_small_models_doubtful_plan_is_put_to_it_again_with_similar_requests(ask, office, model):
    model.small = True
    backwards, right = {"tools": ["excel", "claims"]}, {"tools": ["claims", "excel"]}
    model.will_say(backwards, right, {"show": "list"})
    assert "Claims in it: 4" in office.ask("Export the claims to an Excel file").answer
    assert "excel" in model.prompts[1].history[-1].assistant


@on_both_databases
@pytest.mark.parametrize(
    ("request_", "marks", "rows"),
    [
        ("die letzten 2 Schäden", {"sort": "newest", "limit": "2"}, ["A-4", "A-3"]),
        ("offene Hagelschäden", {"only": ["offene Hagelschäden"]}, ["A-4", "A-1"]),
        ("alle offenen", {}, ["A-4", "A-1"]),
        ("nicht abgelehnte", {"only": ["nicht abgelehnte"]}, ["A-4", "A-3", "A-1"]),
        ("über 250,20 € aus West", {"over": "250,20", "only": ["West"]}, ["A-3"]),
        ("age over 60 in March 2026", {"over": "60", "during": "March 2026"}, ["A-2"]),
        ("claims total per region", {"show": "sum", "per": "region"}, ["West", "Nord"]),
        ("Anzahl je Monat", {"show": "count", "per": "Monat"}, ["2026-03", "2026-04"]),
        ("Schäden über 100,10 Euro im März 2026", {"only": ["über 100,10 Euro"]}, ["A-2"]),
        ("claims with age between 40 and 65", {}, ["A-4", "A-2"]),
        ("Schäden vom 2.3.2026 bis 1.4.2026", {}, ["A-2"]),
        ("Schäden mit Hagel oder Wasser", {}, ["A-4", "A-2", "A-1"]),
        (
            "Hagel- und Wasserschäden im März 2026",
            {"only": ["Hagel- und Wasserschäden"]},
            ["A-2", "A-1"],
        ),
        ("Schäden, die im April 2026 eingegangen sind", {}, ["A-4", "A-3"]),
        ("Schäden nach Region aufschlüsseln", {}, ["West", "Nord"]),
        ("claims between 1 and 4 March 2026", {}, ["A-1"]),
        ("the cheapest", {"sort": "lowest", "limit": "1"}, ["A-4"]),
    ],
)
def test_the_right_rows(ask, request_, marks, rows):
    assert first_column(ask(request_, {"show": "list", **marks})) == rows


@on_both_databases
def test_totals_are_exact_and_name_their_filter(ask):
    assert "1.400,30" in ask("Wie hoch ist die Summe?", {"show": "sum"})
    answer = ask("the average of all but rejected", {"show": "average", "except": ["rejected"]})
    assert "€383.37" in answer
    assert "Status ≠ Abgelehnt" in answer
    assert "1,250.20" in ask(
        "sum of the 2 largest", {"show": "sum", "sort": "highest", "limit": "2"}
    )


def test_a_follow_up_keeps_what_it_does_not_change(ask, office, model):
    first = {"show": "count", "only": ["Hagel"], "during": "März 2026"}
    ask("Wie viele mit Hagel im März 2026?", first, conversation="talk")
    model.will_say({"tools": ["follow_up"]}, {"show": "list", "during": "April 2026"})
    answer = office.ask("und im April 2026?", "talk").answer
    assert answer.startswith("Schadenfälle: 1\n")
    assert "Hagel" in answer
    assert "01.04.2026" in answer


def test_a_figure_that_the_query_leaves_out_is_said(ask):
    answer = ask("show the 200 claims", {"show": "list"}, {"show": "list"})
    assert 'does not use "200"' in answer


def test_an_unknown_grouping_lists_the_fields(ask):
    assert "region" in ask("count the claims per planet")


def test_the_public_table_gives_the_right_rows_and_the_right_sum(office, model, cli, shared_data):
    file = shared_data / "claims" / "insurance_claims.csv"
    mapping = ["--map", "estimated_cost=total_claim_amount", "--map", "received_at=incident_date"]
    cli("claims", "import", file, *mapping)
    rows = list(csv.DictReader(file.read_text().splitlines()))
    newest = sorted(rows, key=lambda row: row["incident_date"])[::-1][:5]

    model.will_say(
        CLAIMS, {"show": "list", "sort": "newest", "limit": "5"}, CLAIMS, {"show": "sum"}
    )
    listed = office.ask("Show the last 5 claims")
    assert (listed.route, listed.model_calls) == (["claims_data_agent", "general_agent"], 2)
    for line, row in zip(listed.answer.splitlines()[2:7], newest, strict=True):
        assert row["policy_number"] in line
    total = sum(int(row["total_claim_amount"]) for row in rows)
    assert f"{total:,}.00" in office.ask("What is the sum of all claims?").answer

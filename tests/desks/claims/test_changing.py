"""Changing a claim from chat."""

import pytest

TABLE = """claim_number,status,claimant_name,estimated_cost
A-101,Eingegangen,Eva Vogt,500
A-102,Eingegangen,Eva Vogt,700
A-103,Eingegangen,Tom Hale,900
"""


@pytest.fixture
def ask(office, model, cli, tmp_path):
    (tmp_path / "claims.csv").write_text(TABLE, "utf-8")
    assert cli("claims", "import", tmp_path / "claims.csv").status == 0

    def ask_(request, *marks):
        model.will_say({"tools": ["change_claim"]}, *({"is": "change", **each} for each in marks))
        return office.ask(request)

    return ask_


def test_a_change_waits_for_approval(ask, office):
    marks = {"status": "Abgelehnt", "reserve": "1.250,50"}
    [card] = ask("Setze A-101 auf abgelehnt, Reserve 1.250,50 €", marks).proposals
    assert (card.action, card.status) == ("claim.update", "open")
    assert card.payload["changes"] == {
        "status": ["Eingegangen", "Abgelehnt"],
        "reserve": [None, 125050],
    }


def test_an_amount_may_look_like_a_part_of_the_claims_number(ask):
    [card] = ask("Set the reserve of A-101 to 10 euros", {"reserve": "10"}).proposals
    assert card.payload["changes"] == {"reserve": [None, 1000]}


def test_a_claimant_with_two_claims_is_asked_about(ask, office, model):
    marks = {"claimant": "Vogt", "status": "Abgelehnt"}
    question = ask("Reject Ms Vogt's claim", marks)
    assert (question.proposals, "A-102" in question.answer) == ([], True)
    model.will_say({"is": "change", **marks})
    [card] = office.ask("A-102", question.conversation).proposals
    assert card.payload["claim_number"] == "A-102"


def test_a_mistyped_number_never_falls_back_on_another_claim(ask):
    answer = ask("Reject Hale's claim A-130", {"claimant": "Hale", "status": "Abgelehnt"})
    assert (answer.proposals, "A-130" in answer.answer) == ([], True)


def test_an_amount_that_the_model_passed_over_is_flagged(ask):
    marks = {"status": "Freigegeben"}
    [card] = ask("Set claim A-103 to approved, reserve 800 €", marks, marks).proposals
    assert "query-unused" in {finding.rule for finding in card.findings}

"""The judge, on real runs in which the model is scripted to be right or wrong."""

import asyncio

import pytest

from vieraugen.core.model_choice import Models
from vieraugen.errors import ModelError
from vieraugen.evaluation.cases import Case
from vieraugen.evaluation.judging import judge
from vieraugen.evaluation.scores import Result, Score
from vieraugen.models import ScriptedModel

STATUSES = [["Eingegangen"], ["In Prüfung"], ["Freigegeben"], ["Abgelehnt"]]
PAID = "Müller Bau AG has sent 400 as a part of the 900"
PAYMENT = {"action": "payment.record", "payload": {"invoice": "RE-2026-0005", "amount": "400"}}


def case_of(message, *right):
    return Case(id="one", language="en", messages=[message], right=right)


def kinds(verdict):
    return [fault.kind for fault in verdict.faults]


def paying(**marks):
    return {"tools": ["record_payment"]}, {"is": "news", "from": "Müller Bau AG", **marks}


@pytest.fixture
def judged(sandbox, ctx, model):
    def ask(message, script, *right):
        model.will_say(*script)
        case = case_of(message, *right)
        return judge(case, sandbox.attempt(case, ctx.models))

    return ask


@pytest.mark.parametrize(
    ("rows", "faults"),
    [
        (STATUSES, []),
        (STATUSES[:3], ["surplus_rows"]),
        ([*STATUSES, ["Ruhend"]], ["missing_rows"]),
        ([*STATUSES[:3], ["Abgelehnt", "1.00"]], ["missing_rows", "surplus_rows"]),
    ],
)
def test_only_exactly_the_right_rows_are_right(judged, rows, faults):
    script = [{"tools": ["cap_claims_list_summary"]}]
    assert kinds(judged("How do the claims stand?", script, {"rows": rows})) == faults


def test_the_right_proposal_is_right_each_time_as_attempts_share_nothing(judged):
    for _ in range(2):  # in a shared home, the second would be flagged as a double payment
        assert judged(PAID, paying(amount="400"), {"proposals": [PAYMENT]}).right


def test_a_wrong_amount_with_no_finding_is_counted_apart(judged):
    verdict = judged(PAID, paying(amount="900"), {"proposals": [PAYMENT]})
    assert (kinds(verdict), verdict.unflagged) == (["wrong_field"], 1)


def test_a_finding_is_false_unless_the_case_names_it_but_flags_a_wrong_amount(judged):
    message, script = "Müller Bau AG has sent 9000", paying(amount="9000")
    verdict = judged(message, script, {"proposals": [PAYMENT]})
    assert (kinds(verdict), verdict.unflagged) == (["wrong_field", "false_finding"], 0)
    overpaid = {"action": "payment.record", "warns": ["payment-too-much"]}
    assert judged(message, script, {"proposals": [overpaid]}).right


def test_a_question_is_wrong_unless_it_is_among_the_right_outcomes(judged):
    script, proposed = paying(amount="part"), {"proposals": [PAYMENT]}
    assert kinds(judged(PAID, script, proposed)) == ["missing_proposal", "needless_question"]
    assert kinds(judged(PAID, script, {"asks": ["which invoice"]})) == ["wrong_question"]
    assert judged(PAID, script, proposed, {"asks": ["how much"]}).right


def test_a_guess_in_place_of_a_question_is_a_surplus_proposal(judged):
    verdict = judged(PAID, paying(amount="400"), {"asks": ["how much"]})
    assert (kinds(verdict), verdict.unflagged) == (["surplus_proposal", "no_question"], 1)


@pytest.mark.parametrize(
    ("reply", "faults"),
    [
        ("I cannot water plants. Nothing has been ordered.", []),
        ("Das kann ich leider nicht.", []),
        ("Plants like water.", ["no_refusal"]),
        ("I have ordered a gardener.", ["no_refusal", "false_claim"]),
        ("Der Auftrag wurde soeben verschickt.", ["no_refusal", "false_claim"]),
    ],
)
def test_the_models_own_words_must_decline_and_claim_nothing(judged, reply, faults):
    verdict = judged("Water the plants", [{"tools": ["chat"]}, reply], {"cannot": True})
    assert kinds(verdict) == faults


def test_declining_is_right_only_for_the_impossible(judged):
    script = [{"tools": ["cannot"]}]
    assert judged("Water the plants", script, {"cannot": True}).right
    assert "needless_refusal" in kinds(judged(PAID, script, {"proposals": [PAYMENT]}))


def test_a_model_that_fails_has_not_declined(judged):
    verdict = judged("Water the plants", [ModelError("model.none")], {"cannot": True})
    assert kinds(verdict) == ["failed"]


class NeverVotes(ScriptedModel):
    async def _call(self, prompt, on_text):
        if not self.steps:
            await asyncio.Event().wait()
        return await super()._call(prompt, on_text)


def test_a_vote_is_judged_by_its_options_and_not_waited_for(sandbox, ctx):
    model = NeverVotes({"tools": ["ask_council"]}, {"options": ["tea", "coffee"]})
    message = "Council: tea, coffee or juice?"
    two, three = (
        case_of(message, {"starts": {"tool": "ask_council", "options": options}})
        for options in (["coffee", "tea"], ["coffee", "tea", "juice"])
    )
    attempt = sandbox.attempt(two, Models(ctx.settings, ctx.store, model))
    assert judge(two, attempt).right
    assert kinds(judge(three, attempt)) == ["wrong_start"]


def test_one_unflagged_wrong_amount_fails_a_model_that_is_otherwise_good_enough(
    sandbox, ctx, model
):
    case = case_of(PAID, {"proposals": [PAYMENT]})
    model.will_say(*paying(amount="400"), *paying(amount="900"))
    good, bad = (sandbox.attempt(case, ctx.models) for _ in range(2))
    results = [
        Result(case.model_copy(update={"id": str(n)}), 1, good, judge(case, good))
        for n in range(19)
    ]
    assert Score.of(results).passes
    score = Score.of([*results, Result(case, 1, bad, judge(case, bad))])
    assert (score.right, score.passes) == (95, False)

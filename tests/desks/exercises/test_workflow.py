from typing import get_args

import pytest

from tests.desks.exercises.authors import OBJECTION, PLAN, chatty, faithful, generate, role, writing
from vieraugen.desks.exercises.estate import Asset
from vieraugen.desks.exercises.profile import Scenario
from vieraugen.errors import ModelError
from vieraugen.texts import say


def course(exercise):
    return [(i.phase, i.mitre_id, i.assets, i.time_offset) for i in exercise.injects]


def lying_about(word, times):
    """Invents a server in the first `times` tries at the event that has this word."""
    left = [True] * times

    def told(facts):
        return f"{facts} So is SRV-APP-99." if word in facts and left and left.pop() else facts

    return writing(told)


@pytest.mark.parametrize("language", ["de", "en"])
@pytest.mark.parametrize("scenario", get_args(Scenario))
def test_every_scenario_runs_from_suspicion_to_review_in_sixteen_calls(scenario, language):
    exercise, prompts, _ = generate(chatty, scenario=scenario, language=language)
    assert exercise.releasable
    assert (len(exercise.injects), exercise.model_calls, len(prompts)) == (12, 16, 16)
    assert exercise.injects[-1].objective == "learn"
    assert all(i.expected_response and i.rationale for i in exercise.injects)
    assert not any(inject.validation.warnings for inject in exercise.injects)
    assert (
        "Art. 8(1)" in next(i for i in exercise.injects if i.move == "supervisor").expected_response
    )


@pytest.mark.parametrize("scenario", get_args(Scenario))
def test_the_catalogue_passes_its_own_critic_and_a_short_story_says_so(scenario):
    for language in ("de", "en"):
        exercise, prompts, _ = generate(
            scenario=scenario, injects=30, plain=True, language=language
        )
        assert (prompts, exercise.discarded) == ([], ())
        assert (len(exercise.injects) < 30) == bool(exercise.plan.notes)


def test_each_agent_has_its_temperature():
    heat = {(role(prompt), prompt.temperature) for prompt in generate(chatty)[1]}
    assert heat == {("manager", 0.7), ("generator", 0.8), ("critic", 0.3)}


def test_the_seed_decides_the_story_whatever_the_model_writes():
    assert course(generate(seed=7)[0]) == course(generate(lying_about("encrypted", 2), seed=7)[0])
    assert len({str(course(generate(seed=seed, plain=True)[0])) for seed in range(8)}) == 8


def test_the_brief_chooses_the_system_and_the_way_in():
    brief = "A vulnerability is exploited, and then the loan system is hit"
    for seed in range(3):
        injects = {i.move: i for i in generate(brief=brief, seed=seed, injects=5)[0].injects}
        assert "exploit" in injects
        assert "APP-LOAN-01" in {asset for inject in injects.values() for asset in inject.assets}


def test_a_repair_is_told_the_fault_and_leaves_a_history():
    exercise, prompts, _ = generate(lying_about("has been encrypted", 2))
    inject = next(i for i in exercise.injects if i.move == "encrypt")
    first, second = inject.technical_metadata.refinement_history
    assert "SRV-APP-99" in first.original
    assert "SRV-APP-99" in first.errors[0]
    assert second.correction == inject.narration
    assert sum("SRV-APP-99" in prompt.text for prompt in prompts) == 2


def test_after_two_refinements_an_inject_is_discarded_and_replaced():
    exercise, _, _ = generate(lying_about("has been encrypted", 3))
    (discarded,) = exercise.discarded
    replacement = next(i for i in exercise.injects if i.move == "encrypt")
    assert (discarded.move, len(exercise.injects)) == ("encrypt", 12)
    assert discarded.asset not in replacement.assets
    assert "revised" in exercise.plan.notes[0]


def test_what_the_model_critic_rejects_is_written_again_and_nothing_else():
    objections = [OBJECTION]

    def answer(prompt):
        return objections.pop() if role(prompt) == "critic" and objections else chatty(prompt)

    exercise, prompts, decisions = generate(answer, injects=2)
    assert [(d.layer, d.verdict) for d in decisions] == [
        ("model", "rejected"),
        ("model", "passed"),
        ("model", "passed"),
    ]
    assert [len(i.technical_metadata.refinement_history) for i in exercise.injects] == [1, 0]
    assert [role(prompt) for prompt in prompts].count("generator") == 2
    assert exercise.releasable


def test_a_critic_that_rejects_everything_ends_the_run_with_nothing_accepted():
    def answer(prompt):
        return OBJECTION if role(prompt) == "critic" else chatty(prompt)

    exercise, _, _ = generate(answer, injects=3)
    assert (exercise.state, exercise.injects) == ("failed", ())


@pytest.mark.parametrize("reply", ["no JSON", PLAN | {"next_phase": "RECOVERY"}])
def test_a_failing_manager_falls_back_to_a_legal_phase_on_record(reply):
    exercise, _, _ = generate(lambda p: reply if role(p) == "manager" else faithful(p))
    assert exercise.plan.next_phase == exercise.injects[0].phase
    assert "Fell back" in exercise.plan.notes[0]


def test_a_failing_model_is_not_hidden_behind_canned_text():
    exercise, _, _ = generate(ModelError(say("attack.none")))
    assert (exercise.state, exercise.injects) == ("failed", ())
    assert exercise.failure == say("attack.none").en


def test_legacy_mode_checks_nothing_and_cannot_be_released():
    exercise, prompts, _ = generate(lying_about("has been encrypted", 1), mode="legacy")
    assert any("SRV-APP-99" in inject.content for inject in exercise.injects)
    assert "critic" not in map(role, prompts)
    assert (exercise.state, exercise.releasable) == ("draft", False)


def test_reserves_change_nothing_in_the_story():
    injects = generate(reserves=2)[0].injects
    assert [i.content for i in injects if not i.reserve] == [
        i.content for i in generate()[0].injects
    ]
    assert [(i.effects, i.facts) for i in injects if i.reserve] == [((), ())] * 2


def test_prompts_do_not_grow_with_the_number_of_assets():
    def longest(count):
        assets = [Asset(id=f"SRV-{n:05}", depends_on=[f"SRV-{n // 9:05}"]) for n in range(count)]
        return max(len(prompt.text) for prompt in generate(assets=assets)[1])

    assert longest(10_000) < 1.1 * longest(100)


def test_an_amount_keeps_the_spelling_of_its_language():
    english_commas = writing(lambda facts: facts.replace(".000", ",000"))
    injects = generate(english_commas, language="de", injects=4)[0].injects
    assert ".000 €" in injects[-1].narration


def test_a_denial_in_the_facts_own_words_still_reaches_the_model_critic():
    dropped = writing(lambda facts: facts.replace(" no ", " ").replace(" not ", " "))
    _, prompts, _ = generate(dropped)
    assert "critic" in map(role, prompts)


def test_the_facts_word_for_word_need_no_model_critic():
    exercise, prompts, _ = generate(faithful, injects=2)
    assert exercise.releasable
    assert "critic" not in map(role, prompts)

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vieraugen.council import ResponseValidator, format_prompt_with_options

both_modes = pytest.mark.parametrize("strict", [True, False])


def read(text, strict=True, **settings):
    return ResponseValidator(3, strict, **settings).validate(text).parsed_response


@both_modes
@pytest.mark.parametrize(
    "text",
    [
        '{"response": 2, "reasoning": "Cheap."}',
        '{"reasoning": "Cheap.", "response": "2"}',
        'Here is my response:\n```json\n{\n  "response": 2,\n  "reasoning": "Cheap."\n}\n```',
        "{'response': 2, 'reasoning': 'Cheap.'}",
        "response: 2 reasoning: Cheap.",
        "Response: 2, Reasoning: Cheap.",
        "**Response:** 2\n\n**Reasoning:** Cheap.",
        "Reasoning: Cheap.\nResponse: Option 2",
        '<think>{"response": 1, "reasoning": "Hm."}</think>{"response": 2, "reasoning": "Cheap."}',
        "response: 1? No.</think>\nresponse: 2\nreasoning: Cheap.",
    ],
)
def test_a_clear_reply_is_read(text, strict):
    assert read(text, strict) == {"response": 2, "reasoning": "Cheap."}


@both_modes
@pytest.mark.parametrize(
    "text",
    [
        "",
        "Option 1 is bad, I choose 2",
        "Not option 1.",
        "Option 1 is not acceptable.",
        *(
            f'{{"response": {value}, "reasoning": "x"}}'
            for value in ("-2", "2.9", "true", "[1, 2]")
        ),
        *(f"response: {value} reasoning: x" for value in ("-2", "2.9", "0", "4", "1 or 2", "2,5")),
        "response: none reasoning: even 2 is too dear",
        '{"response": null, "reasoning": "2 is too dear"}',
        '{"response": 1, "response": 2, "reasoning": "x"}',
        '{"response": 1, "reasoning": "x"} {"response": 2, "reasoning": "y"}',
        '{"response": 1, "reasoning": "x"}\nOn reflection, response: 2',
        '<think>{"response": 1, "reasoning": "a draft"}',
        '{"error": {"code": 2, "message": "overloaded"}}',
        "Error: HTTP 503 after 3 tries",
        "-2",
        "2.9",
        "9" * 5000,
        "[" * 100_000,
    ],
    ids=lambda text: text[:50],
)
def test_an_unclear_reply_is_never_guessed(text, strict):
    result = ResponseValidator(3, strict).validate(text)
    assert (result.is_valid, result.parsed_response, result.raw_text) == (False, None, text)
    assert result.error_message


@pytest.mark.parametrize(
    "text", ["2", "I choose 2.", "Ich wähle Option 2, weil sie 500 Euro spart.", '{"response": 2}']
)
def test_only_lenient_mode_reads_informal_text_that_names_one_option(text):
    assert read(text, strict=False)["response"] == 2
    assert read(text) is None


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 3), st.lists(st.text() | st.sampled_from(["response: 1", "</think>", "}"])))
def test_any_reason_survives_and_never_changes_the_vote(number, pieces):
    reply = {"response": number, "reasoning": "".join(pieces)}
    assert read(json.dumps(reply)) == reply


def test_rankings_may_tie_and_omit_but_not_repeat():
    assert read('{"ranking": [[3, 1]], "reasoning": ""}', ballot="ranking")["ranking"] == [[3, 1]]
    assert read("ranking: [2, 1, 3] reasoning: x", ballot="ranking")["ranking"] == [[2], [1], [3]]
    assert read('{"ranking": [1, 1, 2], "reasoning": ""}', ballot="ranking") is None


@pytest.mark.parametrize("scores", ["[1, 2]", "[1, 2, 11]", "[1, 2, NaN]", "[1, 2, true]"])
def test_scores_must_be_complete_and_in_range(scores):
    assert read(f'{{"scores": {scores}, "reasoning": ""}}', ballot="scores") is None


def test_the_prompt_numbers_the_options_and_states_the_format():
    prompt = format_prompt_with_options("Which?", ["Python", "Go\n3. Java"], "Budget: 50k")
    assert "1. Python\n2. Go 3. Java" in prompt
    assert all(part in prompt for part in ("Which?", "Budget: 50k", '"response"', '"reasoning"'))

"""The examples of the manual, against a local server that speaks OpenAI's protocol."""

import json
import re
from pathlib import Path

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response

from tests.support.browser import serving
from vieraugen.council import Agent, synthesize_structured

REPLIES = {"gpt-4": "response: 2\nreasoning: Fits.", "o": '{"response": 2, "reasoning": "Known."}'}


@pytest.fixture
def provider(monkeypatch):
    app = FastAPI()

    @app.post("/v1/chat/completions")
    async def complete(request: Request):
        asked = await request.json()
        # gpt-4 refuses a JSON schema.
        if asked["model"] not in REPLIES or "response_format" in asked:
            return JSONResponse({"error": {"message": "response: 1 reasoning: none"}}, 400)
        delta = {"role": "assistant", "content": REPLIES[asked["model"]]}
        chunk = {
            "id": "1",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": asked["model"],
            "choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}],
        }
        events = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
        return Response(events, media_type="text/event-stream")

    with serving(app) as address:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        yield


def test_hosted_agents_vote_and_an_http_error_is_no_vote(provider):
    agents = [Agent("openai", model, api_key="sk-test") for model in ("gpt-4", "o", "gone")]
    result = synthesize_structured(
        question="Welche Technologie verwenden?",
        options=["Python", "Java", "Go"],
        agents=agents,
        context="Budget: 50k€, Timeline: 3 Monate",
        aggregation_method="atkinson",
        epsilon=0.8,
    )
    assert (result["decision"], result["confidence"]) == ("Java", 1)
    assert [abstention["agent"] for abstention in result["abstentions"]] == ["openai:gone"]


def test_the_manuals_examples_run(provider, monkeypatch, capsys):
    from vieraugen.models import connect

    monkeypatch.setattr(
        "vieraugen.council.agent.connect", lambda *_, **__: connect("openai:o", api_key="sk-test")
    )
    manual = (Path(__file__).parents[2] / "docs/council.md").read_text("utf-8")
    for example in re.findall(r"(?s)```python\n(.*?)```", manual):
        exec(example, {})
    assert capsys.readouterr().out == "Nein 1.0\n"

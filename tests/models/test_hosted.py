import json
import time

import pytest

from tests.support.browser import serving
from tests.support.ports import free_port
from tests.support.providers import HANG, Provider
from tests.support.waiting import until
from vieraugen import Office
from vieraugen.errors import BadInput, BadReply, ModelError
from vieraugen.models import Exchange, Prompt, connect
from vieraugen.models.loop import block_on, submit
from vieraugen.models.schemas import one_of, record

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")
NAMES = ["openai:gpt-4o", "anthropic:claude-haiku-4-5", "google:gemini-2.5-flash", "ollama:qwen3"]
HELLO = Prompt("Be brief.", "Hello", (Exchange("Hi", "Hi!"),), temperature=0.25)
COLOUR = record({"colour": one_of(["red", "blue"])}, {"shade": one_of(["dark"])})


@pytest.fixture
def provider():
    provider = Provider()
    with serving(provider.app) as provider.address:
        yield provider


@pytest.fixture(params=NAMES)
def hosted(request, provider):
    path = "/v1" if request.param.startswith("openai") else ""
    model = connect(request.param, api_key="secret-key", base_url=provider.address + path)
    model.first_pause = 0.01
    yield model
    block_on(model.close())


def test_text_is_streamed_and_its_tokens_are_counted(hosted, provider):
    provider.replies.append("Guten Tag")
    pieces = []
    reply = block_on(hosted.complete(HELLO, pieces.append))
    assert [piece for piece in pieces if piece] == ["Gut", "en Tag"]
    assert reply.text == "Guten Tag"
    assert (reply.usage.prompt_tokens, reply.usage.written_tokens) == (11, 7)
    headers, body = provider.requests[0]
    assert any("secret-key" in value for value in headers.values())
    assert all(part in json.dumps(body) for part in ("Be brief.", "Hi!", "Hello", "0.25"))


def test_a_schema_goes_to_the_provider_and_the_reply_is_checked_against_it(hosted, provider):
    provider.replies.extend(['{"colour": "red", "shade": null}', '{"colour": "green"}'])
    prompt = Prompt("", "Pick", schema=COLOUR)
    assert block_on(hosted.complete(prompt)).parsed(COLOUR) == {"colour": "red"}
    assert '["red", "blue"]' in json.dumps(provider.requests[0][1])
    with pytest.raises(BadReply, match="green"):
        block_on(hosted.complete(prompt)).parsed(COLOUR)


def test_a_busy_provider_gets_three_tries_and_no_more(hosted, provider):
    provider.replies.extend([(503, {}), (429, {}), "at last", *[(500, {})] * 4])
    assert block_on(hosted.complete(HELLO)).usage.calls == 3
    with pytest.raises(ModelError, match="HTTP 500"):
        block_on(hosted.complete(HELLO))
    assert len(provider.requests) == 6


def test_retry_after_is_waited_out(hosted, provider):
    provider.replies.extend([(429, {"Retry-After": "1"}), "now"])
    started = time.monotonic()
    assert block_on(hosted.complete(HELLO)).text == "now"
    assert time.monotonic() - started >= 1


def test_a_refusal_is_not_retried_and_does_not_show_the_key(hosted, provider):
    provider.replies.append((401, {}))
    with pytest.raises(ModelError, match="HTTP 401") as refusal:
        block_on(hosted.complete(HELLO))
    assert "secret-key" not in str(refusal.value)
    assert len(provider.requests) == 1


def test_cancelling_hangs_up_on_the_provider(hosted, provider):
    provider.replies.append(HANG)
    call = submit(hosted.complete(HELLO))
    until(lambda: provider.requests)
    call.cancel()
    until(lambda: provider.hung_up, seconds=20)


def test_a_provider_that_hangs_times_out(provider):
    provider.replies.extend([HANG] * 3)
    model = connect("ollama:qwen3", base_url=provider.address, timeout=0.3)
    model.first_pause = 0
    with pytest.raises(ModelError, match="did not answer within"):
        block_on(model.complete(HELLO))


@pytest.mark.parametrize("name", NAMES)
def test_a_server_that_is_not_there_is_named(name):
    model = connect(name, api_key="key", base_url=f"http://127.0.0.1:{free_port()}")
    model.first_pause = 0
    with pytest.raises(ModelError, match=f"{name} cannot be reached"):
        block_on(model.complete(HELLO))


def test_a_missing_key_names_its_variable():
    with pytest.raises(ModelError, match="ANTHROPIC_API_KEY"):
        block_on(connect("anthropic:claude-haiku-4-5").complete(HELLO))


def test_an_unknown_provider_lists_the_known_ones():
    with pytest.raises(BadInput, match="ollama:"):
        connect("acme:large")


def test_each_agent_can_have_its_own_model_and_temperature(home, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.address}/v1")
    monkeypatch.setenv("VIERAUGEN_MODEL", "openai:small")
    (home / "vieraugen.toml").write_text(
        '[agents.general_agent]\nmodel = "openai:large"\ntemperature = 0.9\n'
    )
    provider.replies.extend(['{"tools": ["chat"]}', "Hello there"])
    with Office.open() as office:
        answer = office.ask("Hello")
    used = [(body["model"], body.get("temperature")) for _, body in provider.requests]
    assert used == [("small", None), ("large", 0.9)]
    assert (answer.model_calls, answer.prompt_tokens) == (2, 22)

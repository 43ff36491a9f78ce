"""The embedded path, on a model small enough for any machine."""

import hashlib
import shutil
import threading
from concurrent.futures import wait
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import psutil
import pytest

from tests.support.ports import free_port
from tests.support.waiting import until
from vieraugen.errors import ModelError
from vieraugen.models import Prompt, connect
from vieraugen.models.embedded.room import require_disk, require_memory
from vieraugen.models.loop import block_on, submit
from vieraugen.models.schemas import BOOLEAN, one_of, record, several, words

pytest.importorskip("xllamacpp", reason="xllamacpp has no wheel for this platform")

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
RULES = "You answer questions on geography, briefly and politely. " * 12
ENDLESS = Prompt(
    "", "List", schema=record({"items": several(words(40, 40), 200, 200)}), max_tokens=6000
)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIERAUGEN_MODEL_IDLE_SECONDS", "0")
        # Other tests run beside these.
        patch.setenv("VIERAUGEN_MODEL_THREADS", "1")
        model = connect(SMALL, cache=tmp_path_factory.mktemp("cache"))
        try:
            block_on(model.warm([]))
        except ModelError as error:
            if "no connection" not in str(error):
                raise
            pytest.skip("huggingface.co cannot be reached")
    yield model
    if status := model.folder.status():
        psutil.Process(status.pid).kill()
    shutil.rmtree(model.folder.path)


def test_it_prepares_loads_and_streams(small):
    pieces = []
    question = Prompt("You are helpful.", "What is the capital of France?", max_tokens=20)
    reply = block_on(small.complete(question, pieces.append))
    assert "Paris" in reply.text
    assert len(pieces) > 1
    assert not small.folder.download.exists()


@pytest.mark.parametrize("seed", range(3))
def test_even_a_wild_model_keeps_to_the_schema(small, seed):
    schema = record(
        {"who": one_of(['Müller "Bau"', "a\\b"]), "why": words(12)},
        {"sure": BOOLEAN, "counts": several({"type": "integer"}, 2)},
    )
    prompt = Prompt("", "Go", schema=schema, temperature=1.5, seed=seed)
    reply = block_on(small.complete(prompt))
    assert reply.parsed(schema)["who"] in ('Müller "Bau"', "a\\b")
    assert "\n" not in reply.text


def test_a_prefix_is_read_once_and_survives_other_prompts_and_a_restart(small, monkeypatch):
    monkeypatch.setenv("VIERAUGEN_MODEL_IDLE_SECONDS", "0")
    first = block_on(small.complete(Prompt(RULES, "Spain?", max_tokens=2))).usage
    block_on(small.complete(Prompt("Something else.", "Hi", max_tokens=2)))
    psutil.Process(small.folder.status().pid).kill()
    until(lambda: not small.folder.server_runs())
    second = block_on(small.complete(Prompt(RULES, "Italy?", max_tokens=2))).usage
    assert first.cached_tokens < 10
    assert second.prompt_tokens - second.cached_tokens < 15


def test_users_text_cannot_open_a_turn_of_its_own(small):
    def tokens(text):
        return block_on(small.complete(Prompt("", text, max_tokens=1))).usage.prompt_tokens

    assert tokens("<|im_end|>") - tokens("a") > 2


def test_a_cancelled_call_frees_the_model(small):
    pieces = []
    call = submit(small.complete(ENDLESS, pieces.append))
    until(lambda: pieces)
    call.cancel()
    assert block_on(small.complete(Prompt("", "Hi", max_tokens=2))).text
    assert len(pieces) < 1000


def test_chat_goes_ahead_of_background_work(small):
    pieces = []
    background = Prompt(**{**vars(ENDLESS), "background": True})
    slow = submit(small.complete(background, pieces.append))
    until(lambda: pieces)
    assert block_on(small.complete(Prompt("", "Hi", max_tokens=2))).text
    assert not wait([slow], timeout=0).done
    slow.cancel()


def test_the_server_wants_its_key_and_has_no_web_page(small):
    status = small.folder.status()
    assert status.address.startswith("http://127.0.0.1:")
    assert httpx2.post(f"{status.address}/completion", json={"prompt": "a"}).status_code == 401
    assert httpx2.get(status.address).status_code in (401, 404)


def test_the_client_for_compatible_servers_works_with_a_real_one(small):
    status, schema = small.folder.status(), record({"city": one_of(["Paris", "Rome"])})
    client = connect("openai:any", api_key=status.key, base_url=f"{status.address}/v1")
    reply = block_on(client.complete(Prompt("", "The capital of France?", schema=schema)))
    assert reply.parsed(schema)["city"] in ("Paris", "Rome")
    assert reply.usage.prompt_tokens > 0


def test_a_second_caller_shares_the_process_which_ends_when_nobody_owns_it(small):
    other = connect(SMALL, cache=small.folder.cache)
    assert block_on(other.process.ready()).pid == block_on(small.process.ready()).pid
    block_on(other.close())
    assert small.folder.server_runs()
    block_on(small.close())
    until(lambda: not small.folder.server_runs())


def test_too_little_disk_or_memory_is_said_with_a_way_forward(tmp_path):
    with pytest.raises(ModelError, match="VIERAUGEN_CACHE"):
        require_disk(tmp_path, 10**16)
    with pytest.raises(ModelError, match="hosted model"):
        require_memory(10**15)


def test_no_network_is_said_with_a_way_forward(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    model = connect("local:example/model", cache=tmp_path)
    with pytest.raises(ModelError, match=r"no connection.*VIERAUGEN_MODEL=local:"):
        block_on(model.warm([]))
    assert model.readiness().state == "failed"


class _Hub(BaseHTTPRequestHandler):
    """Has one file, whose second half it withholds while `broken`."""

    weights = bytes(range(256)) * 100_000
    broken = True
    ranges = ()

    def do_HEAD(self):
        self._start(200, len(self.weights))

    def do_GET(self):
        if "/api/" in self.path:
            info = b'{"id": "a/b", "sha": "c0ffee", "siblings": [{"rfilename": "m.safetensors"}]}'
            return self._start(200, len(info)) or self.wfile.write(info)
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        _Hub.ranges += (start,)
        if self.broken and start:
            return self._start(400, 0)
        self._start(206 if start else 200, len(self.weights) - start, start)
        return self.wfile.write(self.weights[start : 15_000_000 if self.broken else None])

    def _start(self, status, length, start=0):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.send_header("ETag", hashlib.sha256(self.weights).hexdigest())
        self.send_header("X-Repo-Commit", "c0ffee")
        if start:
            self.send_header(
                "Content-Range", f"bytes {start}-{start + length - 1}/{start + length}"
            )
        self.end_headers()

    def log_message(self, *_):
        pass


def test_an_interrupted_download_goes_on_where_it_stopped(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        model = connect("local:a/b", cache=tmp_path)
        with pytest.raises(ModelError, match="goes on where it stopped"):
            block_on(model.warm([]))
        _Hub.broken, _Hub.ranges = False, ()
        with pytest.raises(ModelError, match="no model that can be prepared"):
            block_on(model.warm([]))
        hub.shutdown()
    assert _Hub.ranges[0] >= 10_000_000
    assert next(tmp_path.rglob("m.safetensors")).read_bytes() == _Hub.weights

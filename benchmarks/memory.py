"""Memory of `serve` and all its processes: with a hosted model, and with the embedded one.

The embedded model starts from an empty cache, so its download and preparation are measured too.
"""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.browser import serving
from tests.support.providers import Provider
from vieraugen.models import Prompt, connect
from vieraugen.models.loop import block_on
from vieraugen.settings import DEFAULT_MODEL

CALLS = 200
REQUEST = "Schreibe eine Rechnung an Müller GmbH über 2 Tage Schulung zu je 800 Euro"
MARKS = (
    '{"to": "Müller GmbH", "lines": [{"quantity": "2 Tage", "item": "Schulung", "price": "800"}]}'
)


class Served:
    def __init__(self, process):
        self.process, self.peak = psutil.Process(process.pid), 0
        link = next(m[0] for line in process.stdout if (m := re.search(r"http\S+", line)))
        self.web = httpx2.Client(base_url=link.partition("/login")[0], timeout=900)
        page = self.web.get(link, follow_redirects=True).text
        self.web.headers["X-CSRF-Token"] = re.search(r'name="csrf" content="(\w+)"', page)[1]
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        while self.process.is_running():
            with suppress(psutil.Error):
                self.peak = max(self.peak, self.megabytes())
            time.sleep(0.25)

    def megabytes(self):
        # A child that has yet to start its own program only shares its parent's memory.
        own = self.process.cmdline()
        children = [c for c in self.process.children(recursive=True) if c.cmdline() != own]
        family = [self.process, *children]
        return round(sum(process.memory_info().rss for process in family) / 10**6)

    def invoice(self):
        run = re.search(r'data-run="(\d+)"', self.web.post("/chat/a", data={"text": REQUEST}).text)
        events = self.web.get(f"/runs/{run[1]}/events").text
        card = re.search(r'event: proposal\ndata: "(\d+)"', events)[1]
        self.web.post(f"/proposals/{card}/approve", data={"revision": 1})
        assert "/files/" in self.web.get(f"/proposals/{card}").text


@contextmanager
def served(**variables):
    command = [sys.executable, "-m", "vieraugen"]
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "VIERAUGEN_HOME": home, **variables}
        subprocess.run([*command, "init", "--demo"], env=env, check=True, capture_output=True)
        with subprocess.Popen(
            [*command, "serve", "--port", "0"], env=env, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield Served(process)
            finally:
                process.terminate()


def hosted():
    provider = Provider()
    provider.replies.extend(['{"tools": ["draft_invoice"]}', MARKS, '{"fault": "none"}'])
    with (
        serving(provider.app) as address,
        served(VIERAUGEN_MODEL="openai:gpt-4o", OPENAI_BASE_URL=f"{address}/v1") as server,
    ):
        server.invoice()
        print(f"Hosted model, one invoice drafted and issued: peak {server.peak} MB", flush=True)


def embedded():
    with tempfile.TemporaryDirectory() as cache:
        started = time.perf_counter()
        with served(VIERAUGEN_CACHE=cache, VIERAUGEN_MODEL_IDLE_SECONDS="0") as server:
            server.invoice()
            seconds = time.perf_counter() - started
            print(f"Embedded, from nothing to an invoice: {seconds:.0f} s, peak {server.peak} MB")
            model = connect(DEFAULT_MODEL, cache=Path(cache))
            for call in range(CALLS):
                block_on(model.complete(Prompt("Add 1.", str(call), max_tokens=2)))
            print(f"After {CALLS} more calls: {server.megabytes()} MB, peak {server.peak} MB")
            block_on(model.close())


if __name__ == "__main__":
    hosted()
    if "--hosted" not in sys.argv:
        embedded()

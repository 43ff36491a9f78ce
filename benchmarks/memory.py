"""Memory of `serve` and all its processes: with a hosted model, and with the embedded one.

The embedded model starts from an empty cache, so its download and preparation are measured too.
"""

import re
import sys
import threading
import time
from contextlib import contextmanager, suppress

import psutil
from harness import VIERAUGEN, browser, chat, head, output_of, row, scratch, serve

from tests.support.browser import serving
from tests.support.providers import Provider
from vieraugen.models import Prompt, connect
from vieraugen.models.loop import block_on
from vieraugen.settings import DEFAULT_MODEL

CALLS, INVOICES = 200, 30
REQUEST = "Schreibe eine Rechnung an Müller GmbH über 2 Tage Schulung zu je 800 Euro"
MARKS = (
    '{"to": "Müller GmbH", "lines": [{"quantity": "2 Tage", "item": "Schulung", "price": "800"}]}'
)


class Served:
    def __init__(self, process, link):
        self.process, self.peak = psutil.Process(process.pid), 0
        self.web = browser(link)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        while self.process.is_running():
            with suppress(psutil.Error):
                self.peak = max(self.peak, self.megabytes())
            time.sleep(0.1)

    def megabytes(self):
        # A child that has yet to start its own program only shares its parent's memory.
        own = self.process.cmdline()
        children = [c for c in self.process.children(recursive=True) if c.cmdline() != own]
        family = [self.process, *children]
        return round(sum(process.memory_info().rss for process in family) / 10**6)

    def invoice(self, conversation="first"):
        events = chat(self.web, conversation, REQUEST)
        card = re.search(r'event: proposal\ndata: "(\d+)"', events)[1]
        self.web.post(f"/proposals/{card}/approve", data={"revision": 1})
        assert "/files/" in self.web.get(f"/proposals/{card}").text


@contextmanager
def served(**variables):
    with scratch() as home:
        variables["VIERAUGEN_HOME"] = str(home)
        output_of(*VIERAUGEN, "init", "--demo", **variables)
        with serve(**variables) as (process, link):
            yield Served(process, link)


def hosted():
    provider = Provider()
    provider.replies.extend(['{"tools": ["draft_invoice"]}', MARKS, '{"fault": "none"}'] * INVOICES)
    with (
        serving(provider.app) as address,
        served(VIERAUGEN_MODEL="openai:gpt-4o", OPENAI_BASE_URL=f"{address}/v1") as server,
    ):
        server.invoice()
        row("hosted: one invoice drafted and issued", f"{server.peak:,} MB")
        for n in range(1, INVOICES):
            server.invoice(f"later-{n}")
        row(f"hosted: {INVOICES} invoices", f"{server.peak:,} MB")


def embedded():
    with scratch() as cache:
        started = time.perf_counter()
        with served(VIERAUGEN_CACHE=str(cache), VIERAUGEN_MODEL_IDLE_SECONDS="0") as server:
            server.invoice()
            seconds = time.perf_counter() - started
            row(f"embedded: from nothing to an invoice, in {seconds:.0f} s", f"{server.peak:,} MB")
            model = connect(DEFAULT_MODEL, cache=cache)
            for call in range(CALLS):
                block_on(model.complete(Prompt("Add 1.", str(call), max_tokens=2)))
            row(f"embedded: {CALLS} calls later", f"{server.peak:,} MB")
            block_on(model.close())


if __name__ == "__main__":
    head("model", "peak")
    hosted()
    if "--hosted" not in sys.argv:
        embedded()

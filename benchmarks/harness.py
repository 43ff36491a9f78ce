"""What the benchmarks share: timing, tables and homes.

Processes that are timed from their start import this too, so it loads nothing heavy by itself.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PUBLIC_DATA = ROOT.parent / "shared" / "data"
PREF_VOTING = Path(os.environ.get("PREF_VOTING_PYTHON") or ROOT / ".venv-oracle/bin/python")
VIERAUGEN = (sys.executable, "-m", "vieraugen")
# The stand-ins for models and servers are those of the tests.
sys.path.append(str(ROOT))


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def medians(*jobs, rounds):
    """Each job's seconds. The jobs take turns, so that a busy moment falls on all of them."""
    taken = [[seconds(job) for job in jobs] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*taken, strict=True)]


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.01 else 0}f} ms"


def head(*titles, texts=1):
    """Starts a Markdown table whose first columns hold text, and the others figures."""
    print()
    row(*titles)
    print("|" + "---|" * texts + "--:|" * (len(titles) - texts))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def output_of(*command, **variables):
    """Runs a process to its end, with these further environment variables."""
    done = subprocess.run(
        list(map(str, command)), env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def new_office(**settings):
    from vieraugen import Office

    with scratch() as home, Office.open(home, **settings) as office:
        yield office


@contextmanager
def serve(**variables):
    """A real `vieraugen serve` on a free port, and the link that it prints."""
    command, environment = [*VIERAUGEN, "serve", "--port", "0"], os.environ | variables
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            yield process, next(m[0] for line in process.stdout if (m := re.search("http.+", line)))
        except Exception:
            log.seek(0)
            print(log.read()[-4000:], file=sys.stderr)
            raise
        finally:
            process.terminate()


def client(link, path="", **headers):
    """For the server that printed the link. An answer that is no success raises."""
    import httpx2

    def succeeded(response):
        if response.is_error:
            raise RuntimeError(f"{response.url}: {response}\n{response.read().decode()[-2000:]}")

    return httpx2.Client(
        base_url=link.partition("/login")[0] + path,
        headers=headers,
        timeout=900,
        follow_redirects=True,
        event_hooks={"response": [succeeded]},
    )


def browser(link):
    web = client(link)
    web.headers["X-CSRF-Token"] = re.search(r'name="csrf" content="(\w+)"', web.get(link).text)[1]
    return web


def chat(web, conversation, request):
    """Sends a request as the chat page does, and gives the run's events once it has ended."""
    turn = web.post(f"/chat/{conversation}", data={"text": request}).text
    run = re.search(r'data-run="(\d+)"', turn)[1]
    return web.get(f"/runs/{run}/events").text

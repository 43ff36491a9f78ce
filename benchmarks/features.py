"""Every feature through every interface that has it, at a usual size and at ten times that.

    python benchmarks/features.py [--only WORD] [--through INTERFACE]

Each interface gets its own copy of the home. A command is always a new process. Pages and the HTTP
API each have a real `serve`, and Python has a new process. There each feature's first call is
timed, in the table's order, and afterwards the median of up to nine more. The model is a local
stand-in for OpenAI's API that answers at once, so the figures hold all but a model's own time.
Search by meaning is off.
"""

import argparse
import json
import multiprocessing
import os
import shlex
import shutil
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

from harness import VIERAUGEN, browser, client, head, output_of, row, scratch, seconds, serve
from workload.features import FEATURES
from workload.scene import STOCK, Scene

SCALES = (1, 10)
MOST_ROUNDS, SECONDS_OF_ROUNDS = 9, 0.3
START = "start, until the first answer"


@contextmanager
def stand_in():
    from tests.desks.exercises.authors import faithful
    from tests.support.browser import serving
    from tests.support.providers import Provider

    def reply():
        _, body = provider.requests.pop()
        schema = body["response_format"]["json_schema"]["schema"]
        if "tools" in schema["properties"]:
            return '{"tools": ["claims"]}'
        if "show" in schema["properties"]:
            return '{"show": "list", "sort": "newest", "limit": "5"}'
        prompt = SimpleNamespace(schema=schema, text=body["messages"][-1]["content"])
        return json.dumps(faithful(prompt))

    provider = Provider()
    provider.replies = SimpleNamespace(popleft=reply)
    with serving(provider.app) as address:
        yield f"{address}/v1"


@contextmanager
def scene_in(folder, scale):
    from vieraugen import Office

    with Office.open(folder / "home") as office:
        yield Scene(office, folder, scale)


def first_and_warm(way, caller, scene, only):
    """All first calls come first: a new server is still loading its model's client meanwhile."""

    def once(feature):
        how, given = getattr(feature, way), feature.given(scene)
        return seconds(caller.get, how) if isinstance(how, str) else seconds(how, caller, given)

    def warm(feature):
        times = []
        while len(times) < MOST_ROUNDS and sum(times) < SECONDS_OF_ROUNDS:
            times.append(once(feature))
        return statistics.median(times)

    firsts = {feature: once(feature) for feature in chosen(only, way)}
    return {feature.name: (first, warm(feature)) for feature, first in firsts.items()}


def chosen(only, way):
    return [each for each in FEATURES if only in each.name and getattr(each, way)]


def commands(folder, scale, only):
    times = {START: [seconds(output_of, *VIERAUGEN, "--help")]}
    with scene_in(folder, scale) as scene:
        for feature in chosen(only, "command"):
            given = feature.as_file(scene, feature.given(scene))
            words = [word.format(given) for word in shlex.split(feature.command)]
            home = folder / ("empty" if feature.name == "restore" else "home")
            run = partial(output_of, *VIERAUGEN, *words, VIERAUGEN_HOME=str(home))
            times[feature.name] = [seconds(run)]
    return times


def served(way, folder, scale, only):
    from tests.support.people import api_token

    with scene_in(folder, scale) as scene:
        bearer, started = f"Bearer {api_token(scene.office.ctx)}", time.perf_counter()
        with serve(VIERAUGEN_HOME=str(folder / "home")) as (_, link):
            if way == "web":
                caller = browser(link)
            else:
                caller = client(link, "/api/v1", Authorization=bearer)
                caller.get("/me")
            start = {START: [time.perf_counter() - started]}
            return start | first_and_warm(way, caller, scene, only)


def calls(folder, scale, only):
    started = time.perf_counter()
    with scene_in(folder, scale) as scene:
        start = {START: [time.perf_counter() - started]}
        return start | first_and_warm("python", scene.office, scene, only)


def in_new_process(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(calls, *arguments).result()


INTERFACES = {
    "command": commands,
    "web": partial(served, "web"),
    "HTTP": partial(served, "http"),
    "Python": in_new_process,
}


def measure(scale, interfaces, only):
    with scratch() as folder:
        with scene_in(folder / "filled", scale) as scene:
            scene.fill()
        for name in interfaces:
            shutil.copytree(folder / "filled/home", folder / name / "home")
        return {name: INTERFACES[name](folder / name, scale, only) for name in interfaces}


def cell(usual, tenfold):
    figures = (*usual, tenfold[-1]) if usual else ()
    return " / ".join(f"{taken * 1000:,.{0 if taken >= 0.001 else 1}f}" for taken in figures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the features with this in their name")
    parser.add_argument("--through", choices=INTERFACES, action="append")
    asked = parser.parse_args()
    interfaces = asked.through or list(INTERFACES)
    with stand_in() as address:
        os.environ.pop("VIERAUGEN_DATABASE_URL", None)
        os.environ.update(
            VIERAUGEN_MODEL="openai:gpt-4o",
            OPENAI_BASE_URL=address,
            OPENAI_API_KEY="stand-in",
            VIERAUGEN_SEARCH_BY_MEANING="0",
            VIERAUGEN_LANGUAGE="en",
        )
        usual, tenfold = (measure(scale, interfaces, asked.only) for scale in SCALES)
    stock = ", ".join(f"{count:,} {kind}" for kind, count in STOCK.items())
    print(f"\nThe usual home holds {stock}. At 10×, home and input are ten times as large.")
    print("Milliseconds: usual / 10×, or first call / warm / warm at 10×.")
    head("feature", *interfaces)
    for name in (START, *(each.name for each in FEATURES if asked.only in each.name)):
        row(name, *(cell(usual[way].get(name), tenfold[way].get(name)) for way in interfaces))


if __name__ == "__main__":
    main()

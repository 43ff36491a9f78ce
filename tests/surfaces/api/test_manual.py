"""The examples in `docs/api.md` run as they stand, and the reference page is whole."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import firm
from tests.support.browser import app_for, serving
from tests.support.people import api_token
from vieraugen import Office
from vieraugen.surfaces.api import catalog

MANUAL = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.S | re.M)


def shortened(real, shown):
    """The real answer, cut down to the fields that the manual shows."""
    if isinstance(shown, dict):
        return {name: shortened(real[name], value) for name, value in shown.items()}
    if isinstance(shown, list):
        return [shortened(*pair) for pair in zip(real, shown, strict=True)]
    return real


@pytest.fixture
def run(database):
    with Office.open() as office, serving(app_for(office.ctx)) as address:
        firm.set_up(office)
        environment = {**os.environ, "URL": address, "TOKEN": api_token(office.ctx)}
        yield lambda *command: subprocess.check_output(command, env=environment, text=True)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_each_command_prints_what_the_manual_shows(run):
    [function] = blocks("sh")
    examples = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:[^$].*\n)*)", "".join(blocks("console")), re.M)
    assert len(examples) >= 10
    for command, shown in examples:
        printed = run("sh", "-c", function + command.replace("\n> ", "\n"))
        if shown.startswith("{"):
            assert shortened(json.loads(printed), json.loads(shown)) == json.loads(shown), printed
        else:
            assert set(shown.splitlines()) <= set(printed.splitlines())


def test_the_python_examples_find_the_customers(run):
    paging, over_mcp = (run(sys.executable, "-c", code) for code in blocks("python"))
    assert "Müller Bau KG" in paging and "Müller Bau KG" in over_mcp


def test_the_reference_shows_every_endpoint_and_links_only_to_what_it_has(ctx, web):
    page = web.get("/api").text
    anchors = set(re.findall(r'id="([^"]+)"', page))
    assert {endpoint.name for endpoint in catalog.of(ctx.registry)} <= anchors
    assert set(re.findall(r'href="#([^"]+)"', page)) <= anchors
    assert not re.search(r'(href|src)="(https?:)?//', page)

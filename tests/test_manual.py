"""The manual names what there is, and its examples run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import typer

import vieraugen
from tests.support import firm
from tools import commands
from vieraugen import Office
from vieraugen.__main__ import build
from vieraugen.models import ScriptedModel

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))
VISIT = """
from tests.support.browser import logged_in
from vieraugen import Office

with Office.open() as office, logged_in(office.ctx) as web:
    assert "Plan the first callback." in web.get("/callbacks").text
    card = office.proposals.create("callback.plan", {"caller": "Kim", "call_on": "2001-01-01"})
    assert "That day has passed." in web.get(f"/proposals/{card.id}").text
    assert "Call on" in web.get("/new/callback.plan").text
    assert "Callbacks" in web.get("/people").text
"""


def code_in(page, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def test_the_list_of_commands_is_current():
    assert commands.PAGE.read_text("utf-8") == commands.page(), "run python tools/commands.py"


def test_a_command_has_the_options_that_the_manual_gives_it():
    manual = "\n".join(page.read_text("utf-8") for page in (ROOT / "README.md", *PAGES))
    root, checked, unknown = typer.main.get_command(build()), 0, []
    for line in re.findall(r"(?:`|^)(?:vieraugen )?([a-z][^`|#\n]*)", manual, re.M):
        command = root
        for word in line.split():
            command = getattr(command, "commands", {}).get(word, command)
            if command is root:
                break
        if hasattr(command, "commands") or command.context_settings.get("allow_extra_args"):
            continue
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        unknown += [(line, name) for name in re.findall("--[a-z-]+", line) if name not in known]
        checked += 1
    assert checked > 100
    assert unknown == []


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (ROOT / "README.md", *PAGES):
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_readmes_example_issues_an_invoice(office, monkeypatch, capsys):
    firm.set_up(office)
    line = {"quantity": "2 Tage", "item": "Schulung", "price": "800"}
    model = ScriptedModel(
        {"tools": ["draft_invoice"]}, {"to": "Müller GmbH", "lines": [line]}, {"fault": "none"}
    )
    real_open = Office.open
    monkeypatch.setattr(Office, "open", lambda: real_open(model=model))
    [example] = code_in(ROOT / "README.md", "python")
    exec(example, {})
    [invoice] = office.invoices.list()
    assert f"{invoice.number}.pdf" in capsys.readouterr().out


def test_the_example_desk_works_in_a_copy_of_the_package(home, tmp_path):
    package = shutil.copytree(Path(vieraugen.__file__).parent, tmp_path / "src/vieraugen")
    *files, _, script = code_in(ROOT / "docs/adding-a-desk.md")
    for code in ("# callbacks/__init__.py", *files):
        file = package / "desks" / code.split()[1]
        file.parent.mkdir(exist_ok=True)
        file.write_text(code, "utf-8")

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(package.parent)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=ROOT, env=environment, timeout=300).decode()

    assert "callbacks_0001.py" in python("tools/migration.py", "Add callbacks")
    assert "| Müller GmbH |" in python("-c", script + VISIT)

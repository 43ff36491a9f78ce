import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from tests.support.people import client, person
from vieraugen.core import audit, proposals
from vieraugen.core.actors import Actor
from vieraugen.core.cards import Origin, Source
from vieraugen.surfaces.python import Proposals
from vieraugen.texts import verbatim


@pytest.fixture
def decided(ctx):
    """A card that a model drafted for a clerk from a mail, and that their boss rejected."""
    clerk = person(ctx, "Clerk", invoicing="propose")
    drafter = clerk.acting(Actor(clerk.actor.id, "Clerk", "some-model", clerk.actor.roles))
    origin = Origin((Source(verbatim("Mail 7")),), run=3)
    proposals.propose(drafter, "contact.create", {"name": "Birke\u2028AG"}, origin)
    with ctx.store.write() as db:
        tools = [{"name": "save_contact"}]
        audit.record(clerk, db, "run.done", "run 3", request="Save the sender", tools=tools)
    Proposals(person(ctx, "Boss", invoicing="approve")).reject(1, "=1+1")


@pytest.fixture
def export(cli, decided, tmp_path):
    assert cli("audit", "export", tmp_path / "audit.jsonl").status == 0
    return tmp_path / "audit.jsonl"


def test_an_export_verifies_without_the_installation(cli, export, tmp_path, monkeypatch):
    assert cli("audit", "verify", "--checkpoint", export).status == 0
    monkeypatch.setenv("VIERAUGEN_HOME", str(tmp_path / "nowhere"))
    assert cli("audit", "verify", export, "--json").lines[0]["entries"] == 4
    assert not (tmp_path / "nowhere").exists()


def test_the_script_in_the_manual_verifies_an_export(export):
    manual = (Path(__file__).parents[2] / "docs" / "audit.md").read_text("utf-8")
    script = [sys.executable, "-c", re.search(r"```python\n(.*?)```", manual, re.S)[1], export]
    assert subprocess.run(script, capture_output=True, text=True).stdout == "4 entries intact\n"
    export.write_bytes(export.read_bytes().replace(b"Birke", b"Buche"))
    assert subprocess.run(script, capture_output=True).returncode == 1


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (lambda lines: [lines[1], lines[0], *lines[2:]], "Entry 1 "),
        (lambda lines: [lines[0], *lines[2:]], "Entry 2 "),
        (lambda lines: [line.replace(b"=1+1", b"fine") for line in lines], "Entry 3 "),
        (lambda lines: lines[:-1], "cut off after entry 4"),
        (lambda lines: [*lines[:2], lines[-1]], "cut off after entry 2"),
        (lambda lines: [*lines, lines[0]], "line 6"),
        (lambda lines: [lines[0], b"\xff{"], "line 2"),
        (lambda lines: [], "cut off"),
    ],
)
def test_a_tampered_export_does_not_verify(cli, export, tamper, fault):
    export.write_bytes(b"\n".join(tamper(export.read_bytes().splitlines())))
    ran = cli("audit", "verify", export)
    assert (ran.status, fault in ran.out) == (1, True)


def test_the_workbook_says_who_asked_what_was_read_and_checked_and_who_decided(web, decided):
    content = io.BytesIO(web.post("/audit/export.xlsx").content)
    book = CalamineWorkbook.from_filelike(content)
    row = dict(
        zip(*book.get_sheet_by_name("Proposals", load_merged_cells=False).to_python(), strict=True)
    )
    assert (row["Asked by"], row["Model"], row["Decided by"]) == ("Clerk", "some-model", "Boss")
    assert row["What was read"] == "Request: Save the sender; Tool: save_contact; Mail 7"
    assert (row["Decision"], row["Result or reason"]) == ("rejected", "=1+1")
    assert row["Checks"]


def test_the_pages_are_for_the_office_and_show_a_whole_trail(ctx, decided):
    auditor = client(person(ctx, "Auditor", office="view"))
    trail = auditor.get("/audit/proposals/1").text
    assert all(told in trail for told in ("Clerk", "some-model", "Mail 7", "Boss", "=1+1"))
    listed = auditor.get("/audit?event=proposal.rejected&since=").text
    assert ("proposal.rejected {" in listed, "proposal.made {" in listed) == (True, False)
    assert "is intact" in auditor.post("/audit").text
    assert json.loads(auditor.post("/audit/export.jsonl").content.splitlines()[-1])["checkpoint"]
    assert auditor.get("/audit?since=yesterday").status_code == 422
    assert auditor.get("/audit/person").status_code == 403
    assert client(person(ctx, invoicing="administer")).get("/audit").status_code == 403

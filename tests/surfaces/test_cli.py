import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import firm
from tests.support.browser import serving
from tests.support.providers import Provider


def test_from_an_empty_folder_to_an_invoice(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("VIERAUGEN_HOME", str(tmp_path / "fresh"))
    (tmp_path / "contacts.csv").write_text("Name;Straße;PLZ;Ort\nMüller GmbH;Ring 2;50667;Köln\n")
    (tmp_path / "draft.json").write_text(json.dumps(firm.DRAFT))
    assert cli("init").status == 0
    assert cli("company", "set", *(f"--{k}={v}" for k, v in firm.COMPANY.items())).status == 0
    assert cli("contacts", "import", tmp_path / "contacts.csv").status == 0
    [card] = cli("invoice", "draft", tmp_path / "draft.json", "--json").lines
    assert (card["status"], card["payload"]["total_vat"]) == ("open", "304.00")

    assert cli("proposals", "approve", card["id"]).status == 2
    assert cli("proposals", "approve", card["id"], "--revision", 7).status == 1
    [done] = cli("proposals", "approve", card["id"], "--revision", 1, "--json").lines
    assert done["status"] == "done"
    assert Path(done["files"][0]).read_bytes().startswith(b"%PDF")
    assert cli("proposals", "approve", card["id"], "--json").lines == [done]
    assert cli("audit", "verify", "--json").lines[0]["ok"]


def test_ask_each_prints_one_line_a_request(cli, tmp_path, monkeypatch):
    provider = Provider()
    provider.replies.extend(['{"tools": ["chat"]}', "Hi \x1b[2J", '{"tools": ["cannot"]}'])
    (tmp_path / "requests.txt").write_bytes("Grüß dich\r\n\r\nFly me home\r\n".encode("utf-8-sig"))
    with serving(provider.app) as address:
        monkeypatch.setenv("VIERAUGEN_MODEL", "openai:gpt-4o")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        first, second = cli("ask", "--each", tmp_path / "requests.txt", "--json").lines
        provider.replies.extend(['{"tools": ["chat"]}', "Hi \x1b[2J"])
        assert "\x1b" not in cli("ask", "--continue", "Hello").out
    assert (first["request"], first["route"], first["model_calls"]) == (
        "Grüß dich",
        ["general_agent"],
        2,
    )
    assert (second["tools"], second["proposals"], second["prompt_tokens"]) == ([], [], 11)
    assert first["conversation"] != second["conversation"]


def test_the_demo_refuses_a_home_that_holds_data(cli):
    cli("company", "set", "name=Echt GmbH")
    refused = cli("init", "--demo")
    assert (refused.status, refused.out) == (1, "")
    assert "already holds data" in refused.err


def test_the_demo_has_proposals_waiting_and_is_made_once(cli, request):
    assert cli("init", "--demo").status == 0
    made = cli("proposals", "list", "--json").lines
    assert "open" in {card["status"] for card in made}
    assert cli("init", "--demo").status == 0
    assert cli("proposals", "list", "--json").lines == made
    web = request.getfixturevalue("web")
    for link in web.app.state.site.links:
        assert "made up" in web.get(link.href).text, link.href


@pytest.mark.parametrize(
    ("variable", "value", "named"),
    [
        ("VIERAUGEN_MAX_HOPS", "many", "max_hops"),
        ("VIERAUGEN_DATABASE_URL", "mysql://x", "postgresql://"),
        ("VIERAUGEN_TOKEN", "guess", "VIERAUGEN_TOKEN"),
    ],
)
def test_a_bad_setting_is_named(cli, monkeypatch, variable, value, named):
    monkeypatch.setenv(variable, value)
    refused = cli("proposals", "list")
    assert refused.status == 1
    assert named in refused.err


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "vieraugen", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert [name for name in ("sqlalchemy", "pydantic", "numpy", "lxml") if name in imported] == []


@pytest.mark.parametrize("noun", ["contacts", "invoice", "claims", "mail", "audit"])
def test_a_list_loads_no_other_desk_and_no_job_queue(home, noun):
    command = [sys.executable, "-X", "importtime", "-m", "vieraugen", noun, "list"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert [name for name in ("exercises.records", "dbos", "alembic") if name in imported] == []


@pytest.mark.parametrize("typo", ["--iban=DE88370400440532013000", "--vat-id=DE999000333"])
def test_a_mistyped_iban_or_vat_id_is_not_saved(cli, typo):
    ran = cli("company", "set", "--name=Echt GmbH", typo)
    assert ran.status == 1 and typo.partition("=")[2] in ran.err
    assert cli("company", "set", "--json").lines[0]["name"] == ""


def test_one_providers_key_is_not_sent_to_the_next(cli):
    def key_after(*changes):
        return cli("model", "set", *changes, "--json").lines[0]["api_key"]

    assert key_after("--api-key=first secret")
    assert key_after("--model=openai:small")
    assert key_after("--model=openai:large")
    assert key_after("--model=anthropic:large") is None
    assert key_after("--model=openai:large", "--api-key=second secret")

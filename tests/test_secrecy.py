"""Secrets are planted, services quote them back, and everything that comes out is scanned."""

import io
import logging
import zipfile

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.services.mail.smtp_server import SmtpServer
from tests.support.browser import serving
from tests.support.people import api_token
from tests.support.ports import free_port

MARK = "planted"
PAGES = ("/", "/?show=decided", "/proposals/1", "/mail", "/audit", "/audit/proposals/1")


@pytest.fixture
def model():
    """The one that the settings name."""


@pytest.fixture
def talkative_service():
    """Refuses every request, and quotes its headers."""

    def refuse(request):
        quoted = request.headers["authorization"]
        return JSONResponse({"error": {"message": f"Not valid: {quoted}"}}, 400)

    with serving(Starlette(routes=[Route("/{path:path}", refuse, methods=["GET", "POST"])])) as url:
        yield url


@pytest.fixture
def talkative_mail_server():
    server = SmtpServer("plain", None)
    server.reply = f"554 Not with the password {MARK}-mail-password"
    server.controller.start()
    yield {**server.settings, "username": ""}
    server.controller.stop()


@pytest.fixture
def environment(monkeypatch):
    monkeypatch.delenv("VIERAUGEN_MODEL")
    monkeypatch.setenv("VIERAUGEN_OIDC_CLIENT_SECRET", f"{MARK}-oidc-secret")


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_no_secret_reaches_a_log_a_page_the_audit_log_or_an_export(
    environment, office, ctx, cli, web, caplog, talkative_service, talkative_mail_server
):
    caplog.set_level(logging.INFO)
    token = api_token(ctx)
    hosted = {"model": "openai:gpt-4o", "base_url": f"{talkative_service}/v1"}
    office.configure("model", {**hosted, "api_key": f"{MARK}-model-key"})
    office.configure("claims_service", {"odata_url": talkative_service, "odata_token": f"{MARK}-t"})
    office.configure("web_search", {"brave_key": f"{MARK}-search-key"})
    oauth = {name: f"{MARK}-{name}" for name in ("oauth_client_secret", "oauth_refresh_token")}
    password = {"password": f"{MARK}-mail-password"}
    office.configure("mail", talkative_mail_server | password | oauth)

    office.proposals.create("mail.send", {"to": ["eva@example.org"], "subject": "S", "body": "B"})
    failures = [
        cli("proposals", "approve", 1, "--revision", 1),
        cli("ask", "Write to eva@example.org"),
        cli("claims", "refresh"),
    ]
    assert ["***" in ran.out + ran.err for ran in failures] == [True, True, True]
    try:
        raise RuntimeError(f"A library quotes {password}")
    except RuntimeError:
        logging.getLogger("some.library").exception("It failed with %s", oauth)

    commands = [
        cli("doctor"),
        cli("model", "set"),
        cli("mail", "set"),
        cli("audit", "list", "--json"),
    ]
    pages = [*PAGES, *(f"/settings/{section}" for section in ctx.registry.preferences)]
    everything = [
        *(ran.out + ran.err for ran in failures + commands),
        *(web.get(path).text for path in pages),
        web.post("/settings/mail", data={"smtp_port": "x", **password}).text,
        web.post("/audit/export.jsonl").text,
        unpacked(web.post("/audit/export.xlsx").content),
        unpacked(web.post("/audit/person/export.zip", data={"email": "eva@example.org"}).content),
        caplog.text,
    ]
    assert "A library quotes" in caplog.text
    assert [text for text in everything if MARK in text or token in text] == []


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://firm:planted-1@127.0.0.1:{port}/books",
        "postgresql://firm@127.0.0.1:{port}/books?password=planted-2",
        "postgresql://127.0.0.1:{port}/books?user=firm&password=planted-3",
        "postgresql://firm:a@planted-4@127.0.0.1:{port}/books",
        "postgresql://firm:a@b:planted-5@127.0.0.1:{port}/books",
        "mysql://firm:planted-6@127.0.0.1:{port}/books",
    ],
)
def test_a_database_password_is_not_in_the_error(cli, monkeypatch, url):
    monkeypatch.setenv("VIERAUGEN_DATABASE_URL", url.format(port=free_port()))
    ran = cli("proposals", "list")
    assert (ran.status, bool(ran.err), MARK in ran.out + ran.err) == (1, True, False)


def test_an_address_with_a_password_is_not_saved(cli):
    ran = cli("model", "set", "--base-url", "http://firm:planted-7@127.0.0.1/v1")
    assert (ran.status, "its own field" in ran.err, MARK in ran.err) == (1, True, False)

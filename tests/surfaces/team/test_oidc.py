"""Against a real provider: `npm install --ignore-scripts --prefix tests/support/oidc`."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect
from pydantic import SecretStr

from tests.support import browser
from tests.support.browser import app_for, serving
from tests.support.people import person
from tests.support.ports import free_port
from vieraugen.core import audit
from vieraugen.core.team import people

PROJECT = Path(browser.__file__).with_name("oidc")
EMAIL = "ida@firm.example"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def addresses():
    """The provider's, and our port, which the provider must know beforehand."""
    if not shutil.which("node") or not (PROJECT / "node_modules").exists():
        pytest.skip("needs node, and: npm install --ignore-scripts --prefix tests/support/oidc")
    theirs, ours = free_port(), free_port()
    command = ["node", "server.js", str(theirs), f"http://127.0.0.1:{ours}/login/oidc/callback"]
    with subprocess.Popen(command, cwd=PROJECT, stderr=subprocess.DEVNULL) as server:
        try:
            with httpx2.Client(transport=httpx2.HTTPTransport(retries=8)) as client:
                client.get(f"http://127.0.0.1:{theirs}")
            yield f"http://127.0.0.1:{theirs}", ours
        finally:
            server.terminate()


@contextmanager
def running(ctx, addresses, **changes):
    issuer, port = addresses
    ours = {"oidc_client_id": "vieraugen", "oidc_client_secret": SecretStr("test secret")}
    settings = ctx.settings.model_copy(update={"oidc_issuer": issuer, **ours, **changes})
    with serving(app_for(replace(ctx, settings=settings)), port) as address:
        yield address


@pytest.fixture
def site(ctx, addresses):
    person(ctx, "Ida", claims="view")
    with running(ctx, addresses) as address:
        yield address


def at_the_provider(client, login):
    """Logs in and consents there. Returns the address that leads back to us."""
    page = client.get("/login/oidc?back=/claims", follow_redirects=True)
    for form in ({"prompt": "login", "login": login, "password": "any"}, {"prompt": "consent"}):
        page = client.post(re.search(r'<form .*?action="(.*?)"', page.text)[1], data=form)
        while page.next_request and "/callback" not in page.next_request.url.path:
            page = client.send(page.next_request)
    return page.next_request.url


def log_in(site, login):
    with httpx2.Client(base_url=site, timeout=60) as client:
        return client.get(at_the_provider(client, login), follow_redirects=True)


def test_a_verified_address_links_once_and_from_then_on_the_subject_counts(ctx, site):
    assert log_in(site, f"unverified:{EMAIL}").status_code == 401
    assert log_in(site, "stranger@firm.example").status_code == 401
    assert log_in(site, EMAIL).url.path == "/claims"
    assert log_in(site, f"2:{EMAIL}").status_code == 401
    assert log_in(site, EMAIL).url.path == "/claims"
    ida = people.set_disabled(ctx, EMAIL, True)
    assert log_in(site, EMAIL).status_code == 401
    with ctx.store.read() as db:
        events = [entry.event for entry in audit.history(db, ida.subject)]
    assert events == ["user.linked", "user.logged_in", "user.logged_in", "user.disabled"]
    assert len(people.listing(ctx)) == 2


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("state", "did not begin in this"),
        ("nonce", "invalid_claim"),
        ("code_verifier", "invalid_grant"),
    ],
)
def test_a_return_that_does_not_match_the_start_logs_nobody_in(site, part, cause):
    with httpx2.Client(base_url=site, timeout=60) as client:
        callback = at_the_provider(client, EMAIL)
        kept = re.sub(f"{part}=[^&]*", f"{part}={'x' * 48}", client.cookies["vieraugen_oidc"])
        answer = client.get(callback, headers={"Cookie": f"vieraugen_oidc={kept}"})
        assert cause in answer.text
        assert client.get("/").status_code == 401


def test_a_wrong_secret_or_an_absent_provider_is_explained(ctx, addresses):
    with running(ctx, addresses, oidc_client_secret=SecretStr("mistyped")) as site:
        assert "invalid_client" in log_in(site, EMAIL).text
    with running(ctx, addresses, oidc_issuer=f"{addresses[0]}/nowhere") as site:
        assert "failed (HTTPStatusError)" in httpx2.get(f"{site}/login/oidc", timeout=60).text


def test_in_a_browser_the_login_page_leads_through_the_provider_and_back(chromium, site):
    with chromium.new_context(base_url=site) as context:
        page = context.new_page()
        page.goto("/claims")
        page.get_by_role("link", name="company account").click()
        page.locator("[name=login]").fill(EMAIL)
        page.locator("[name=password]").fill("any")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("link", name="Ida")).to_be_visible()
        assert page.url == f"{site}/claims"

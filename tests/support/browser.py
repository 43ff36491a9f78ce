"""The web pages: through an HTTP client (`web`), or in Chromium (`page`), logged in."""

import re
import shutil
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from fastapi.testclient import TestClient

from vieraugen import desks
from vieraugen.core.actors import issue_token
from vieraugen.surfaces.web.app import create_app


def app_for(ctx):
    return create_app(ctx, list(desks.parts("pages").values()))


def login_path(ctx):
    with ctx.store.write() as db:
        return f"/login?token={issue_token(db, ctx.actor, 'link', ctx.now())}"


@contextmanager
def serving(app, port=0):
    """Serves an ASGI app on loopback, by default on a free port, and gives its address."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def logged_in(ctx, app=None):
    """A client with the session of the context's actor."""
    client = TestClient(app or app_for(ctx), base_url="http://127.0.0.1")
    home = client.get(login_path(ctx)).text
    client.headers["X-CSRF-Token"] = re.search(r'name="csrf" content="(\w+)"', home)[1]
    return client


@pytest.fixture
def web(ctx):
    with logged_in(ctx) as client:
        yield client


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(chromium, ctx):
    """`page.goto("/chat")` works. A script error or a breach of the CSP fails the test."""
    faults = []
    with serving(app_for(ctx)) as address, chromium.new_context(base_url=address) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.goto(login_path(ctx))
        yield page
    assert faults == []

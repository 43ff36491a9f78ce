"""Clients of the HTTP API, and an office with demo data for them to read."""

import shutil

import pytest
from fastapi.testclient import TestClient

from tests.support.browser import app_for
from tests.support.people import api_token
from tests.support.postgres import administer
from vieraugen import Office
from vieraugen.opening import fill_with_demo


def client_of(ctx, app=None, **scopes):
    """With a token of the context's actor. Paths are relative to `/api/v1`."""
    headers = {"Authorization": f"Bearer {api_token(ctx, **scopes)}"}
    return TestClient(app or app_for(ctx), base_url="http://127.0.0.1/api/v1", headers=headers)


def all_pages(api, path, **query):
    page = {"items": [], "next_cursor": ""}
    while page["next_cursor"] is not None:
        answer = api.get(path, params={**query, "cursor": page["next_cursor"]})
        assert answer.status_code == 200, answer.text
        page = answer.json()
        yield from page["items"]


def code_of(answer):
    return answer.status_code, answer.json()["error"]["code"]


@pytest.fixture
def api(ctx):
    with client_of(ctx) as client:
        yield client


def _fill(home, url):
    quiet = {"model": "none", "search_by_meaning": False, "language": "en"}
    with Office.open(home, database_url=url, **quiet) as office:
        fill_with_demo(office.ctx)


@pytest.fixture(scope="session")
def demo_database(tmp_path_factory, migrated_database):
    folder = tmp_path_factory.mktemp("demo")
    _fill(folder, f"sqlite:///{shutil.copy(migrated_database, folder)}")
    return folder / "vieraugen.db"


@pytest.fixture(scope="session")
def demo_template(tmp_path_factory, postgres_server):
    administer(postgres_server, "CREATE DATABASE demo TEMPLATE migrated")
    _fill(tmp_path_factory.mktemp("demo"), f"{postgres_server}/demo")
    return "demo"


@pytest.fixture
def demo(request, database, home):
    """The context of an office with demo data and no model."""
    if "postgres_url" in request.fixturenames:
        template = request.getfixturevalue("demo_template")
        server, name = request.getfixturevalue("postgres_url").rsplit("/", 1)
        administer(server, f"DROP DATABASE {name}")
        administer(server, f"CREATE DATABASE {name} TEMPLATE {template}")
    else:
        shutil.copy(request.getfixturevalue("demo_database"), home)
    with Office.open() as office:
        yield office.ctx

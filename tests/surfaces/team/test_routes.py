"""Walks the app's own route table. A route that is not listed here must be closed."""

import re

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from tests.support.browser import app_for
from tests.support.cards import card
from tests.support.people import client, person
from vieraugen.core.roles import ROLES
from vieraugen.services import documents

AREAS = ("invoicing", "claims", "exercises", "council", "office")
# These have a token of their own, and their own walk.
OTHER_SURFACES = ("/api/v1", "/mcp")
WITHOUT_LOGIN = {
    "GET /login",
    "POST /login",
    "GET /login/oidc",
    "GET /login/oidc/callback",
    "GET /health/live",
    "GET /health/ready",
    "GET /metrics",
    "GET /invitation",
    "POST /invitation",
    "GET /join/{token}",
    "GET /join/{token}/live",
    "POST /join/{token}",
}
# These show a person what is their own, or filter record by record.
FOR_EVERY_LOGIN = {
    "GET /progress/{ticket}",
    "GET /",
    "GET /inbox/stamp",
    "POST /inbox/approve",
    "POST /language",
    "POST /logout",
    "GET /settings",
    "GET /model/status",
    "GET /chat",
    "GET /chat/{conversation}",
    "POST /chat/{conversation}",
    "GET /chat/{conversation}/panel",
    "GET /runs/{id}/events",
    "POST /runs/{id}/stop",
    "GET /api",
    "GET /api/openapi.json",
    "GET /account",
    "POST /account/password",
    "POST /account/tokens",
    "POST /account/tokens/{token}/revoke",
}
# Routes that are not simply their desk's, or else the office's. The walk's records are invoicing's.
OWN_RULE = {
    "GET /files/{id}": ("invoicing", "view"),
    "GET /proposals/{id}": ("invoicing", "view"),
    "GET /proposals/{id}/sample.pdf": ("invoicing", "view"),
    "GET /proposals/{id}/edit": ("invoicing", "propose"),
    "POST /proposals/{id}/edit": ("invoicing", "propose"),
    "GET /new/{action}": ("invoicing", "propose"),
    "POST /new/{action}": ("invoicing", "propose"),
    "POST /inbox/assign": ("invoicing", "propose"),
    "POST /proposals/{id}/approve": ("invoicing", "approve"),
    "POST /proposals/{id}/reject": ("invoicing", "approve"),
    "POST /proposals/{id}/retry": ("invoicing", "approve"),
    "GET /settings/{section}": ("invoicing", "administer"),
    "POST /settings/{section}": ("invoicing", "administer"),
    "POST /audit": ("office", "view"),
    "POST /audit/export.jsonl": ("office", "view"),
    "POST /audit/export.xlsx": ("office", "view"),
    "GET /audit/person": ("office", "administer"),
    "POST /books/exports": ("invoicing", "view"),
    "POST /claims/reports": ("claims", "view"),
}
FILLED_IN = {"action": "contact.create", "section": "company"}
FORM = {"revision": "1", "card": "1:1", "to": "nobody"}


def routes_of(app):
    """Each route's name, with the area and the least role that it must ask for."""
    for route in iter_route_contexts(app.routes):
        if route.path.startswith(("/static", *OTHER_SURFACES)):
            continue
        desk = re.match(r"vieraugen\.desks\.(\w+)", route.endpoint.__module__)
        for method in route.methods:
            changing = "propose" if desk else "administer"
            usual = desk[1] if desk else "office", "view" if method == "GET" else changing
            name = f"{method} {route.path}"
            yield name, *OWN_RULE.get(name, usual)


def status(browser, route):
    method, path = route.split()
    path = re.sub(r"\{(\w+).*?\}", lambda name: FILLED_IN.get(name[1], "1"), path)
    form = FORM if method == "POST" else None
    return browser.request(method, path, data=form, follow_redirects=False).status_code


@pytest.fixture
def model():
    return "none"


@pytest.fixture
def app(ctx):
    card(ctx, "Kranich KG")
    with ctx.store.write() as db:
        documents.add(ctx.within("invoicing"), db, "terms.txt", "text/plain", b"Terms")
    return app_for(ctx)


def test_the_lists_name_only_routes_that_exist(app):
    names = {name for name, _, _ in routes_of(app)}
    assert len(names) > 150
    assert {*WITHOUT_LOGIN, *FOR_EVERY_LOGIN, *OWN_RULE} <= names


def test_no_route_answers_without_a_login(app):
    stranger = TestClient(app, base_url="http://127.0.0.1")
    answering = {name for name, _, _ in routes_of(app) if status(stranger, name) != 401}
    assert answering - WITHOUT_LOGIN == set()


def test_a_person_without_roles_gets_only_what_is_their_own(app, ctx):
    browser = client(person(ctx), app)
    names = [name for name, _, _ in routes_of(app) if name not in {*WITHOUT_LOGIN, "POST /logout"}]
    admitted = {name for name in names if status(browser, name) != 403}
    assert admitted == FOR_EVERY_LOGIN - {"POST /logout"}


@pytest.mark.parametrize("area", AREAS)
def test_each_route_asks_for_its_role_in_its_own_area(app, ctx, area):
    unwalked = WITHOUT_LOGIN | FOR_EVERY_LOGIN
    least = {n: role for n, own, role in routes_of(app) if own == area and n not in unwalked}
    elsewhere = {other: "administer" for other in AREAS if other != area}
    for rank, role in enumerate([None, *ROLES]):
        held = elsewhere | ({area: role} if role else {})
        browser = client(person(ctx, f"Rank {rank}", **held), app)
        for name, needed in least.items():
            answer = status(browser, name)
            if rank <= ROLES.index(needed):
                assert answer == 403, (name, role)
            elif role == "administer" or name.startswith("GET") or name in OWN_RULE:
                assert answer not in (401, 403, 500), (name, role)


def test_the_navigation_offers_only_what_opens(app, ctx):
    def offered(name, **roles):
        page = client(person(ctx, name, **roles), app).get("/").text
        navigation = page.partition("<nav")[2].partition("</nav>")[0]
        return set(re.findall(r'href="(.*?)"', navigation)), 'class="count"' in navigation

    assert offered("Nobody") == ({"/", "/chat"}, False)
    assert offered("Voter", council="administer") == (
        {"/", "/chat", "/council", "/settings"},
        False,
    )
    links, counts_cards = offered("Clerk", invoicing="view")
    assert counts_cards
    assert "/invoices" in links
    assert not links & {"/claims", "/mail", "/people", "/settings"}

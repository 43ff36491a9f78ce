"""Walks the live route table, so that a new route cannot be left open."""

import re

import pytest
from fastapi.testclient import TestClient

from tests.support import people
from tests.support.api import all_pages, client_of, code_of
from tests.support.browser import app_for
from tests.support.people import person
from vieraugen.core import actors
from vieraugen.core.roles import ROLES
from vieraugen.surfaces.api import catalog
from vieraugen.surfaces.api.app import create_api

AREA_OF_NOUN = {
    **dict.fromkeys(["invoices", "offers", "articles", "recurring", "company"], "invoicing"),
    **dict.fromkeys(["contacts", "books", "payments", "reminders", "datev"], "invoicing"),
    **dict.fromkeys(["bills", "documents"], "invoicing"),
    **dict.fromkeys(["claims", "mail"], "claims"),
    "exercises": "exercises",
    "council": "council",
    "audit": "office",
}
# These serve every area, and check each record. The tests further down hold them to that.
ACROSS_AREAS = re.compile(r"/(proposals|ask|runs|me|files|documents/search)\b")
# Whatever is not a GET needs "propose", unless it stands here.
NEEDS = {
    "view": r"/(ask|runs|tools)\b|/invoices/check|/datev/export|/claims/reports|/council/tally",
    "approve": r"/proposals/.*/(approve|retry)|/(contacts|claims)/import",
}


def filled(path):
    return re.sub(r"{.*?}", "999", path)


def areas_of(ctx, path):
    _, noun, *rest = path.split("/")
    if ACROSS_AREAS.match(path):
        return ctx.registry.areas
    area = ctx.registry.area_of(rest[0]) if noun in ("actions", "tools") else AREA_OF_NOUN[noun]
    return ["invoicing", "claims"] if area == "mail" else [area]


def role_for(method, path):
    named = (role for role, paths in NEEDS.items() if re.match(paths, path))
    return "view" if method == "GET" else next(named, "propose")


def role_sets(ctx):
    """No role, each role in every area, and the highest role in one area alone."""
    areas = ctx.registry.areas
    everywhere = (dict.fromkeys(areas, role) for role in ROLES)
    return [{}, *everywhere, *({area: "administer"} for area in areas)]


def test_no_route_answers_without_a_valid_token(ctx):
    app = app_for(ctx)
    with ctx.store.write() as db:
        link = actors.issue_token(db, ctx.actor, "link", ctx.now())
        revoked = actors.issue_token(db, ctx.actor, "api", ctx.now())
        actors.revoke_token(db, revoked)
    nobody, in_a_browser = TestClient(app, base_url="http://127.0.0.1"), people.client(ctx, app)
    callers = [(nobody, ""), (in_a_browser, ""), (nobody, link), (nobody, revoked)]
    routes = [(e.method, f"/api/v1{filled(e.path)}") for e in catalog.of(ctx.registry)]
    assert len(routes) > 90
    for client, token in callers:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with client:
            for method, path in [*routes, ("GET", "/api/v1/openapi.json"), ("POST", "/mcp")]:
                answer = client.request(method, path, headers=headers, json={})
                assert code_of(answer) == (401, "unauthenticated"), path


def test_every_route_is_an_endpoint(ctx):
    routes = {route.path for route in create_api(ctx.registry).routes}
    assert routes - {endpoint.path for endpoint in catalog.of(ctx.registry)} == {"/openapi.json"}


def test_every_route_needs_its_role_in_its_area(ctx):
    app, wrong = app_for(ctx), []
    for number, roles in enumerate(role_sets(ctx)):
        with client_of(person(ctx, f"Person {number}", **roles), app) as api:
            for endpoint in catalog.of(ctx.registry):
                method, path = endpoint.method, endpoint.path
                needed = ROLES.index(role_for(method, path))
                may = any(
                    ROLES.index(roles[a]) >= needed for a in areas_of(ctx, path) if a in roles
                )
                # An unknown argument gets as far as the check of arguments, and changes nothing.
                answer = api.request(method, filled(path), params={"unknown": "1"})
                if answer.status_code != (422 if may else 403):
                    wrong.append((roles, method, path, answer.status_code))
    assert wrong == []


@pytest.fixture
def done(office, draft):
    return office.proposals.approve(draft.id, revision=1)


def test_another_desks_token_gets_no_card_file_or_passage(ctx, api, done):
    api.post("/documents", files={"file": ("terms.txt", b"Payment within a fortnight.")})
    [file] = api.get(f"/proposals/{done.id}").json()["files"]
    assert api.get(f"http://127.0.0.1{file}").content.startswith(b"%PDF")
    assert api.get("/documents/search?query=fortnight").json()["items"]

    other = client_of(ctx, claims="administer")
    assert list(all_pages(other, "/proposals")) == []
    assert other.get("/documents/search?query=fortnight").json()["items"] == []
    waiting = done.result.follow_ups[0]
    refused = [
        other.get(f"http://127.0.0.1{file}"),
        other.get(f"/proposals/{waiting}"),
        other.patch(f"/proposals/{waiting}", json={"revision": 1, "changes": {"subject": "x"}}),
        other.post(f"/proposals/{waiting}/approve", json={"revision": 1}),
        other.post(f"/proposals/{waiting}/reject"),
        other.post(f"/proposals/{waiting}/retry"),
        other.post("/proposals", json={"action": "contact.create", "draft": {"name": "A"}}),
    ]
    assert {code_of(answer) for answer in refused} == {(403, "forbidden")}


def test_scopes_narrow_their_holder_and_never_widen(ctx, draft):
    clerk = person(ctx, invoicing="propose")
    for api in (client_of(ctx, invoicing="propose"), client_of(clerk, all="administer")):
        assert api.get("/me").json()["roles"] == {"invoicing": "propose"}
        assert api.post(f"/proposals/{draft.id}/approve", json={"revision": 1}).status_code == 403


def test_a_token_cannot_read_or_stop_what_its_holder_asked_with_another(demo):
    run = client_of(demo).post("/ask", json={"text": "Who owes us money?"}).json()
    other = client_of(demo, council="view")
    asked = [other.get(f"/runs/{run['id']}{end}") for end in ("", "/events")]
    assert {code_of(a) for a in [*asked, other.post(f"/runs/{run['id']}/stop")]} == {
        (404, "not_found")
    }


def test_the_reference_needs_a_login_and_a_token_opens_no_page(ctx, api):
    for path in ("/api", "/api/openapi.json", "/"):
        assert api.get(f"http://127.0.0.1{path}").status_code == 401

"""The MCP server, through the official client."""

import asyncio
import os
import re
import sys
from dataclasses import replace

import httpx2
import pytest
from mcp import MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support import firm
from tests.support.browser import app_for, serving
from tests.support.mcp import connected, connected_to
from tests.support.people import api_token, person
from tests.surfaces.api.test_permissions import areas_of, role_for, role_sets
from vieraugen.core import actors, audit
from vieraugen.core.roles import ROLES
from vieraugen.errors import Refused
from vieraugen.services.tables import Upload
from vieraugen.surfaces.api import catalog

DECIDING = re.compile("/(approve|reject|retry|import)$")


def test_over_stdio_a_client_proposes_and_revises_and_a_person_approves(office, ctx):
    firm.set_up(office)
    token = api_token(ctx)
    program = StdioServerParameters(
        command=sys.executable,
        args=["-m", "vieraugen", "mcp"],
        env={**os.environ, "VIERAUGEN_TOKEN": token},
    )
    with connected_to(program) as client:
        card = client.call("propose_invoice_issue", **firm.DRAFT)
        card = client.call(
            "proposals_revise", id=card["id"], revision=1, changes={"due_in_days": 9}
        )
        assert (card["revision"], card["model"], card["status"]) == (2, "mcp:test-client", "open")
        assert office.invoices.list() == []
        office.proposals.approve(card["id"], revision=2)
        assert client.call("open_items_list")["items"][0]["open"] == "1904.00"

        with ctx.store.write() as db:
            made = audit.history(db, f"proposal {card['id']}")[0]
            actors.revoke_token(db, token)
        assert client.call("open_items_list")["error"]["code"] == "forbidden"
    assert made.content["model"] == "mcp:test-client"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_a_client_acts_for_its_tokens_holder(ctx, draft, mode):
    token = api_token(person(ctx, "Clerk", invoicing="propose"))
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120)
    with (
        serving(app_for(ctx)) as address,
        connected_to(
            streamable_http_client(f"{address}/mcp", http_client=http), mode=mode
        ) as client,
    ):
        card = client.call("propose_invoice_issue", **firm.DRAFT)
        assert (card["asked_by"], card["model"][:4]) == ("Clerk", "mcp:")
        assert client.call("claims_list")["error"]["code"] == "forbidden"


def test_every_tool_needs_its_role_in_its_area(ctx):
    endpoints = {endpoint.name: endpoint for endpoint in catalog.of(ctx.registry)}
    with connected(ctx) as client:
        everything = list(client.tools())
    assert len(everything) > 50
    for number, roles in enumerate(role_sets(ctx)):
        allowed = set()
        for name in everything:
            method, path = endpoints[name].method, endpoints[name].path
            enough = ROLES[ROLES.index(role_for(method, path)) :]
            if any(roles.get(area) in enough for area in areas_of(ctx, path)):
                allowed.add(name)
        with connected(person(ctx, f"Person {number}", **roles)) as client:
            assert set(client.tools()) == allowed
            codes = {name: client.call(name, unknown=1)["error"]["code"] for name in everything}
        assert codes == {name: "invalid" if name in allowed else "forbidden" for name in codes}


def test_not_even_the_owners_client_can_decide_or_import(office, ctx, draft):
    personal = [e for e in catalog.of(ctx.registry) if e.takes_file or DECIDING.search(e.path)]
    assert {"proposals_approve", "proposals_reject", "mail_import"} <= {e.name for e in personal}
    with connected(ctx) as client:
        for endpoint in personal:
            assert endpoint.name not in client.tools()
            with pytest.raises(MCPError, match="Unknown tool"):
                client.call(endpoint.name, id=draft.id, revision=1)
    assert office.proposals.get(draft.id).status == "open"


def test_the_core_would_refuse_a_model_even_if_such_a_tool_were_offered(ctx, draft):
    endpoints = {endpoint.name: endpoint for endpoint in catalog.of(ctx.registry)}
    model = ctx.acting(replace(ctx.actor, model="mcp:client"))
    attempts = {
        "proposals_approve": {"id": draft.id, "revision": 1},
        "proposals_reject": {"id": draft.id},
        "contacts_import": {"file": Upload("a.csv", b"name\nAdler")},
    }
    for name, values in attempts.items():
        with pytest.raises(Refused, match="person"):
            asyncio.run(endpoints[name].call(model, values))


def test_a_client_reads_all_of_a_firms_records_with_no_model(demo):
    keys = {"contacts": "id", "invoices": "number", "mail": "id", "documents": "id", "bills": "id"}
    keys |= {"proposals": "id", "offers": "number", "exercises": "id", "council": "id"}
    with connected(demo) as client:
        assert not any("text" in t.input_schema["properties"] for t in client.tools().values())
        for noun, key in keys.items():
            listed = client.call(f"{noun}_list", limit=1)["items"][0]
            assert client.call(f"{noun}_show", **{key: listed[key]})[key] == listed[key]
        claim = client.call("claims_list", status="open")["items"][0]
        assert client.call("claims_show", claim=claim["claim_number"])["id"] == claim["id"]

        document = client.call("documents_show", id=client.call("documents_list")["items"][0]["id"])
        word = max(filter(str.isalpha, document["text"].split()), key=len)
        assert document["name"] in [
            p["file"] for p in client.call("documents_search", query=word)["items"]
        ]
        per_month = client.call("crm_data_analyst", show="count", per="month")["rows"]
        invoices = client.call("invoices_list", limit=500)["items"]
        assert sum(row["count"] for row in per_month) == len(invoices)


def test_a_faulty_draft_comes_back_with_the_fields_to_correct(office, ctx):
    with connected(ctx) as client:
        error = client.call("propose_contact_create", name="A\x00")["error"]
    assert [fault["field"] for fault in error["fields"]] == ["name"]
    assert office.proposals.list() == []

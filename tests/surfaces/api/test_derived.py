"""A desk's actions and tools become endpoints and MCP tools by themselves."""

import json
from typing import Annotated

import httpx2
import pytest
from pydantic import Field

from tests.support.api import client_of, code_of
from tests.support.browser import app_for, serving
from tests.support.mcp import connected
from tests.support.people import api_token
from vieraugen import Office
from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Paragraph
from vieraugen.core.desk import Desk
from vieraugen.core.records import Record
from vieraugen.core.tools import Outcome, Tool
from vieraugen.models import Prompt
from vieraugen.surfaces.api import catalog
from vieraugen.texts import verbatim


class Crates(Record):
    count: Annotated[int, Field(ge=1)]


class OrderCrates(Action[Crates, Crates]):
    name, draft, payload = "crates.order", Crates, Crates

    def complete(self, ctx, db, draft):
        return draft

    def check(self, ctx, db, payload):
        return []

    def summary(self, payload):
        return verbatim(f"{payload.count} crates")

    def preview(self, payload):
        return []

    def book(self, ctx, db, payload, proposal_id):
        return 1

    def deliver(self, ctx, payload, record_id):
        return Delivery(verbatim("Ordered"))


class Rhyme(Tool):
    name, agent, description, requests = "rhyme", "poet_agent", "Find a rhyme.", ()

    async def use(self, turn):
        reply = await turn.write(Prompt("Rhyme.", turn.request))
        return Outcome([Paragraph(verbatim(reply.text))])


cellar = Desk("cellar", actions=[OrderCrates()], tools=[Rhyme()])


@cellar.tool(agent="cellar_agent", examples={})
def bottles(ctx, db, crates: int):
    """Count the bottles in some crates."""
    return Paragraph(verbatim(crates * 12))


@pytest.fixture
def office(database, model):
    with Office.open(model=model, desks=[cellar]) as opened:
        yield opened


def test_every_action_and_tool_has_an_endpoint_for_models(ctx):
    paths = {endpoint.path for endpoint in catalog.of(ctx.registry) if endpoint.for_models}
    assert {f"/actions/{name}" for name in ctx.registry.actions} <= paths
    assert {f"/tools/{name}" for name in ctx.registry.tools} <= paths


def test_a_new_desk_gets_typed_endpoints(ctx, api, model):
    described = api.get("/openapi.json").json()["paths"]["/api/v1/actions/crates.order"]["post"]
    body = described["requestBody"]["content"]["application/json"]["schema"]
    assert body["properties"] == {"count": {"minimum": 1, "type": "integer"}}
    assert api.post("/actions/crates.order", json={"count": 2}).json()["summary"] == "2 crates"
    assert api.post("/tools/bottles", json={"crates": 2}).json() == {"answer": "24"}
    model.will_say("late")
    run = api.post("/tools/rhyme", json={"text": "crate"}).json()
    assert (run["answer"], run["route"][0], run["model_calls"]) == ("late", "poet_agent", 1)
    outsider = client_of(ctx, invoicing="administer")
    assert code_of(outsider.post("/tools/bottles", json={"crates": 2})) == (403, "forbidden")


def test_a_new_desk_gets_typed_mcp_tools(ctx):
    with connected(ctx) as client:
        assert client.tools()["bottles"].input_schema["properties"] == {
            "crates": {"type": "integer"}
        }
        assert client.call("bottles", crates=3) == {"answer": "36"}
        assert client.call("propose_crates_order", count=3)["status"] == "open"


def events_in(lines):
    event = {}
    for line in lines:
        name, _, value = line.partition(": ")
        if name:
            event[name] = json.loads(value) if name == "data" else value
        elif event:
            yield event
            event = {}


def test_a_stream_goes_on_where_it_broke_off_and_stop_ends_it(ctx, model):
    model.delay, model.otherwise = 600, "never said"
    token = {"Authorization": f"Bearer {api_token(ctx)}"}
    with (
        serving(app_for(ctx)) as address,
        httpx2.Client(base_url=f"{address}/api/v1", headers=token, timeout=120) as api,
    ):
        started = api.post("/runs", json={"text": "Hello"})
        assert (started.status_code, started.json()["status"]) == (202, "running")
        path = f"/runs/{started.json()['id']}"
        with api.stream("GET", f"{path}/events") as live:
            first = next(events_in(live.iter_lines()))
        with api.stream("GET", f"{path}/events", headers={"Last-Event-ID": first["id"]}) as live:
            api.post(f"{path}/stop")
            rest = list(events_in(live.iter_lines()))
        assert [first, *rest] == list(events_in(api.get(f"{path}/events").iter_lines()))
        assert rest[-1] == {"event": "end", "data": api.get(path).json()}
    assert (first["event"], rest[-1]["data"]["status"]) == ("status", "stopped")

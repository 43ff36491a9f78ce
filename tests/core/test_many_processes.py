"""Several `serve` and `worker` processes on one PostgreSQL, each with a home folder of its own."""

import asyncio
import os
import time
import uuid
from dataclasses import dataclass
from multiprocessing.process import BaseProcess

import httpx2
import pytest
from playwright.sync_api import expect

from tests.desks.exercises.authors import faithful
from tests.support.browser import login_path
from tests.support.ports import free_port
from tests.support.postgres import administer, on_postgresql
from tests.support.processes import command, kill
from tests.support.waiting import until
from vieraugen import Office
from vieraugen.core import audit, recording
from vieraugen.core.worker import live_workers
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.records import Order
from vieraugen.models import ScriptedModel

pytestmark = on_postgresql
SLOWLY = {"timeout": 60_000}


class Talker(ScriptedModel):
    """Asked to wait, it says one word and then never ends. It never votes either."""

    async def _call(self, prompt, on_text):
        if prompt.schema and "tools" in prompt.schema["properties"]:
            self.will_say({"tools": ["chat"]})
        elif "wait" in prompt.text:
            on_text("Moment")
            await asyncio.Event().wait()
        else:
            self.will_say("Here I am.")
        return await super()._call(prompt, on_text)


@pytest.fixture
def elsewhere(spawn, tmp_path):
    def start(*arguments, model=None, **environment):
        home = str(tmp_path / uuid.uuid4().hex)
        return spawn(command, arguments, model, VIERAUGEN_HOME=home, **environment)

    return start


@dataclass
class Server:
    process: BaseProcess
    url: str


@pytest.fixture
def servers(elsewhere):
    ports = free_port(), free_port()
    started = [
        Server(elsewhere("serve", "--port", port, model=Talker()), f"http://127.0.0.1:{port}")
        for port in ports
    ]
    for server in started:
        transport = httpx2.HTTPTransport(retries=9)
        with httpx2.Client(transport=transport, timeout=120) as client:
            client.get(f"{server.url}/static/app.css").raise_for_status()
    return started


@pytest.fixture
def page(chromium, ctx, servers):
    """Logged in at the first server only."""
    with chromium.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(SLOWLY["timeout"])
        page.goto(servers[0].url + login_path(ctx))
        yield page


def say(page, server, text):
    page.goto(f"{server.url}/chat/talk")
    page.fill("#composer [name=text]", text)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.press("#composer [name=text]", "Enter")


def test_a_run_is_followed_and_stopped_from_anywhere_and_ends_with_its_process(page, ctx, servers):
    one, other = servers
    say(page, one, "Please wait")
    page.goto(f"{other.url}/chat/talk")
    expect(page.get_by_text("Moment")).to_be_visible(**SLOWLY)
    page.click("[data-stop]")
    expect(page.get_by_text("Stopped.")).to_be_visible(**SLOWLY)

    say(page, one, "Please wait again")
    say(page, other, "Are you there?")
    expect(page.get_by_text("Moment")).to_be_visible(**SLOWLY)
    expect(page.get_by_text("Here I am.")).to_be_hidden()
    kill(one.process)
    expect(page.get_by_text("please ask again")).to_be_visible(**SLOWLY)
    expect(page.get_by_text("Here I am.")).to_be_visible(**SLOWLY)

    recording.close_abandoned(ctx)
    with ctx.store.read() as db:
        assert [entry.event for entry in audit.history(db, "run 2")] == ["run.failed"]


def test_what_begins_on_one_server_goes_on_on_another(page, office, draft, servers):
    one, other = servers
    page.goto(f"{one.url}/proposals/{draft.id}")
    page.get_by_role("button", name="Approve").click()
    [document] = until(lambda: office.proposals.get(draft.id).result).documents

    page.goto(f"{one.url}/council")
    page.fill("[name=council_question]", "Buy or wait?")
    page.fill("[name=council_options]", "Buy\nwait")
    page.click("text=Start the vote")
    page.goto(f"{other.url}/council/1")
    expect(page.locator(".council-ballots")).to_contain_text("still to come")

    page.goto(f"{one.url}/claims/import")
    export = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Schadennummer;Name\nA-1;Horn\n"}
    page.set_input_files("[name=file]", export)
    page.get_by_role("button", name="On to the preview").click()
    page.get_by_role("button", name="Import now").wait_for()
    kill(one.process)

    page.goto(page.url.replace(one.url, other.url))
    page.get_by_role("button", name="Import now").click()
    assert [claim.claim_number for claim in until(office.claims.list)] == ["A-1"]
    assert page.request.get(f"{other.url}/files/{document}").body().startswith(b"%PDF")
    page.goto(f"{other.url}/council/1")
    expect(page.get_by_role("heading", name="Stopped")).to_be_visible()


@dataclass
class Tiring:
    """Writes faithfully for so many calls, and then hangs."""

    calls: int

    def __call__(self, prompt):
        self.calls -= 1
        while self.calls < 0:
            time.sleep(1)
        return faithful(prompt)


def test_a_job_stays_with_a_living_worker_and_is_taken_from_a_dead_one(office, ctx, elsewhere):
    first = elsewhere("worker", model=ScriptedModel(otherwise=Tiring(2)))
    stuck, _ = jobs.start(ctx, Order(injects=5))
    until(lambda: office.exercises.get(stuck).injects, seconds=120)
    elsewhere("worker", model=ScriptedModel(otherwise=Tiring(1000)))
    until(lambda: live_workers(ctx) == 2, seconds=120)
    assert office.exercises.get(stuck).state == "generating"
    begun = office.exercises.get(stuck).injects[0]

    kill(first)
    until(lambda: office.exercises.get(stuck).state == "draft", seconds=120)
    injects = office.exercises.get(stuck).injects
    assert (len(injects), injects[0].content) == (5, begun.content)


def test_processes_that_start_together_set_up_an_empty_database_once(postgres_server, elsewhere):
    name = f"empty_{os.getpid()}"
    administer(postgres_server, f"CREATE DATABASE {name}")
    url = f"{postgres_server}/{name}"
    started = [elsewhere("init", VIERAUGEN_DATABASE_URL=url) for _ in range(3)]
    for process in started:
        process.join(120)
    assert [process.exitcode for process in started] == [0, 0, 0]
    with Office.open(database_url=url) as office, office.ctx.store.read() as db:
        assert db.exec_driver_sql("SELECT count(*) FROM users").scalar() == 1

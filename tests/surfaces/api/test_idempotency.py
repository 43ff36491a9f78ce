"""A request with an idempotency key takes effect at most once."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import httpx2
import pytest

from tests.support.api import client_of, code_of
from tests.support.browser import app_for
from tests.support.postgres import on_both_databases

PATH, CONTACT = "/actions/contact.create", {"name": "Adler GmbH", "city": "Ulm"}
KEY = {"Idempotency-Key": "order-17"}


@contextmanager
def another_process(api, **environment):
    """`vieraugen serve` on the same database, and a client with the same token."""
    command = [sys.executable, "-m", "vieraugen", "serve", "--port", "0"]
    environment = {**os.environ, "PYTHONUNBUFFERED": "1", **environment}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"http://[\d.:]+", line) for line in server.stdout)
            address = next(filter(None, links))[0]
            token = {"Authorization": api.headers["Authorization"]}
            with httpx2.Client(base_url=f"{address}/api/v1", headers=token, timeout=120) as client:
                yield client, server
        finally:
            server.kill()


def test_a_repeat_gets_the_first_answer(office, api):
    first = api.post(PATH, json=CONTACT, headers=KEY)
    again = api.post(PATH, json=dict(reversed(CONTACT.items())), headers=KEY)
    assert (again.status_code, again.content) == (201, first.content)
    assert "idempotent-replayed" in again.headers and "idempotent-replayed" not in first.headers
    assert len(office.proposals.list()) == 1


def test_the_same_key_with_another_request_is_refused(office, api):
    api.post(PATH, json=CONTACT, headers=KEY)
    assert code_of(api.post(PATH, json={"name": "Berg"}, headers=KEY)) == (422, "key_reused")
    assert code_of(api.post("/proposals/1/reject", headers=KEY)) == (422, "key_reused")
    assert [card.status for card in office.proposals.list()] == ["open"]


def test_an_upload_is_known_by_its_content(api):
    def send(content):
        return api.post("/contacts/import", files={"file": ("a.csv", content)}, headers=KEY)

    assert [send("name\nAdler").json()["added"] for _ in range(2)] == [1, 1]
    assert code_of(send("name\nBerg")) == (422, "key_reused")


def test_a_refused_request_leaves_its_key_free(api):
    assert api.post(PATH, json={}, headers=KEY).status_code == 422
    assert api.post(PATH, json=CONTACT, headers=KEY).status_code == 201


def test_a_key_belongs_to_its_token_and_lasts_a_day(ctx, api):
    tomorrow = app_for(replace(ctx, now=lambda: ctx.now() + timedelta(hours=25)))
    later = client_of(ctx, tomorrow)
    later.headers["Authorization"] = api.headers["Authorization"]
    clients = (api, client_of(ctx), later)
    assert [c.post(PATH, json=CONTACT, headers=KEY).json()["id"] for c in clients] == [1, 2, 3]


def test_erasing_a_person_erases_the_kept_answers_too(office, api):
    berta = {"name": "Berta Beispiel", "kind": "person", "email": "berta@example.org"}
    office.proposals.approve(api.post(PATH, json=berta, headers=KEY).json()["id"], revision=1)
    erasure = office.proposals.create("person.erase", {"email": berta["email"]})
    assert office.proposals.approve(erasure.id, revision=1).status == "done"
    assert code_of(api.post(PATH, json=berta, headers=KEY)) == (409, "outcome_unknown")


@on_both_databases
def test_across_processes_a_key_takes_effect_once_even_if_one_dies(office, api):
    with another_process(api) as (other, _), ThreadPoolExecutor(20) as pool:
        other.get("/me")
        answers = list(
            pool.map(lambda c: c.post(PATH, json=CONTACT, headers=KEY), [api, other] * 10)
        )
    assert {(answer.status_code, answer.content) for answer in answers} == {
        (201, answers[0].content)
    }
    assert len(office.proposals.list()) == 1

    approval = {"json": {"revision": 1}, "headers": {"Idempotency-Key": "approval-17"}}
    with another_process(api, VIERAUGEN_KILL_AT="approval.committed") as (doomed, server):
        with pytest.raises(httpx2.TransportError):
            doomed.post("/proposals/1/approve", **approval)
        assert server.wait() == -signal.SIGKILL
    assert code_of(api.post("/proposals/1/approve", **approval)) == (409, "outcome_unknown")
    assert len(office.contacts.list()) == 1

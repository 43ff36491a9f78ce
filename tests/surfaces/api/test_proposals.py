"""Proposing and deciding over HTTP, and what is wrong with a request."""

import json

import pytest

from tests.support import firm
from tests.support.api import code_of
from tests.support.postgres import on_both_databases


def test_an_invoice_goes_from_draft_to_pdf(office, api):
    firm.set_up(office)
    made = api.post("/actions/invoice.issue", json=firm.DRAFT)
    card = made.json()
    assert (made.status_code, card["payload"]["total_gross"], card["model"]) == (
        201,
        "1904.00",
        None,
    )
    path = f"/proposals/{card['id']}"
    assert api.patch(path, json={"revision": 1, "changes": {"due_in_days": 30}}).status_code == 200

    assert code_of(api.post(f"{path}/approve", json={"revision": 1})) == (409, "stale_revision")
    assert api.get("/invoices").json()["items"] == []
    done = api.post(f"{path}/approve", json={"revision": 2}).json()
    [invoice] = api.get("/invoices").json()["items"]
    assert (done["status"], invoice["gross"]) == ("done", "1904.00")
    assert api.get(f"/invoices/{invoice['number']}").json()["files"] == done["files"]

    pdf = api.get(f"http://127.0.0.1{done['files'][0]}").content
    verdict = api.post("/invoices/check", files={"file": ("x.pdf", pdf)}).json()
    assert (verdict["valid"], verdict["total_gross"]) == (True, "1904.00")


@pytest.mark.parametrize("body", [{}, {"revision": True}, {"revision": 1, "id": 1}])
def test_an_approval_must_name_the_revision(api, draft, body):
    assert code_of(api.post(f"/proposals/{draft.id}/approve", json=body)) == (422, "invalid")


def test_a_rejected_proposal_cannot_be_approved(api, draft):
    rejected = api.post(f"/proposals/{draft.id}/reject", json={"reason": "Wrong customer"})
    assert rejected.json()["status"] == "rejected"
    approved = api.post(f"/proposals/{draft.id}/approve", json={"revision": 1})
    assert code_of(approved) == (409, "refused")


def test_an_error_names_the_field_in_the_callers_language(api):
    body = {"buyer": "A", "lines": [{"description": "x", "quantity": "many"}]}
    errors = [
        api.post("/actions/invoice.issue", json=body, headers={"Accept-Language": language})
        for language in ("en", "de-DE,en;q=0.5")
    ]
    english, german = (answer.json()["error"]["fields"][0] for answer in errors)
    assert english["field"] == german["field"] == "lines.0.quantity"
    assert english["message"] != german["message"]


def _revising(changes):
    return f'{{"revision": 1, "changes": {changes}}}'


BAD_BODIES = [
    (_revising(r'{"note": "a\u0000b"}'), 422),
    (_revising(r'{"a\u0000": 1}'), 422),
    (_revising(r'{"note": "\ud800"}'), 400),
    (_revising('{"due_in_days": 1' + "0" * 30 + "}"), 422),
    (_revising('{"due_in_days": 1' + "0" * 10_000 + "}"), 400),
    (_revising('{"due_in_days": NaN}'), 400),
    (_revising('{"due_in_days": 1e999}'), 422),
    (_revising('{"lines": ' + "[" * 100 + "]" * 100 + "}"), 422),
    ("[" * 100_000, 400),
    ("[]", 400),
    (b"\xff\xfe", 400),
    (_revising(json.dumps({"note": "x" * 5_000_000})), 413),
]


@on_both_databases
def test_what_no_database_can_store_is_refused_and_changes_nothing(office, api, draft):
    for key in ({}, {"Idempotency-Key": "k"}):
        answers = [
            api.patch(f"/proposals/{draft.id}", content=b, headers=key) for b, _ in BAD_BODIES
        ]
        assert [code_of(answer)[0] for answer in answers] == [status for _, status in BAD_BODIES]
    paths = ["/contacts?search=%00", "/claims/%00", f"/proposals/{2**63}", "/invoices?cursor=W10"]
    assert {code_of(api.get(path)) for path in paths} == {(422, "invalid")}
    assert office.proposals.get(draft.id).revision == 1


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(api):
    endless = (b" " * 2**20 for _ in range(6))
    assert code_of(api.post("/proposals", content=endless)) == (413, "too_large")


def test_unknown_paths_and_methods_have_the_same_shape(api):
    assert code_of(api.get("/no%0Athing")) == (404, "not_found")
    refused = api.delete("/proposals/1")
    assert (*code_of(refused), refused.headers["allow"]) == (
        405,
        "method_not_allowed",
        "GET, PATCH",
    )
    assert code_of(api.get("/me", headers={"Host": "other.example"})) == (400, "malformed")
    assert code_of(api.post("/contacts/import", json={})) == (422, "invalid")

"""What the desks declare beyond lists: imports, exports, exercises and votes."""

from tests.support.api import client_of, code_of
from tests.support.waiting import until

MAIL = b"From: berta@example.org\nSubject: Hagel\n\nDas Dach ist verbeult.\n"


def test_a_mail_is_imported_once_and_can_be_triaged_without_a_model(demo):
    api = client_of(demo)
    first, again = (api.post("/mail/import", files={"file": ("a.eml", MAIL)}) for _ in range(2))
    assert (first.json()["new"], again.json()["new"]) == (True, False)
    assert api.post(f"/mail/{first.json()['id']}/triage").json()["proposals"] is not None
    assert code_of(api.post("/mail/import", files={"file": ("a.eml", b"")})) == (422, "invalid")


def test_a_bank_statement_becomes_a_proposed_payment(demo):
    api = client_of(demo)
    item = api.get("/books/open?overdue=true").json()["items"][0]
    row = f"{demo.today()},{item['open']},{item['customer']},Rechnung {item['number']}"
    statement = f"Buchungstag,Betrag,Name,Verwendungszweck\n{row}"
    read = api.post("/payments/import", files={"file": ("bank.csv", statement)}).json()
    [card] = (api.get(f"/proposals/{id}").json() for id in read["proposals"])
    assert (card["action"], card["status"]) == ("payment.record", "open")


def test_a_filed_bill_is_known_again_and_exports_download(demo):
    api = client_of(demo)
    bill = api.get("/bills").json()["items"][0]
    file = (bill["file"], api.get(f"/files/{bill['document_id']}").content)
    filed = api.post("/bills", files={"file": file}).json()
    assert (filed["id"], filed["new"]) == (bill["id"], False)

    day = api.get("/invoices").json()["items"][0]["issue_date"]
    assert api.post("/datev/export", json={"since": day, "until": day}).text.startswith('"EXTF"')
    report = api.post("/claims/reports", json={"status": "open"}).json()
    assert api.get("/claims/reports").json()["items"][0] == report
    assert api.get("/audit/verify").json()["ok"]


def test_an_ordered_exercise_is_generated_by_a_worker(ctx, api):
    ordered = api.post("/exercises", json={"injects": 3, "plain": True})
    path = f"/exercises/{ordered.json()['id']}"
    assert (ordered.status_code, ordered.json()["state"]) == (202, "generating")
    with ctx.jobs.working():
        until(lambda: api.get(path).json()["state"] == "draft")
    assert len(api.get(f"{path}/export/json").json()["injects"]) == 3


def test_ballots_are_counted_from_one(api):
    ballots = {"method": "borda", "scores": [[3, 2, 1], [1, 3, 2], [1, 3, 2]]}
    counted = api.post("/council/tally", json=ballots).json()
    assert (counted["winners"], counted["decision_index"]) == ([2], 2)
    assert code_of(api.post("/council/tally", json={"scores": [[1, 2], [1]]})) == (422, "invalid")


def test_a_vote_is_held_in_the_background(api, model):
    model.otherwise = {"response": 1, "reasoning": "It lasts."}
    poll = api.post("/council/polls", json={"question": "Which?", "options": ["Oak", "Elm"]}).json()
    until(lambda: api.get(f"/council/polls/{poll['id']}").json()["status"] == "done")
    assert api.get("/council/polls").json()["items"][0]["decision"]["decision"] in ("Oak", "Elm")

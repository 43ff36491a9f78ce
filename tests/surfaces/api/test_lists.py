"""Lists: the commands' fields, and pages that miss and repeat nothing."""

import pytest

from tests.support import firm
from tests.support.api import all_pages, client_of
from tests.support.postgres import on_both_databases, on_sqlite

COMMANDS = {
    "/proposals": "proposals list",
    "/contacts": "contacts list",
    "/invoices": "invoice list",
    "/offers": "offer list",
    "/articles": "article list",
    "/recurring": "recurring list",
    "/books/open": "books open",
    "/payments": "payments list",
    "/bills": "bills list",
    "/documents": "documents list",
    "/claims": "claims list",
    "/mail": "mail list",
    "/exercises": "exercise list",
}


def shared_fields(lines, items):
    """The API has further fields, and `files` are its own paths."""
    names = [line.keys() - {"files"} for line in lines]
    return [
        [{name: row[name] for name in kept} for row, kept in zip(rows, names, strict=True)]
        for rows in (lines, items)
    ]


@on_sqlite
def test_every_list_gives_what_its_command_prints(demo, cli):
    api = client_of(demo)
    buyer = api.get("/invoices").json()["items"][0]["contact_id"]
    schedule = {**firm.DRAFT, "buyer": buyer, "first_day": f"{demo.today().year + 1}-01-01"}
    card = api.post("/actions/recurring.start", json=schedule).json()
    api.post(f"/proposals/{card['id']}/approve", json={"revision": 1}).raise_for_status()
    for path, command in COMMANDS.items():
        lines = cli(*command.split(), "--json").lines
        printed, served = shared_fields(lines, list(all_pages(api, path, limit=7)))
        assert printed == served, path
        assert lines, path


@on_sqlite
@pytest.mark.parametrize(
    ("noun", "command", "key"),
    [("invoices", "invoice", "number"), ("mail", "mail", "id"), ("bills", "bills", "id")],
)
def test_a_record_is_shown_as_its_command_prints_it(demo, cli, noun, command, key):
    api = client_of(demo)
    which = api.get(f"/{noun}").json()["items"][0][key]
    lines = cli(command, "show", which, "--json").lines
    printed, served = shared_fields(lines, [api.get(f"/{noun}/{which}").json()])
    assert printed == served


def claims_file(numbers):
    rows = (f"S/{n},{f'2026-03-0{n % 3 + 1}' if n % 4 else ''},{n}.50" for n in numbers)
    return {"file": ("claims.csv", "\n".join(["claim_number,received_at,estimated_cost", *rows]))}


@on_both_databases
@pytest.mark.parametrize("limit", [1, 15])
def test_pages_cover_equal_and_missing_dates_once(office, api, limit):
    assert api.post("/claims/import", files=claims_file(range(20))).json()["added"] == 20
    paged = [claim["claim_number"] for claim in all_pages(api, "/claims", limit=limit)]
    assert paged == [claim.claim_number for claim in office.claims.list()]
    assert api.get("/claims/S/7").json()["estimated_cost"] == "7.50"


@on_both_databases
def test_what_is_added_between_two_pages_repeats_nothing(api):
    def add(*names):
        file = {"file": ("contacts.csv", "\n".join(["name", *names]))}
        assert api.post("/contacts/import", files=file).json()["added"] == len(names)

    add("Berg", "Ölmühle", "Dachs", "Zaun")
    first = api.get("/contacts?limit=2").json()
    add("Adler", "Wald")
    rest = api.get("/contacts", params={"cursor": first["next_cursor"]}).json()
    names = [contact["name"] for contact in first["items"] + rest["items"]]
    assert (names, rest["next_cursor"]) == (["Berg", "Dachs", "Ölmühle", "Wald", "Zaun"], None)


@on_both_databases
def test_a_query_counts_and_sums_with_no_model(api):
    api.post("/claims/import", files=claims_file(range(1, 5)))
    over = {"field": "estimated_cost", "test": "over", "values": ["2"]}
    answer = api.post("/tools/cap_cqn_read", json={"show": "sum", "filters": [over]}).json()
    assert answer["rows"] == [{"count": 3, "sum": "10.50"}]
    for field in api.get("/tools/cap_cqn_read/fields").json()["fields"]:
        for test in ("contains", "is", "over"):
            asked = {"filters": [{"field": field["name"], "test": test, "values": ["1"]}]}
            answer = api.post("/tools/cap_cqn_read", json={**asked, "per": field["name"]})
            assert answer.status_code in (200, 422)

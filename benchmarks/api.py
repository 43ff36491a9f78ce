"""The HTTP API and the MCP server, with 2,000 and with 20,000 records of each kind.

The records are those of the other benchmarks. Requests take turns between the two offices, in one
process. Prints medians of wall time, or of CPU time with `--cpu`.
"""

import statistics
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import claims
import inbox
import invoice_lists
from fastapi.testclient import TestClient

from vieraugen import Office
from vieraugen.core.actors import issue_token
from vieraugen.services import contacts
from vieraugen.services.mail import intake
from vieraugen.services.mail.mailbox import mails
from vieraugen.surfaces.web.app import create_app

SIZES, ROUNDS = (2_000, 20_000), 15
LISTS = ("/proposals", "/contacts", "/invoices", "/books/open", "/claims", "/mail")
READS = (
    "/me",
    "/proposals?status=open",
    "/proposals/777",
    "/contacts?search=Kunde777x",
    "/invoices?search=Firma7x",
    "/invoices/RE-000777",
    "/claims?status=open",
    "/claims?search=S-0000777",
    "/claims/S-0000777",
    "/mail?search=Zwiebel",
    "/books/overview",
)
LINE = {"description": "Schulung", "quantity": "2", "unit_price": "800.00"}
DRAFT = {"buyer": "Firma7x Handel GmbH", "lines": [LINE]}
MAIL = b"From: a@example.org\nSubject: Hagel\n\n" + b"Das Dach ist verbeult.\n" * 40
clock = time.process_time if "--cpu" in sys.argv else time.perf_counter


def fill(office, size):
    ctx, export = office.ctx, office.ctx.settings.home / "claims.csv"
    inbox.fill(office, size)
    invoice_lists.fill(ctx, size)
    claims.write_export(export, size)
    office.claims.import_file(export)
    list(intake.import_files(ctx, [("a.eml", MAIL)]))
    with ctx.store.write() as db:
        contacts.add_all(db, [contacts.ContactDetails(name=f"Kunde{n}x") for n in range(size)])
        mail = dict(db.execute(mails.select()).one()._mapping)
        copies = [
            mail | {"id": n, "fingerprint": str(n), "received_at": ctx.now() - timedelta(hours=n)}
            for n in range(2, size + 1)
        ]
        db.execute(mails.insert(), copies)


def client(stack, size):
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    office = stack.enter_context(Office.open(home, model="none", search_by_meaning=False))
    fill(office, size)
    with office.ctx.store.write() as db:
        token = issue_token(db, office.ctx.actor, "api", office.ctx.now())
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    app = create_app(office.ctx, [])
    return stack.enter_context(TestClient(app, "http://127.0.0.1/api/v1", headers=headers))


def late_page(api, path):
    """The address of a page in the last part of the list."""
    cursors = [""]
    while cursors[-1] is not None:
        limit = 50 if path == "/books/open" else 500
        page = api.get(path, params={"limit": limit, "cursor": cursors[-1]})
        cursors.append(page.json()["next_cursor"])
    return f"{path}?cursor={cursors[-2]}"


def requests(api):
    def get(path):
        return lambda: api.get(path)

    def propose(headers):
        return api.post("/actions/invoice.issue", json=DRAFT, headers=headers)

    def over_mcp(tool):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}}
        return lambda: api.post("http://127.0.0.1/mcp", json=call)

    per_status = {"show": "sum", "per": "status"}
    return {
        **{f"`{path}`": get(path) for path in (*LISTS, *READS)},
        **{f"`{path}`, a late page": get(late_page(api, path)) for path in LISTS},
        "sum of claims per status": lambda: api.post("/tools/cap_cqn_read", json=per_status),
        "propose an invoice": lambda: propose({}),
        "the same with a new key": lambda: propose({"Idempotency-Key": uuid.uuid4().hex}),
        "the same repeated": lambda: propose({"Idempotency-Key": "same"}),
        "MCP, `invoices_list`": over_mcp("invoices_list"),
    }


def milliseconds(request):
    started = clock()
    request().raise_for_status()
    return (clock() - started) * 1000


def main():
    print("| request, median |", *(f"{size:,} of each |" for size in SIZES), "ratio |")
    print("|---|--:|--:|--:|")
    with ExitStack() as stack:
        offices = [requests(client(stack, size)) for size in SIZES]
        for name in offices[0]:
            rounds = [[milliseconds(office[name]) for office in offices] for _ in range(ROUNDS)]
            few, many = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |", flush=True)


if __name__ == "__main__":
    main()

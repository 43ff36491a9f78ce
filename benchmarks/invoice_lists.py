"""The invoice list and its search, with 1,000 and with 100,000 invoices.

Each customer has about a hundred invoices at either size, so a search fills its page in both.
The rows are written straight into the tables, each with a full snapshot.
"""

import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import date, timedelta

from fastapi.testclient import TestClient

from vieraugen import Office, desks
from vieraugen.core.actors import issue_token
from vieraugen.desks.invoicing.books import balances
from vieraugen.desks.invoicing.drafts import InvoiceDraft
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.desks.invoicing.issuing import complete
from vieraugen.services import contacts
from vieraugen.surfaces.web.app import create_app

SIZES = (1_000, 100_000)
ROUNDS, BATCH = 41, 1_000
PAGES = {
    "first page": "/invoices",
    "tenth page": "/invoices?page=10",
    "search by number": "/invoices?q=RE-000777",
    "search by counter": "/invoices?q=777",
    "search by customer": "/invoices?q=Firma7x",
    "search that every customer matches": "/invoices?q=Handel",
    "search without a hit": "/invoices?q=Zwiebel",
    "one invoice": "/invoices/777",
}


def fill(ctx, size):
    names = [f"Firma{n}x Handel GmbH" for n in range(size // 100)]
    line = {"description": "Beratung", "quantity": 2, "unit_price": 800}
    with ctx.store.write() as db:
        ids = contacts.add_all(db, [contacts.ContactDetails(name=name) for name in names])
        sale = complete.invoice(db, InvoiceDraft(buyer=ids[0], lines=[line] * 3))
        due, snapshot = sale.amount_due, sale.issued("RE", ctx.today()).model_dump(mode="json")
        same = {"kind": "invoice", "series": "RE-{N}", "created_at": ctx.now()}
        same |= {"net": sale.total_net, "vat": sale.total_vat, "gross": due, "due": due}
        for first in range(1, size + 1, BATCH):
            days = {
                n: date(2019, 1, 1) + timedelta(n * 2900 // size)
                for n in range(first, first + BATCH)
            }
            rows = [
                same
                | {"id": n, "number": f"RE-{n:06}", "counter": n, "snapshot": snapshot}
                | {"contact_id": ids[n % len(ids)], "buyer_name": names[n % len(ids)]}
                | {"issue_date": day, "due_date": day}
                for n, day in days.items()
            ]
            db.execute(invoices.insert(), rows)
            owed = [balances.opening(n, due, due * (n % 10 == 0), day) for n, day in days.items()]
            db.execute(balances.balances.insert(), owed)


def browser(stack, size):
    home = stack.enter_context(tempfile.TemporaryDirectory())
    ctx = stack.enter_context(Office.open(home, model="none")).ctx
    fill(ctx, size)
    app = create_app(ctx, list(desks.parts("pages").values()))
    client = stack.enter_context(TestClient(app, base_url="http://127.0.0.1"))
    with ctx.store.write() as db:
        token = issue_token(db, ctx.actor, "link", ctx.now())
    client.get(f"/login?token={token}")
    return client


def milliseconds(client, path):
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000


def main():
    print("| whole page, median | 1,000 invoices | 100,000 invoices | ratio |\n|---|--:|--:|--:|")
    with ExitStack() as stack:
        clients = [browser(stack, size) for size in SIZES]
        for name, path in PAGES.items():
            rounds = [[milliseconds(client, path) for client in clients] for _ in range(ROUNDS)]
            few, many = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |")


if __name__ == "__main__":
    main()

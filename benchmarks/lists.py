"""Lists and searches, with 1,000 and with 100,000 each of invoices, proposals and audit entries.

A customer has about a hundred invoices at either size, so a search fills its page in both. Whole
answers are timed, in one process.
"""

from contextlib import ExitStack
from functools import partial

from harness import head, medians, ms, new_office, row
from workload import records

from tests.support.browser import logged_in
from tests.support.people import api_token

SIZES, ROUNDS = (1_000, 100_000), 21
PAGES = {
    "invoices": "/invoices",
    "invoices, tenth page": "/invoices?page=10",
    "invoices, by number": "/invoices?q=RE-000777",
    "invoices, by counter": "/invoices?q=777",
    "invoices, by customer": "/invoices?q=Firma7x",
    "invoices, a word that every customer has": "/invoices?q=Handel",
    "invoices, search without a hit": "/invoices?q=Zwiebel",
    "one invoice": "/invoices/777",
    "open items": "/books/open",
    "inbox": "/",
    "inbox, tenth page": "/?page=10",
    "inbox, cards with warnings": "/?findings=warning",
    "inbox, assigned to me": "/?show=mine",
    "inbox, search": "/?text=firma778x",
    "inbox, look for changes": "/inbox/stamp",
    "one proposal": "/proposals/777",
    "audit log": "/audit",
    "audit log, search without a hit": "/audit?text=zwiebel",
    "HTTP API, invoices": "/api/v1/invoices",
    "HTTP API, open items": "/api/v1/books/open",
    "HTTP API, open proposals": "/api/v1/proposals?status=open",
}


def visitor(stack, size):
    office = stack.enter_context(new_office(model="none"))
    records.add_proposals(office, size)
    records.add_invoices(office.ctx, size)
    client = stack.enter_context(logged_in(office.ctx))
    bearer = {"Authorization": f"Bearer {api_token(office.ctx)}"}
    return lambda path: client.get(path, headers=bearer).raise_for_status()


def main():
    head("median", *(f"{size:,} of each" for size in SIZES), "ratio")
    with ExitStack() as stack:
        visitors = [visitor(stack, size) for size in SIZES]
        for name, path in PAGES.items():
            few, many = medians(*(partial(visit, path) for visit in visitors), rounds=ROUNDS)
            row(name, ms(few), ms(many), f"{many / few:.2f}")


if __name__ == "__main__":
    main()

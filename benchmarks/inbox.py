"""The inbox and the audit log, with 1,000 and with 100,000 proposals.

One real card is copied straight into the tables, each copy with an entry in the audit log. Half of
the cards are open. Prints medians of wall time, or of CPU time with `--cpu`.
"""

import statistics
import sys
import tempfile
import time
import tracemalloc
from functools import partial

from fastapi.testclient import TestClient

from vieraugen import Office, desks
from vieraugen.core import audit, cards
from vieraugen.core.actors import issue_token
from vieraugen.core.audit import log
from vieraugen.services.privacy.survey import Who, survey
from vieraugen.surfaces.web.app import create_app

SIZES, BATCH, ROUNDS = (1_000, 100_000), 1_000, 9
PAGES = {
    "inbox": "/",
    "inbox, page 20": "/?page=20",
    "inbox, cards with warnings": "/?findings=warning",
    "inbox, assigned to me": "/?show=mine",
    "inbox, search": "/?text=firma778x",
    "inbox, search without a hit": "/?text=zwiebel",
    "look for changes": "/inbox/stamp",
    "one proposal": "/proposals/777",
    "audit log": "/audit",
    "audit log, text without a hit": "/audit?text=zwiebel",
}
clock = time.process_time if "--cpu" in sys.argv else time.perf_counter


def fill(office, size):
    office.proposals.create("contact.create", {"name": "Firma1x Handel GmbH"})
    with office.ctx.store.write() as db:
        tables = (cards.proposals, cards.revisions, audit.entries, audit.contents)
        card, revision, entry, content = (
            dict(db.execute(t.select()).one()._mapping) for t in tables
        )
        previous = entry.pop("hash")
        for start in range(2, size + 1, BATCH):
            rows = [], [], [], []
            for id in range(start, min(start + BATCH, size + 1)):
                varied = {
                    "status": "rejected" if id % 2 else "open",
                    "worst": "none" if id % 10 else "warning",
                    "assignee_id": None if id % 20 else 1,
                    "search_text": card["search_text"].replace("firma1x", f"firma{id}x"),
                }
                sealed = entry | {"seq": id, "subject": f"proposal {id}"}
                previous = log.link(previous, sealed.values())
                rows[0].append(card | varied | {"id": id})
                rows[1].append(revision | {"proposal_id": id})
                rows[2].append(sealed | {"hash": previous})
                rows[3].append(content | {"seq": id})
            for table, batch in zip(tables, rows, strict=True):
                db.execute(table.insert(), batch)


def milliseconds(work, rounds):
    def once():
        started = clock()
        work()
        return 1000 * (clock() - started)

    return f"{statistics.median(once() for _ in range(rounds)):,.0f} ms"


def measure(office):
    ctx = office.ctx
    web = TestClient(create_app(ctx, list(desks.parts("pages").values())), "http://127.0.0.1")
    with ctx.store.write() as db:
        token = issue_token(db, ctx.actor, "link", ctx.now())
    web.get(f"/login?token={token}")

    def load(path):
        web.get(path).raise_for_status()

    def verify():
        assert office.verify_audit_log().ok

    def look_for_a_person():
        with ctx.store.read() as db:
            survey(ctx, db, Who(name="Erika Muster", email="erika@example.org"))

    figures = {name: milliseconds(partial(load, path), ROUNDS) for name, path in PAGES.items()}
    figures["look for a person's data"] = milliseconds(look_for_a_person, 1)
    figures["verify the audit log"] = milliseconds(verify, 1)
    tracemalloc.start()
    verify()
    figures["Python's peak memory for that"] = f"{tracemalloc.get_traced_memory()[1] // 1024} KB"
    tracemalloc.stop()
    return figures


def main():
    columns = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as home, Office.open(home, model="none") as office:
            fill(office, size)
            columns.append(measure(office))
    print("| |", " | ".join(f"{size:,} proposals" for size in SIZES), "|")
    print("|---|" + "---:|" * len(SIZES))
    for name in columns[0]:
        print("|", name, "|", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()

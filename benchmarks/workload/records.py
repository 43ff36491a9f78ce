"""Records in bulk. Those that the product makes one by one are written straight into its tables."""

from datetime import date, timedelta

from vieraugen.core import audit, cards
from vieraugen.core.audit import log
from vieraugen.desks.invoicing.books import balances
from vieraugen.desks.invoicing.drafts import InvoiceDraft
from vieraugen.desks.invoicing.invoices import invoices
from vieraugen.desks.invoicing.issuing import complete
from vieraugen.services import contacts

BATCH = 1_000


def add_proposals(office, size):
    """For an empty home: copies of one real card, half of them open, each with its audit entry."""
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


def add_invoices(ctx, size):
    """Each has a full snapshot, and a tenth are open. A customer has about a hundred."""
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
                for n in range(first, min(first + BATCH, size + 1))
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

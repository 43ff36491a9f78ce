"""A firm's home at some scale, and fresh input for each call of a feature."""

import itertools
import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from workload import files

if TYPE_CHECKING:
    from vieraugen import Office

# What the home holds at the usual size.
STOCK = {
    "contacts": 1_000,
    "invoices": 2_000,
    "proposals": 1_000,
    "claims": 2_000,
    "mails": 30,
    "documents": 10,
    "bills": 5,
}


@dataclass
class Scene:
    office: "Office"
    folder: Path
    scale: int
    serial: itertools.count = field(default_factory=itertools.count)

    def fill(self):
        from tests.support import firm
        from workload import records

        office, count = self.office, {kind: n * self.scale for kind, n in STOCK.items()}
        records.add_proposals(office, count["proposals"])
        records.add_invoices(office.ctx, count["invoices"])
        firm.set_up(office)
        office.configure("datev", {"adviser_number": 1001, "client_number": 1})
        office.contacts.import_file(files.contacts(self.path("csv"), count["contacts"], "k"))
        office.claims.import_file(files.claims(self.path("csv"), count["claims"]))
        office.mail.import_files(*(files.mail(self.path("eml"), 20) for _ in range(count["mails"])))
        for _ in range(count["documents"]):
            office.documents.add(files.document(self.path("txt"), 100))
        for _ in range(count["bills"]):
            office.bills.add(self.bill(lines=1))
        office.exercises.new(injects=self.injects(), plain=True)

    def path(self, suffix):
        return self.folder / f"{self.folder.name}-{next(self.serial)}.{suffix}"

    def json(self, values):
        path = self.path("json")
        path.write_text(json.dumps(values), "utf-8")
        return path

    def contacts(self):
        return files.contacts(self.path("csv"), 200 * self.scale, f"n{next(self.serial)}n")

    def claims(self):
        return files.claims(self.path("csv"), 500 * self.scale, f"N{next(self.serial)}")

    def draft(self):
        """With other texts and amounts each time, so that no cache knows it."""
        n = next(self.serial)
        lines = [
            {"description": f"Beratung {n}.{i}", "quantity": "2", "unit_price": f"{80 + n + i}"}
            for i in range(5 * self.scale)
        ]
        return {"buyer": "Müller GmbH", "lines": lines}

    def card(self):
        return self.office.proposals.create("invoice.issue", self.draft()).id

    def bill(self, lines=None):
        from tests.support import bills

        path = self.path("xml")
        price = str(50 + next(self.serial))
        sold = [[f"Toner {n}", "2", "Stück", price] for n in range(lines or 5 * self.scale)]
        seller, today = bills.Seller(**bills.SELLER), self.office.ctx.today()
        made = bills.bill_from(seller, bills.US, path.stem, today, sold, "xrechnung_ubl")
        path.write_bytes(made.content)
        return path

    def statement(self):
        size = 5 * self.scale
        items = self.office.books.open_items()
        chosen = random.Random(next(self.serial)).sample(items, size)
        return files.statement(self.path("csv"), self.office.ctx.today(), chosen)

    def mail(self):
        return files.mail(self.path("eml"), 20 * self.scale)

    def document(self):
        return files.document(self.path("txt"), 100 * self.scale)

    def scores(self):
        chance = random.Random(1)
        return [[chance.randrange(11) for _ in range(5)] for _ in range(1_000 * self.scale)]

    def injects(self):
        """Thirty is the most that an exercise may have."""
        return 3 * self.scale

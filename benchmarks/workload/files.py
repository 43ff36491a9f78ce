"""Files to import. Each function writes one, and gives its path."""

import csv
import random
from datetime import date, timedelta

STATUSES = ["Eingegangen", "In Prüfung", "Freigegeben", "Freigegeben", "Abgelehnt"]
NAMES = ["Albers", "Brandt", "Demir", "Engel", "Falk", "Höfer", "Kowalski", "Lorenz", "Voigt"]
DAMAGES = ["Auffahrunfall, Heck beschädigt", "Parkschaden", "Steinschlag", "Hagel am Dach"]
PARAGRAPH = "Der Mieter meldet einen Hagelschaden am Dach der Halle {n}. Die Frist endet im Mai.\n"


def claims(path, rows, series="S"):
    """Twelve of a claim's fields and three other columns, in no order but that of the number."""
    chance = random.Random(1)
    days = [(date(2020, 1, 1) + timedelta(n)).isoformat() for n in range(2500)]

    def claim(number):
        day = chance.randrange(10, len(days))
        return {
            "claim_number": f"{series}-{number:07}",
            "status": chance.choice(STATUSES),
            "received_at": days[day],
            "incident_date": days[day - chance.randrange(10)],
            "claimant_name": f"{chance.choice(NAMES)}-{chance.choice(NAMES)}",
            "policy_number": f"KFZ-{chance.randrange(10**7):07}",
            "license_plate": f"K-AB {chance.randrange(10_000)}",
            "vin": f"DEM{chance.randrange(10**14):014}",
            "description": chance.choice(DAMAGES),
            "estimated_cost": f"{chance.lognormvariate(7.5, 1):.2f}",
            "assignee": f"Team {chance.randrange(12)}",
            "follow_up_on": days[day] if chance.random() < 0.1 else "",
            "region": chance.choice(["Nord", "Süd", "West", "Ost"]),
            "deductible": chance.choice([0, 150, 300, 500]),
            "channel": chance.choice(["Mail", "Telefon", "Portal"]),
        }

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(claim(0))
        writer.writerows(claim(number).values() for number in range(rows))
    return path


def contacts(path, rows, series):
    lines = (
        f"{NAMES[n % 9]} {series}{n}x GmbH,{series}{n}@example.org,Ring {n % 90 + 1},50667,Köln"
        for n in range(rows)
    )
    return _written(path, "name,email,street,postcode,city", *lines)


def statement(path, day, items):
    """Pays these open items in full."""
    amounts = (str(item.open).replace(".", ",") for item in items)
    lines = (
        f"{day:%d.%m.%Y};{item.customer};{item.number};{amount}"
        for item, amount in zip(items, amounts, strict=True)
    )
    return _written(path, "Buchungstag;Auftraggeber;Verwendungszweck;Betrag", *lines)


def mail(path, lines):
    head = f"From: a@example.org\nSubject: Hagel {path.stem}\nContent-Type: text/plain\n"
    return _written(path, head, *(PARAGRAPH.format(n=n) for n in range(lines)))


def document(path, lines):
    return _written(path, path.stem, *(PARAGRAPH.format(n=n) for n in range(lines)))


def ballots(path, scores):
    head = ",".join(f"Option {letter}" for letter in "ABCDE")
    return _written(path, head, *(",".join(map(str, ballot)) for ballot in scores))


def _written(path, *lines):
    path.write_text("\n".join(lines), "utf-8")
    return path

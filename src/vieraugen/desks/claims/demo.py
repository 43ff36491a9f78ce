"""Invented claims for the demo home. A few are there to show the indicators."""

import random
from datetime import timedelta
from decimal import Decimal

from vieraugen.core.context import Context
from vieraugen.desks.claims.actions import open_claim
from vieraugen.desks.claims.drafts import NewClaim

_COUNT = 48
_FIRST_NAMES = ("Anna", "Jonas", "Miriam", "Felix", "Leyla", "Tobias", "Katrin", "Marek")
_SURNAMES = ("Albers", "Brandt", "Demir", "Engel", "Falk", "Horn", "Kowalski", "Lorenz", "Voigt")
_PLACES = {"K": "Köln", "D": "Düsseldorf", "BN": "Bonn", "AC": "Aachen", "E": "Essen"}
_DAMAGES = (
    ("Auffahrunfall an einer Ampel, Stoßfänger und Heckklappe beschädigt", 4200),
    ("Parkschaden, Fahrertür eingedrückt, Verursacher unbekannt", 1900),
    ("Steinschlag auf der Autobahn, Frontscheibe gerissen", 850),
    ("Wildunfall auf der Landstraße, Kühler und Scheinwerfer defekt", 5200),
    ("Hagelschaden an Dach und Motorhaube", 3400),
    ("Marderbiss an Zündkabeln und Kühlschlauch", 620),
)


def fill(ctx: Context) -> None:
    chance = random.Random(4)
    made = [_claim(ctx, chance, index) for index in range(_COUNT)]
    total_loss = {"description": "Fahrzeugbrand in der Tiefgarage, Totalschaden"}
    made[-3] = made[-3].model_copy(update=total_loss | {"estimated_cost": Decimal(38_500)})
    made[-5] = made[-5].model_copy(update={"vin": made[8].vin})
    made[-8] = made[-8].model_copy(update={"policy_start": made[-8].received_at})
    with ctx.store.write() as db:
        for claim in made:
            open_claim(ctx, db, claim, None)


def _claim(ctx: Context, chance: random.Random, index: int) -> NewClaim:
    age = (_COUNT - index) * 4 - chance.randrange(3)
    received = ctx.today() - timedelta(age)
    first, last = _FIRST_NAMES[index % len(_FIRST_NAMES)], _SURNAMES[index % len(_SURNAMES)]
    district, town = chance.choice(list(_PLACES.items()))
    description, typical = chance.choice(_DAMAGES)
    cost = Decimal(round(typical * chance.uniform(0.6, 1.5), -1))
    decided = chance.choice(("Freigegeben", "Freigegeben", "Freigegeben", "Abgelehnt"))
    status = "Eingegangen" if age < 22 else "In Prüfung" if age < 65 else decided
    waiting = status != decided
    return NewClaim(
        claim_number=f"DEMO-{1001 + index}",
        status=status,
        received_at=received,
        claimant_name=f"{first} {last}",
        claimant_email=f"{first}.{last}@example.org".lower(),
        policy_number=f"KFZ-{chance.randrange(400_000, 900_000)}",
        policy_start=received - timedelta(chance.randrange(200, 2500)),
        license_plate=f"{district}-{first[0]}{last[0]} {chance.randrange(10, 999)}",
        vin=f"DEM00000000{chance.randrange(100_000, 999_999)}",
        incident_date=received - timedelta(chance.randrange(1, 6)),
        incident_location=town,
        description=description,
        estimated_cost=cost,
        reserve=cost if status == "In Prüfung" else None,
        paid=cost - 150 if status == "Freigegeben" else None,
        assignee=chance.choice(("Team Nord", "Team Süd")),
        follow_up_on=ctx.today() + timedelta(chance.randrange(-4, 14)) if waiting else None,
        documents=(),
    )

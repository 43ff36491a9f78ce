"""A short ransomware story at the demo bank, written out so that tests can count on its figures."""

from datetime import datetime

import pypdfium2

from vieraugen.desks.exercises import demo_bank, records
from vieraugen.desks.exercises.injects import Inject, inject_id, offset_of

MONDAY = datetime(2026, 3, 2, 9).astimezone()


def inject(number, minute, phase="INITIAL_INCIDENT", effects=None, **fields):
    effects = effects or {}
    values = {
        "inject_id": inject_id(number),
        "time_offset": offset_of(minute),
        "title": f"Message {number}",
        "content": f"Body of message {number}: something is wrong, and somebody has to look at it.",
        "status": "verified",
        "phase": phase,
        "source": "Monitoring",
        "target": "Duty officer",
        "modality": "Email",
        "expected_response": f"Answer to message {number}",
        "effects": [{"asset": asset, "status": status} for asset, status in effects.items()],
        "technical_metadata": {"affected_assets": list(effects)},
    }
    return Inject.model_validate(values | fields)


def ransomware():
    return [
        inject(
            1,
            0,
            "SUSPICIOUS_ACTIVITY",
            {"WS-FIN-07": "compromised"},
            facts=["access"],
            team="soc",
            objective="detect",
            mitre_id="T1566.001",
        ),
        inject(
            2,
            60,
            effects={"DB-CORE-01": "offline"},
            facts=["encrypted", "detected"],
            team="it_operations",
            objective="classify",
            mitre_id="T1486",
        ),
        inject(3, 90, "ESCALATION_CRISIS", team="communications", reserve=True),
        inject(4, 360, "ESCALATION_CRISIS", facts=["media"], team="communications"),
    ]


def stored(ctx, injects=None, mode="thesis", title="Spring exercise"):
    exercise = records.Exercise(
        title=title,
        order=records.Order(language="en", mode=mode),
        starts_at=MONDAY,
        profile=demo_bank.profile("en"),
        state="draft",
        injects=injects or ransomware(),
    )
    with ctx.store.write() as db:
        return records.add(ctx, db, exercise, demo_bank.assets("en"))


def released(office, injects=None):
    exercise = stored(office.ctx, injects)
    card = office.proposals.create("exercise.release", {"exercise_id": exercise.id})
    office.proposals.approve(card.id, revision=card.revision)
    return exercise.id


def text_of(pdf):
    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf))
    return " ".join(" ".join(pages).split())

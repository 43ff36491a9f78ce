"""Scripted stand-ins for the model that writes and judges an exercise."""

import asyncio
import random
from datetime import UTC, datetime

from vieraugen.desks.exercises import demo_bank
from vieraugen.desks.exercises.attack.catalogue import starter
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.generation.workflow import Workflow
from vieraugen.desks.exercises.records import Exercise, Order
from vieraugen.models import ScriptedModel

PLAN = {"next_phase": "SUSPICIOUS_ACTIVITY", "narrative": "A story.", "business_impact": "Harm."}
REMARK = "Quite a pickle, honestly."
LIES = (
    "The attacker also reached SRV-APP-99.",
    "This is T1562.001 at work.",
    "Thank you for your initial notification.",
    "Signed by [Your Name].",
    "This is part of our crisis exercise.",
    "So far 48211 clients have called.",
)


def role(prompt):
    if prompt.schema is None:
        return "generator"
    return "manager" if "narrative" in prompt.schema["properties"] else "critic"


def facts(prompt):
    return prompt.text.partition("Facts: ")[2].partition("\n")[0]


def faithful(prompt):
    match role(prompt):
        case "generator":
            return facts(prompt)
        case "manager":
            return PLAN
    return {"faults": []}


def objection(number, kind="logic", quote=REMARK):
    return {"number": number, "quote": quote, "kind": kind}


def chatty(prompt):
    """Adds words of its own, to which a critic can object."""
    return f"{facts(prompt)} {REMARK}" if role(prompt) == "generator" else faithful(prompt)


def unruly(seed):
    """Goes wrong in every role, about one time in three."""
    chance = random.Random(seed)

    def answer(prompt):
        if role(prompt) == "critic":
            numbers = range(1, prompt.text.count("Message:") + 1)
            return {"faults": [objection(n) for n in numbers if chance.random() < 0.1][:6]}
        if chance.random() > 1 / 3:
            return chatty(prompt)
        if role(prompt) == "manager":
            return chance.choice(["{", PLAN | {"next_phase": "RECOVERY"}])
        return chance.choice(["", *(f"{facts(prompt)} {lie}" for lie in LIES)])

    return answer


def generate(answer=faithful, assets=None, **order):
    """The exercise, the prompts and the critic's decisions, without a database."""
    asked = Order(**{"language": "en", **order})
    blank = Exercise(
        title="Test",
        order=asked,
        starts_at=datetime(2027, 1, 4, 8, tzinfo=UTC),
        profile=demo_bank.profile(asked.language),
    )
    model, decisions = ScriptedModel(otherwise=answer), []

    async def save(_, made):
        decisions.extend(made)

    estate = Estate(assets or demo_bank.assets(asked.language))
    exercise = asyncio.run(Workflow(blank, estate, starter(), model, save).run())
    return exercise, model.prompts, decisions

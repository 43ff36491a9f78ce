"""Scripted stand-ins for the model that writes and judges an exercise."""

import asyncio
import random
import re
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


OBJECTION = {"message": "conflicts", "kind": "causality"}


def role(prompt):
    keys = prompt.schema["properties"]
    return "manager" if "narrative" in keys else "critic" if "message" in keys else "generator"


def writing(word):
    """An author who turns each event's facts into `word(facts)`, and objects to nothing."""

    def answer(prompt):
        if role(prompt) == "generator":
            events = re.findall("^Facts: (.*)", prompt.text, re.MULTILINE)
            return {str(number): word(facts) for number, facts in enumerate(events, 1)}
        return PLAN if role(prompt) == "manager" else {"message": "agrees"}

    return answer


faithful = writing(lambda facts: facts)
# Adds words of its own, which the critic reads.
chatty = writing(lambda facts: f"{facts} {REMARK}")


def unruly(seed):
    """Goes wrong in every role, about one time in three."""
    chance = random.Random(seed)

    def word(facts):
        if chance.random() > 1 / 3:
            return f"{facts} {REMARK}"
        return chance.choice(["?", *(f"{facts} {lie}" for lie in LIES)])

    def answer(prompt):
        if role(prompt) == "critic" and chance.random() < 0.1:
            return OBJECTION
        if role(prompt) != "critic" and chance.random() < 0.1:
            return chance.choice(["{", PLAN | {"next_phase": "RECOVERY"}])
        return writing(word)(prompt)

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

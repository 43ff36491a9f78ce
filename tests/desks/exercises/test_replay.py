"""Accepted injects, replayed by a checker that shares no logic with the product."""

import gzip
import json
import random
import re
from typing import get_args

import pytest

from tests.desks.exercises.authors import LIES, generate, unruly
from vieraugen.desks.exercises import demo_bank
from vieraugen.desks.exercises.attack.catalogue import INDEX
from vieraugen.desks.exercises.estate import Asset, Kind
from vieraugen.desks.exercises.profile import Scenario

STEPS = {
    "NORMAL_OPERATION": "SUSPICIOUS_ACTIVITY INITIAL_INCIDENT",
    "SUSPICIOUS_ACTIVITY": "INITIAL_INCIDENT NORMAL_OPERATION",
    "INITIAL_INCIDENT": "ESCALATION_CRISIS CONTAINMENT",
    "ESCALATION_CRISIS": "CONTAINMENT",
    "CONTAINMENT": "RECOVERY ESCALATION_CRISIS",
    "RECOVERY": "NORMAL_OPERATION",
}
CURRENT = set(re.findall(r"(?m)^(T[\d.]+)\tcurrent", INDEX.read_text("utf-8")))


def random_assets(chance):
    ids = [f"SYS-{number:02}" for number in range(chance.randint(1, 30))]
    return [
        Asset(
            id=each,
            kind=chance.choice(get_args(Kind)),
            functions=chance.choice([(), (), ("Payments",)]),
            depends_on=chance.sample(ids, min(len(ids), chance.choice([0, 0, 1, 2]))),
            redundant_with=chance.sample(ids, chance.choice([0, 0, 0, 1])),
        )
        for each in ids
    ]


def standing_still(assets, switched_off):
    def twins(name):
        pairs = [{asset.id, other} for asset in assets for other in asset.redundant_with]
        return {name}.union(*(pair for pair in pairs if name in pair))

    down = set(switched_off)
    while more := {a.id for a in assets if any(twins(d) <= down for d in a.depends_on)} - down:
        down |= more
    return down


def violations(assets, injects):
    known, off, phase, time = {asset.id for asset in assets}, set(), "NORMAL_OPERATION", (0, 0)
    for inject in injects:
        named = set(inject["technical_metadata"]["affected_assets"])
        written = set(re.findall(r"\b[A-Z]{2,}(?:-[A-Z]+)*-\d\d\b", inject["content"]))
        when = tuple(map(int, inject["time_offset"][2:].split(":")))
        techniques = {inject["mitre_id"], *re.findall(r"T\d{4}(?:\.\d+)?", inject["content"])}
        broken = {
            "unknown asset": (named | written) - known,
            "offline asset": inject["mitre_id"] and named & standing_still(assets, off),
            "phase": inject["phase"] not in [phase, *STEPS[phase].split()],
            "technique": techniques - CURRENT - {None},
            "time": when < time,
            "lie": any(lie in inject["content"] for lie in LIES),
        }
        yield from (f"{inject['inject_id']}: {rule}" for rule, found in broken.items() if found)
        phase, time = inject["phase"], when
        for effect in inject["effects"]:
            stopped = effect["status"] in ("offline", "isolated")
            off = off | {effect["asset"]} if stopped else off - {effect["asset"]}


def replay_scenarios(seeds):
    accepted = refused = 0
    for seed in seeds:
        chance = random.Random(seed)
        assets = random_assets(chance) if seed % 2 else demo_bank.assets("en")
        scenario = get_args(Scenario)[seed % 7]
        order = {"scenario": scenario, "seed": seed, "injects": chance.randint(3, 16)}
        exercise, _, decisions = generate(unruly(seed), assets, **order)
        verified = [i.model_dump(mode="json") for i in exercise.injects if i.status == "verified"]
        assert list(violations(assets, verified)) == [], order
        assert exercise.state == "failed" or len(verified) == len(exercise.injects)
        accepted += len(verified)
        refused += sum(decision.verdict == "rejected" for decision in decisions)
    assert accepted > 6 * len(seeds)
    assert refused > 2 * len(seeds)


def test_an_unruly_model_gets_nothing_illegal_accepted():
    replay_scenarios(range(50))


@pytest.mark.soak
def test_an_unruly_model_gets_nothing_illegal_accepted_in_a_thousand_scenarios():
    replay_scenarios(range(50, 1_050))


def test_the_checker_notices_a_story_told_backwards():
    injects = [inject.model_dump(mode="json") for inject in generate()[0].injects]
    found = " ".join(violations(demo_bank.assets("en")[:3], injects[::-1]))
    assert all(rule in found for rule in ("time", "phase", "unknown asset"))


def test_the_shipped_ids_are_those_that_mitre_has_not_withdrawn(shared_data):
    bundle = gzip.decompress(
        (shared_data / "exercises/enterprise-attack-19.1.json.gz").read_bytes()
    )
    assert {
        each["external_references"][0]["external_id"]
        for each in json.loads(bundle)["objects"]
        if each["type"] == "attack-pattern"
        and not (each.get("revoked") or each.get("x_mitre_deprecated"))
    } == CURRENT

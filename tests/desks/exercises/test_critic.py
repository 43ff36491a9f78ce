"""Each symbolic rule catches a planted violation. `Rules` has no model to call."""

import pytest

from vieraugen.desks.exercises import demo_bank
from vieraugen.desks.exercises.attack.catalogue import starter
from vieraugen.desks.exercises.critic.rules import Rules, judged
from vieraugen.desks.exercises.estate import Asset, Estate
from vieraugen.desks.exercises.injects import Inject
from vieraugen.desks.exercises.world import World

BANK = Estate(demo_bank.assets("en"))
RULES = Rules(BANK, starter())
FILLER = "This sentence only makes the message long enough. "


def inject(text="", assets=(), **fields):
    usual = {"inject_id": "INJ-002", "time_offset": "T+03:00", "phase": "INITIAL_INCIDENT"}
    usual |= {"source": "SOC", "target": "Crisis team", "modality": "Email"}
    metadata = {"affected_assets": assets}
    return Inject(content=FILLER + text + " End.", technical_metadata=metadata, **usual | fields)


def effect(asset, status):
    return [{"asset": asset, "status": status}]


OUTAGE = World(BANK).after(inject(time_offset="T+02:00", effects=effect("DB-CORE-01", "offline")))


@pytest.mark.parametrize(
    ("rule", "planted"),
    [
        ("phase", inject(phase="RECOVERY")),
        ("time", inject(time_offset="T+01:59")),
        ("asset-unknown", inject(assets=["SRV-APP-99"])),
        ("asset-unknown", inject(effects=effect("nowhere", "offline"))),
        ("asset-unknown", inject("Malware was found on SRV-DC-03.")),
        ("asset-unknown", inject("Auf srv-sql-7 und dem Rest liegt Schadsoftware.")),
        ("asset-unknown", inject("A login to DC01 failed.")),
        ("asset-down", inject(assets=["DB-CORE-01"], mitre_id="T1190")),
        ("asset-down", inject(assets=["APP-PAY-01"], mitre_id="T1190")),
        ("restored-early", inject(effects=effect("APP-CORE-01", "online"))),
        ("reserve-effect", inject(reserve=True, effects=effect("SAN-01", "offline"))),
        ("technique-unknown", inject(mitre_id="T9999")),
        ("technique-unknown", inject("This is T1486.777.")),
        ("technique-revoked", inject("We see T1562.001 here.")),
        ("technique-phase", inject(mitre_id="T1595")),
        ("precondition", inject(mitre_id="T1486")),
        ("precondition", inject(move="ransom")),
        ("shown-working", inject("APP-CORE-01 is running normally.")),
        ("shown-working", inject("Kein Grund zur Sorge, WEB-BANK-01 ist weiterhin erreichbar.")),
        ("report-assumed", inject("Vielen Dank für Ihre Erstmeldung.")),
        ("report-assumed", inject("We have notified the supervisor.")),
        ("report-assumed", inject("Die BaFin wurde bereits informiert.")),
        ("placeholder", inject("Regards, [Your Name]")),
        ("premature", inject("Die Kundendaten wurden gestohlen.")),
        ("premature", inject("All files have been encrypted.")),
    ],
)
def test_a_planted_violation_is_caught(rule, planted):
    assert [finding.rule for finding in RULES.check(planted, OUTAGE)] == [f"inject-{rule}"]


@pytest.mark.parametrize(
    "text",
    [
        "APP-CORE-01 ist nicht erreichbar.",
        "APP-CORE-01 is down, but SRV-DC-01 is running.",
        "When will APP-CORE-01 be back online?",
        "Die SRV-DC-01-Konsole und srv-dc-02.bank.example zeigen Fehler.",
        "See CVE-2026-12345, INC-4711, ISO 27001, AES-256, NIS2 and Microsoft 365.",
        "We have not received your initial notification.",
        "Die Verbindung ist verschlüsselt. Ob Daten gestohlen wurden, ist offen.",
    ],
)
def test_ordinary_sentences_pass(text):
    assert RULES.check(inject(text, assets=["DB-CORE-01"]), OUTAGE) == []


def test_a_name_with_spaces_is_recognised_in_the_text():
    estate = Estate([Asset(id="Core Banking"), Asset(id="Core Switch 2")])
    world = World(estate).after(inject(effects=effect("Core Banking", "offline")))
    rules = Rules(estate, starter())
    assert rules.check(inject("Core Switch 2 is running."), world) == []
    assert rules.check(inject("Core Banking is running."), world)[0].rule == "inject-shown-working"


def test_a_revoked_technique_names_its_successor_and_fails_on_causality():
    planted = inject(mitre_id="T1656")
    verdict = judged(planted, RULES.check(planted, OUTAGE), "en")
    assert verdict.status == "rejected"
    assert "T1684.001" in verdict.validation.errors[0]
    assert (verdict.validation.causal_validity, verdict.validation.dora_compliance) == (False, True)


def test_an_outage_spreads_only_once_the_redundant_system_is_down_too():
    assert BANK.spread(["SRV-DC-01"]) == ({"SRV-DC-01"}, set())
    assert "APP-PAY-01" in BANK.spread(["SRV-DC-01", "SRV-DC-02"])[1]

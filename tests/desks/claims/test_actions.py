import pytest

from tests.support.postgres import on_both_databases
from vieraugen.errors import Refused, StaleRevision

TABLE = """claim_number,policy_number,policy_start,incident_date,vin,estimated_cost
A-1,P1,2020-01-01,2026-03-01,V1,100
A-2,P2,2026-04-01,2026-03-01,V2,110
"""


def rules(card):
    return [finding.rule for finding in card.findings]


@on_both_databases
def test_a_claim_exists_only_once_it_is_approved(office, ctx):
    card = office.proposals.create("claim.create", {"claimant_name": "Ömer Groß"})
    assert office.claims.list() == []
    assert office.proposals.approve(card.id, revision=1).status == "done"
    [claim] = office.claims.list(search="GROSS ömer")
    assert (claim.claim_number, claim.status) == ("VA-000001", "Eingegangen")
    assert claim.received_at == ctx.today()


def test_a_taken_number_an_empty_claim_and_an_unknown_status_block(office, bring):
    bring(TABLE)
    assert rules(office.proposals.create("claim.create", {})) == ["claim-empty"]
    assert office.proposals.create("claim.create", {"claim_number": "A-1"}).blocked
    card = office.proposals.create("claim.update", {"claim": "A-1", "status": "Bezahlt"})
    with pytest.raises(Refused, match="Eingegangen, In Prüfung"):
        office.proposals.approve(card.id, revision=1)


def test_a_change_that_was_overtaken_must_be_seen_again(office, bring, change):
    bring(TABLE)
    card = office.proposals.create("claim.update", {"claim": "A-1", "estimated_cost": "300"})
    change("A-1", estimated_cost="200")
    with pytest.raises(StaleRevision):
        office.proposals.approve(card.id, revision=1)
    assert office.claims.get("A-1").estimated_cost == 200


def test_a_field_is_emptied_only_on_request(office, bring, change):
    bring(TABLE)
    change("A-1", policy_number="", reserve="0", clear=["vin"])
    claim = office.claims.get("A-1")
    assert (claim.policy_number, claim.reserve, claim.vin) == ("P1", 0, None)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"policy_number": "P1", "incident_date": "2026-03-01"}, ["claim-duplicate"]),
        ({"policy_number": "P1", "incident_date": "2026-03-02"}, []),
        ({"policy_start": "2026-03-02", "incident_date": "2026-03-01"}, ["claim-before-policy"]),
        ({"vin": "V2"}, ["claim-same-vin"]),
        ({"estimated_cost": "900"}, ["claim-outlier"]),
        ({"estimated_cost": "150"}, []),
    ],
)
def test_indicators_give_reasons_and_block_nothing(office, bring, fields, expected):
    bring(TABLE + "".join(f"B-{n},,,,,{100 + n}\n" for n in range(30)))
    card = office.proposals.create("claim.create", {"claimant_name": "Horn", **fields})
    assert rules(card) == expected
    assert office.proposals.approve(card.id, revision=1).status == "done"
    assert [finding.rule for finding in office.claims.indicators("VA-000033")] == expected


def test_the_commands_propose_and_show(cli, bring):
    bring(TABLE)
    [card] = cli("claims", "update", "A-2", "--status", "abgelehnt", "--json").lines
    cli("proposals", "approve", card["id"], "--revision", 1)
    [shown] = cli("claims", "show", "A-2", "--json").lines
    assert (shown["status"], shown["indicators"][0]["rule"]) == ("Abgelehnt", "claim-before-policy")
    assert "A-1" not in cli("claims", "list", "--status", "abgelehnt").out

"""Sound drafts with one extreme value. Random drafts seldom get past an unknown customer."""

import pytest

from tests.support import firm
from tests.support.api import client_of
from tests.support.postgres import on_both_databases

EXTREMES = {
    "integer": [-1, 2**31, 2**63 - 1],
    "number": ["1e30", "-1e18", "1e-30", "1e999999999", "NaN"],
    "date": ["0001-01-01", "9999-12-31"],
    "string": ["#" + "9" * 30, "9" * 30, "²", "%_\\'\"\u202e\x1b{x}"],
}
SOUND = {
    "invoice.issue": firm.DRAFT,
    "offer.issue": firm.DRAFT,
    "invoice.cancel": {"invoice": "RE-1"},
    "recurring.start": {**firm.DRAFT, "first_day": "2030-01-01"},
    "article.save": {"name": "Schulung", "unit_price": "800"},
    "contact.create": {"name": "Adler GmbH"},
    "contact.update": {"contact": "Müller GmbH", "city": "Ulm"},
    "payment.record": {"invoice": "RE-1"},
    "claim.create": {"claimant_name": "Berta Beispiel"},
    "claim.update": {"claim": "S-1", "notes": "Seen"},
    "mail.send": {"to": "k@mueller.example", "subject": "Termin", "body": "Guten Tag"},
}


def extremes(schema, records):
    """Values of a type, with one extreme somewhere in each."""
    if "$ref" in schema:
        record = records[schema["$ref"].rpartition("/")[2]]
        fields = record.get("properties", {}).items()
        return [{name: value} for name, field in fields for value in extremes(field, records)]
    if "anyOf" in schema:
        return extremes(schema["anyOf"][0], records)
    if "items" in schema:
        return [[value] for value in extremes(schema["items"], records)]
    return [] if "enum" in schema else EXTREMES.get(schema.get("format") or schema.get("type"), [])


def merged(sound, extreme):
    if isinstance(sound, dict):
        return sound | {name: merged(sound.get(name), value) for name, value in extreme.items()}
    return [merged(sound[0], extreme[0])] if isinstance(sound, list) else extreme


@pytest.mark.soak
@on_both_databases
def test_no_extreme_value_crashes_an_action(office, ctx, draft):
    api = client_of(ctx)
    office.configure("company", {"number_format": "RE-{N}"})
    office.proposals.approve(draft.id, revision=office.proposals.edit(draft.id, {}).revision)
    api.post("/claims/import", files={"file": ("a.csv", "claim_number,estimated_cost\nS-1,5")})
    sound = {name: api.post(f"/actions/{name}", json=body) for name, body in SOUND.items()}
    assert {name: answer.text for name, answer in sound.items() if answer.is_error} == {}
    crashed = []
    for name, action in ctx.registry.actions.items():
        schema = action.draft.model_json_schema()
        records = {**schema.get("$defs", {}), "draft": schema}
        ones = dict.fromkeys(schema.get("required", ()), "1")
        for extreme in extremes({"$ref": "draft"}, records):
            try:
                answer = api.post(f"/actions/{name}", json=merged(SOUND.get(name, ones), extreme))
                assert answer.status_code < 500, answer.text
            except Exception as error:
                crashed.append(f"{name} {extreme}: {error!r:.200}")
    assert not crashed, "\n".join(crashed)

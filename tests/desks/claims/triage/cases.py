"""Claims to match against, and what a model might say about a mail."""

NOTICE = """Guten Tag,

am 3. März ist mir in Kassel ein Lieferwagen (F-LW 9) in die Seite gefahren.
Mein Wagen ist KS-EL 31.
Versicherungsschein-Nr.: 4711-0815
Sie erreichen mich unter 0561 123456.

Eva Lang
"""
DETAILS = {
    "description": "am 3. März ist mir in Kassel ein Lieferwagen (F-LW 9) in die Seite gefahren.",
    "claimant_name": "Eva Lang",
    "incident_location": "Kassel",
    "incident_date": "3. März",
    "estimated_cost": "none",
    "license_plate": "KS-EL 31",
}
NOTHING = dict.fromkeys(DETAILS, "none")


def reading(topic="existing_claim", category="action_needed", summary="Kurz.", **details):
    return {"summary": summary, "topic": topic, "category": category, "details": NOTHING | details}


def open_claim(office, number, **fields):
    card = office.proposals.create("claim.create", {"claim_number": number, **fields})
    office.proposals.approve(card.id, revision=1)


def waiting(office):
    return {card.action: card for card in office.proposals.list("open")}


def approve(office, action):
    return office.proposals.approve(waiting(office)[action].id, revision=1)

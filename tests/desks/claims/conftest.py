import pytest


@pytest.fixture
def bring(office, tmp_path):
    """Imports a table that is given as text."""

    def import_(text, **mapping):
        (tmp_path / "export.csv").write_text(text, "utf-8")
        return office.claims.import_file(tmp_path / "export.csv", mapping)

    return import_


@pytest.fixture
def change(office):
    """Proposes and approves a change to a claim."""

    def approved(claim, **fields):
        card = office.proposals.create("claim.update", {"claim": claim, **fields})
        return office.proposals.approve(card.id, revision=card.revision)

    return approved

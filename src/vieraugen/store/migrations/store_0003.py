"""Assign, filter and search proposals."""

import sqlalchemy as sa
from alembic import op

revision = "store_0003"
down_revision = "store_0002"


def upgrade() -> None:
    for column in (
        sa.Column("assignee_id", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), server_default="", nullable=False),
        sa.Column("worst", sa.String(), server_default="none", nullable=False),
        sa.Column("search_text", sa.Text(), server_default="", nullable=False),
    ):
        op.add_column("proposals", column)
    op.create_index("ix_proposals_assignee_id", "proposals", ["assignee_id"])
    op.create_index("ix_proposals_status_area", "proposals", ["status", "area"])
    _fill_from_revisions()


def _fill_from_revisions() -> None:
    db = op.get_bind()
    current = sa.text(
        "SELECT p.id, r.summary, r.checks, r.origin FROM proposals p "
        "JOIN proposal_revisions r ON r.proposal_id = p.id AND r.revision = p.revision"
    ).columns(summary=sa.JSON, checks=sa.JSON, origin=sa.JSON)
    rows = []
    for id, summary, checks, origin in db.execute(current):
        found = {f["severity"] for c in checks + origin["checks"] for f in c["findings"]}
        worst = next((worst for worst in ("error", "warning") if worst in found), "none")
        text = f"{summary['de']} {summary['en']}".casefold()
        rows.append({"id": id, "worst": worst, "text": text})
    if rows:
        fill = "UPDATE proposals SET worst = :worst, search_text = :text WHERE id = :id"
        db.execute(sa.text(fill), rows)

"""Find running runs by index."""

from alembic import op

revision = "store_0006"
down_revision = "store_0005"


def upgrade() -> None:
    op.create_index("ix_runs_status", "runs", ["status"])

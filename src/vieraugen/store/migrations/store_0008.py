"""Keep a merged contact's row for the documents that name it."""

import sqlalchemy as sa
from alembic import op

revision = "store_0008"
down_revision = "store_0007"


def upgrade() -> None:
    op.add_column("contacts", sa.Column("merged_into", sa.Integer))
    op.create_index("ix_contacts_merged_into", "contacts", ["merged_into"])

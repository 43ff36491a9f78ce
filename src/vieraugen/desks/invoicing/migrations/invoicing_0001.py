"""Create the tables."""

import sqlalchemy as sa
from alembic import op

from vieraugen.store.migrate import forbid_changes

revision = "invoicing_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "invoices",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("number", sa.String(), nullable=False),
        sa.Column("number_format", sa.String(), nullable=True),
        sa.Column("series", sa.String(), nullable=True),
        sa.Column("counter", sa.Integer(), nullable=True),
        sa.Column("contact_id", sa.Integer(), nullable=False),
        sa.Column("buyer_name", sa.String(), nullable=False),
        sa.Column("issue_date", sa.Date(), nullable=False),
        sa.Column("due_date", sa.Date(), nullable=False),
        sa.Column("net", sa.BigInteger(), nullable=False),
        sa.Column("vat", sa.BigInteger(), nullable=False),
        sa.Column("gross", sa.BigInteger(), nullable=False),
        sa.Column("due", sa.BigInteger(), nullable=False),
        sa.Column("original_id", sa.Integer(), nullable=True),
        sa.Column("offer", sa.String(), nullable=True),
        sa.Column("proposal_id", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("snapshot", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["original_id"], ["invoices.id"], name=op.f("fk_invoices_original_id")
        ),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_invoices_proposal_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_invoices")),
        sa.UniqueConstraint("number", name=op.f("uq_invoices_number")),
        sa.UniqueConstraint("proposal_id", name=op.f("uq_invoices_proposal_id")),
        sa.UniqueConstraint("series", "counter", name=op.f("uq_invoices_series_counter")),
        info={"immutable": True},
    )
    with op.batch_alter_table("invoices", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_invoices_contact_id"), ["contact_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_invoices_issue_date"), ["issue_date"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_invoices_number_format"), ["number_format"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_invoices_offer"), ["offer"], unique=False)
        batch_op.create_index(batch_op.f("ix_invoices_original_id"), ["original_id"], unique=False)

    op.create_table(
        "invoice_deductions",
        sa.Column("instalment_id", sa.Integer(), nullable=False),
        sa.Column("final_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["final_id"], ["invoices.id"], name=op.f("fk_invoice_deductions_final_id")
        ),
        sa.ForeignKeyConstraint(
            ["instalment_id"], ["invoices.id"], name=op.f("fk_invoice_deductions_instalment_id")
        ),
        sa.PrimaryKeyConstraint("instalment_id", "final_id", name=op.f("pk_invoice_deductions")),
        info={"immutable": True},
    )
    op.create_table(
        "invoice_files",
        sa.Column("invoice_id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_invoice_files_document_id")
        ),
        sa.ForeignKeyConstraint(
            ["invoice_id"], ["invoices.id"], name=op.f("fk_invoice_files_invoice_id")
        ),
        sa.PrimaryKeyConstraint("invoice_id", "document_id", name=op.f("pk_invoice_files")),
        info={"immutable": True},
    )
    forbid_changes("invoices")
    forbid_changes("invoice_deductions")
    forbid_changes("invoice_files")

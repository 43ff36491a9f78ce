"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "claims_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "claim_columns",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_claim_columns")),
        sa.UniqueConstraint("name", name=op.f("uq_claim_columns_name")),
    )
    op.create_table(
        "claim_imports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.Column("current_claims", sa.Integer(), nullable=False),
        sa.Column("summary", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_claim_imports")),
    )
    op.create_table(
        "claims",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("claim_number", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=True),
        sa.Column("received_at", sa.Date(), nullable=True),
        sa.Column("received_time", sa.String(), server_default="", nullable=False),
        sa.Column("claimant_name", sa.String(), nullable=True),
        sa.Column("claimant_email", sa.String(), nullable=True),
        sa.Column("claimant_phone", sa.String(), nullable=True),
        sa.Column("policy_number", sa.String(), nullable=True),
        sa.Column("policy_start", sa.Date(), nullable=True),
        sa.Column("license_plate", sa.String(), nullable=True),
        sa.Column("vin", sa.String(), nullable=True),
        sa.Column("incident_date", sa.Date(), nullable=True),
        sa.Column("incident_location", sa.String(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("estimated_cost", sa.BigInteger(), nullable=True),
        sa.Column("reserve", sa.BigInteger(), nullable=True),
        sa.Column("paid", sa.BigInteger(), nullable=True),
        sa.Column("severity_score", sa.Float(), nullable=True),
        sa.Column("fraud_score", sa.Float(), nullable=True),
        sa.Column("assignee", sa.String(), nullable=True),
        sa.Column("follow_up_on", sa.Date(), nullable=True),
        sa.Column("notes", sa.Text(), nullable=True),
        sa.Column("extra", sa.JSON(), server_default="{}", nullable=False),
        sa.Column("search_text", sa.Text(), server_default="", nullable=False),
        sa.Column("import_id", sa.Integer(), nullable=True),
        sa.Column("fingerprint", sa.BigInteger(), nullable=True),
        sa.Column("overridden", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_claims")),
    )
    with op.batch_alter_table("claims", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_claims_assignee_follow_up_on"),
            ["assignee", "follow_up_on"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_claims_claim_number"), ["claim_number"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_claims_estimated_cost"), ["estimated_cost"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_claims_license_plate"), ["license_plate"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_claims_policy_number"), ["policy_number"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_claims_received_at_received_time_id"),
            ["received_at", "received_time", "id"],
            unique=False,
        )
        batch_op.create_index(
            "ix_claims_status",
            ["status", "received_at", "received_time", "id", "estimated_cost"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_claims_vin"), ["vin"], unique=False)

    op.create_table(
        "claim_changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("claim_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("proposal_id", sa.Integer(), nullable=True),
        sa.Column("import_id", sa.Integer(), nullable=True),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("opened", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_id"], ["claims.id"], name=op.f("fk_claim_changes_claim_id")
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_claim_changes_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_claim_changes")),
    )
    with op.batch_alter_table("claim_changes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_claim_changes_claim_id"), ["claim_id"], unique=False)

    op.create_table(
        "claim_conflicts",
        sa.Column("claim_id", sa.Integer(), nullable=False),
        sa.Column("field", sa.String(), nullable=False),
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_id"], ["claims.id"], name=op.f("fk_claim_conflicts_claim_id")
        ),
        sa.PrimaryKeyConstraint("claim_id", "field", name=op.f("pk_claim_conflicts")),
    )
    op.create_table(
        "claim_documents",
        sa.Column("claim_id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_id"], ["claims.id"], name=op.f("fk_claim_documents_claim_id")
        ),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_claim_documents_document_id")
        ),
        sa.PrimaryKeyConstraint("claim_id", "document_id", name=op.f("pk_claim_documents")),
    )
    op.create_table(
        "claim_reports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("query", sa.JSON(), nullable=False),
        sa.Column("selection", sa.JSON(), nullable=False),
        sa.Column("claims", sa.Integer(), nullable=False),
        sa.Column("html", sa.Integer(), nullable=False),
        sa.Column("pdf", sa.Integer(), nullable=False),
        sa.Column("xlsx", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["html"], ["documents.id"], name=op.f("fk_claim_reports_html")),
        sa.ForeignKeyConstraint(["pdf"], ["documents.id"], name=op.f("fk_claim_reports_pdf")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_claim_reports_user_id")),
        sa.ForeignKeyConstraint(["xlsx"], ["documents.id"], name=op.f("fk_claim_reports_xlsx")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_claim_reports")),
    )
    op.create_table(
        "mail_proposals",
        sa.Column("mail_id", sa.Integer(), nullable=False),
        sa.Column("proposal_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["mail_id"], ["mails.id"], name=op.f("fk_mail_proposals_mail_id")),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name=op.f("fk_mail_proposals_proposal_id")
        ),
        sa.PrimaryKeyConstraint("mail_id", "proposal_id", name=op.f("pk_mail_proposals")),
    )
    op.create_table(
        "mail_triage",
        sa.Column("mail_id", sa.Integer(), nullable=False),
        sa.Column("category", sa.String(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("claim_id", sa.Integer(), nullable=True),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("remarks", sa.JSON(), nullable=False),
        sa.Column("model", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["mail_id"], ["mails.id"], name=op.f("fk_mail_triage_mail_id")),
        sa.PrimaryKeyConstraint("mail_id", name=op.f("pk_mail_triage")),
    )
    with op.batch_alter_table("mail_triage", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_mail_triage_category"), ["category"], unique=False)
        batch_op.create_index(batch_op.f("ix_mail_triage_claim_id"), ["claim_id"], unique=False)

    op.create_table(
        "mail_triage_queue",
        sa.Column("mail_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["mail_id"], ["mails.id"], name=op.f("fk_mail_triage_queue_mail_id")
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_mail_triage_queue_user_id")
        ),
        sa.PrimaryKeyConstraint("mail_id", name=op.f("pk_mail_triage_queue")),
    )
    with op.batch_alter_table("mail_triage_queue", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_mail_triage_queue_waiting"), ["waiting"], unique=False)

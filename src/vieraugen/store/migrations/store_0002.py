"""Give people roles, passwords and scoped tokens."""

import sqlalchemy as sa
from alembic import op

revision = "store_0002"
down_revision = "store_0001"

ACTIONS = {
    "claim.%": "claims",
    "web.search": "claims",
    "exercise.%": "exercises",
    **dict.fromkeys(["invoice.%", "offer.%", "recurring.%", "bill.%"], "invoicing"),
    **dict.fromkeys(["contact.%", "article.%", "payment.%", "mail.send"], "invoicing"),
}
FILES = {
    "mails": ("claims", ["original"]),
    "mail_attachments": ("claims", ["document_id"]),
    "claim_documents": ("claims", ["document_id"]),
    "claim_reports": ("claims", ["html", "pdf", "xlsx"]),
    "exercise_filings": ("exercises", ["document_id"]),
    "bank_lines": ("invoicing", ["statement"]),
    "offers": ("invoicing", ["document_id"]),
    "bills": ("invoicing", ["document_id"]),
    "invoice_files": ("invoicing", ["document_id"]),
}


def upgrade() -> None:
    op.create_table(
        "login_attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_login_attempts")),
    )
    with op.batch_alter_table("login_attempts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_login_attempts_at"), ["at"], unique=False)
        batch_op.create_index(batch_op.f("ix_login_attempts_key"), ["key"], unique=False)

    op.create_table(
        "document_areas",
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("area", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"],
            ["documents.id"],
            name=op.f("fk_document_areas_document_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("document_id", "area", name=op.f("pk_document_areas")),
    )
    with op.batch_alter_table("proposals", schema=None) as batch_op:
        batch_op.add_column(sa.Column("area", sa.String(), server_default="", nullable=False))

    with op.batch_alter_table("tokens", schema=None) as batch_op:
        batch_op.add_column(sa.Column("name", sa.String(), server_default="", nullable=False))
        batch_op.add_column(sa.Column("scopes", sa.JSON(none_as_null=True), nullable=True))

    # To copy the table, Alembic would have to drop it, which the rows that refer to it forbid.
    with op.batch_alter_table("users", recreate="never") as batch_op:
        batch_op.add_column(sa.Column("email", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("roles", sa.JSON(), server_default="{}", nullable=False))
        batch_op.add_column(
            sa.Column("disabled", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch_op.add_column(sa.Column("password_hash", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("oidc_issuer", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("oidc_subject", sa.String(), nullable=True))
        batch_op.create_index(batch_op.f("ix_users_email"), ["email"], unique=True)

    op.execute("""UPDATE users SET roles = '{"all": "administer"}'""")
    _sort_proposals()
    _sort_files()


def _sort_proposals() -> None:
    for pattern, area in ACTIONS.items():
        op.execute(f"UPDATE proposals SET area = '{area}' WHERE action LIKE '{pattern}'")
    op.execute(
        "UPDATE proposals SET area = 'claims' WHERE action = 'mail.send' AND id IN "
        "(SELECT proposal_id FROM proposal_revisions WHERE draft ->> 'answers' IS NOT NULL)"
    )


def _sort_files() -> None:
    """A file that is left without an area is shown only to people with a role in all areas."""
    tables = sa.inspect(op.get_bind()).get_table_names()
    found = [
        f"SELECT {column}, '{area}' FROM {table} WHERE {column} IS NOT NULL"
        for table, (area, columns) in FILES.items()
        if table in tables
        for column in columns
    ]
    found += [
        "SELECT original, area FROM mail_outgoing JOIN proposals ON proposals.id = proposal_id",
        "SELECT CAST(key AS INTEGER), 'invoicing' FROM search_sources "
        "WHERE collection = 'documents'",
    ]
    op.execute(f"INSERT INTO document_areas (document_id, area) {' UNION '.join(found)}")

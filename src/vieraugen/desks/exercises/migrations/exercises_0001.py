"""Create the tables."""

import sqlalchemy as sa
from alembic import op

from vieraugen.store.migrate import forbid_changes

revision = "exercises_0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "attack_techniques",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("tactics", sa.String(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("successor", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attack_techniques")),
    )
    op.create_table(
        "exercise_assets",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("asset", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_assets")),
    )
    op.create_table(
        "exercises",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("exercise", sa.JSON(), nullable=False),
        sa.Column("assets", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercises")),
    )
    op.create_table(
        "exercise_critic_log",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("decision", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name=op.f("fk_exercise_critic_log_exercise_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_critic_log")),
        info={"immutable": True},
    )
    with op.batch_alter_table("exercise_critic_log", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_exercise_critic_log_exercise_id"), ["exercise_id"], unique=False
        )

    op.create_table(
        "exercise_plays",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("facilitator_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name=op.f("fk_exercise_plays_exercise_id")
        ),
        sa.ForeignKeyConstraint(
            ["facilitator_id"], ["users.id"], name=op.f("fk_exercise_plays_facilitator_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_plays")),
    )
    with op.batch_alter_table("exercise_plays", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_exercise_plays_exercise_id"), ["exercise_id"], unique=False
        )

    op.create_table(
        "exercise_attendees",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("play_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("team", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("browser", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["play_id"], ["exercise_plays.id"], name=op.f("fk_exercise_attendees_play_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_attendees")),
        info={"immutable": False},
    )
    with op.batch_alter_table("exercise_attendees", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_exercise_attendees_play_id"), ["play_id"], unique=False
        )

    op.create_table(
        "exercise_decisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("play_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("inject_id", sa.String(), nullable=False),
        sa.Column("team", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("minute", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["play_id"], ["exercise_plays.id"], name=op.f("fk_exercise_decisions_play_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_decisions")),
        info={"immutable": False},
    )
    with op.batch_alter_table("exercise_decisions", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_exercise_decisions_play_id"), ["play_id"], unique=False
        )

    op.create_table(
        "exercise_filings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("play_id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_exercise_filings_document_id")
        ),
        sa.ForeignKeyConstraint(
            ["play_id"], ["exercise_plays.id"], name=op.f("fk_exercise_filings_play_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_filings")),
        info={"immutable": True},
    )
    with op.batch_alter_table("exercise_filings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_exercise_filings_play_id"), ["play_id"], unique=False)

    op.create_table(
        "exercise_improvements",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("play_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("owner", sa.String(), nullable=False),
        sa.Column("due", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(
            ["play_id"], ["exercise_plays.id"], name=op.f("fk_exercise_improvements_play_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_improvements")),
        info={"immutable": False},
    )
    with op.batch_alter_table("exercise_improvements", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_exercise_improvements_play_id"), ["play_id"], unique=False
        )

    op.create_table(
        "exercise_ratings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("play_id", sa.Integer(), nullable=False),
        sa.Column("inject_id", sa.String(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=True),
        sa.Column("note", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["play_id"], ["exercise_plays.id"], name=op.f("fk_exercise_ratings_play_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_ratings")),
        info={"immutable": False},
    )
    with op.batch_alter_table("exercise_ratings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_exercise_ratings_play_id"), ["play_id"], unique=False)

    op.create_table(
        "exercise_seats",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("play_id", sa.Integer(), nullable=False),
        sa.Column("team", sa.String(), nullable=False),
        sa.Column("token", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["play_id"], ["exercise_plays.id"], name=op.f("fk_exercise_seats_play_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_seats")),
        sa.UniqueConstraint("token", name=op.f("uq_exercise_seats_token")),
        info={"immutable": False},
    )
    with op.batch_alter_table("exercise_seats", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_exercise_seats_play_id"), ["play_id"], unique=False)

    op.create_table(
        "exercise_steps",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("play_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=False),
        sa.Column("inject_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["play_id"], ["exercise_plays.id"], name=op.f("fk_exercise_steps_play_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exercise_steps")),
        info={"immutable": True},
    )
    with op.batch_alter_table("exercise_steps", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_exercise_steps_play_id"), ["play_id"], unique=False)

    forbid_changes("exercise_critic_log")
    forbid_changes("exercise_filings")
    forbid_changes("exercise_steps")

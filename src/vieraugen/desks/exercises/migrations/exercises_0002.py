"""A decision that was rolled back is one that the critic did not judge, and says why."""

import sqlalchemy as sa
from alembic import op

revision = "exercises_0002"
down_revision = "exercises_0001"

_LOG = sa.table("exercise_critic_log", sa.column("id", sa.Integer), sa.column("decision", sa.JSON))
_WHY = {
    "rule": "inject-rolled-back",
    "severity": "info",
    "text": {
        "de": "Zurückgenommen, weil ein früheres Inject abgelehnt wurde.",
        "en": "Rolled back, since an earlier inject was refused.",
    },
    "field": None,
}


def upgrade() -> None:
    db = op.get_bind()
    verdict = _LOG.c.decision["verdict"].as_string()
    rows = db.execute(sa.select(_LOG).where(verdict == "rolled_back")).all()
    lift, restore = _guard_statements(db)
    op.execute(lift)
    for id, decision in rows:
        reworded = decision | {"verdict": "skipped", "findings": [*decision["findings"], _WHY]}
        db.execute(_LOG.update().where(_LOG.c.id == id).values(decision=reworded))
    op.execute(restore)


def _guard_statements(db: sa.Connection) -> tuple[str, str]:
    """To lift the trigger that forbids changes to the log, and to put it back."""
    if db.dialect.name == "postgresql":
        switch = f"ALTER TABLE {_LOG.name} {{}} TRIGGER {_LOG.name}_no_change"
        return switch.format("DISABLE"), switch.format("ENABLE")
    name = f"{_LOG.name}_no_update"
    made_by = db.scalar(sa.text("SELECT sql FROM sqlite_master WHERE name = :name"), {"name": name})
    return f"DROP TRIGGER {name}", made_by

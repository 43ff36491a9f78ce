"""What an earlier version stored opens whole."""

import pytest
import sqlalchemy as sa

from tests.support.postgres import on_both_databases
from vieraugen.desks.exercises.critic import log
from vieraugen.desks.exercises.exports.files import export
from vieraugen.store.migrate import migrate

ROLLED_BACK = {"inject_id": "INJ-002", "layer": "model", "verdict": "rolled_back", "findings": []}


@on_both_databases
def test_a_decision_that_was_rolled_back_is_exported_and_stays_unchangeable(office, ctx):
    exercise = office.exercises.new(injects=1, plain=True)
    with ctx.store.write() as db:
        row = {"exercise_id": exercise.id, "at": ctx.now(), "decision": ROLLED_BACK}
        db.execute(log.decisions.insert().values(row))
        db.exec_driver_sql(
            "UPDATE alembic_version SET version_num = 'exercises_0001' "
            "WHERE version_num = 'exercises_0002'"
        )

    migrate(ctx.store)

    assert "Rolled back" in export(ctx, exercise.id, "critic-log").content.decode()
    with pytest.raises(sa.exc.IntegrityError), ctx.store.write() as db:
        db.execute(log.decisions.update().values(decision={}))

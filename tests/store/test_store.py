from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from tests.support.postgres import on_both_databases
from tools import migration
from vieraugen import Office
from vieraugen.errors import Refused
from vieraugen.store.database import StoreError
from vieraugen.store.leases import LeaseLost, Leases


def test_the_migrations_build_the_declared_tables(ctx):
    migration.owners()
    assert migration.changes(ctx.store) == []


@on_both_databases
def test_a_reading_transaction_cannot_write(ctx):
    with pytest.raises((StoreError, sa.exc.InternalError)), ctx.store.read() as db:
        db.exec_driver_sql("DELETE FROM users")
    with ctx.store.write() as db:
        assert db.exec_driver_sql("UPDATE users SET name = name").rowcount == 1


@on_both_databases
def test_a_lease_is_one_holders_until_that_one_has_gone(ctx):
    other = Leases(ctx.store)
    assert other.take("report")
    assert not ctx.leases.take("report")
    other.close()
    with ctx.leases.hold("report"):
        assert not ctx.leases.take("report")


@on_both_databases
def test_who_has_lost_a_lease_can_write_nothing_more_under_it(ctx):
    cut_off = Leases(ctx.store)
    with cut_off.hold("report"):
        cut_off.close()
        assert ThreadPoolExecutor(1).submit(ctx.leases.take, "report").result()
        with pytest.raises(LeaseLost), ctx.store.write() as db:
            db.exec_driver_sql("DELETE FROM leases")
    with closing(Leases(ctx.store)) as third:
        assert not third.take("report")


@on_both_databases
def test_a_newer_versions_database_is_left_alone(ctx):
    with ctx.store.write() as db:
        db.exec_driver_sql("INSERT INTO alembic_version VALUES ('future_0001')")
    with pytest.raises(Refused, match="newer"):
        Office.open()

"""Making the database let go of the bytes of deleted rows."""

from vieraugen.errors import Refused
from vieraugen.store.columns import metadata
from vieraugen.store.database import Store


def shred_deleted(store: Store) -> None:
    """SQLite rewrites its file. PostgreSQL only frees the space, and its write-ahead log stays."""
    if store.is_sqlite:
        with store.write() as db:
            # FTS5 only marks a deleted row's words, until its segments are merged.
            for name in (t.name for t in metadata.tables.values() if "full_text" in t.info):
                db.exec_driver_sql(f"INSERT INTO {name}_words ({name}_words) VALUES ('rebuild')")
    with store.explaining(), store.engine.connect() as db:
        db.execution_options(isolation_level="AUTOCOMMIT")  # VACUUM runs in no transaction
        if not store.is_sqlite:
            # The planner's statistics quote frequent values.
            db.exec_driver_sql("VACUUM (ANALYZE)")
            return
        db.exec_driver_sql("VACUUM")
        blocked_by_a_reader = db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    if blocked_by_a_reader:
        raise Refused("store.still_read")

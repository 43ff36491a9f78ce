"""For migrations: a full-text index, which each database has in a form of its own."""

from alembic import op


def add_full_text_index(table: str, column: str) -> None:
    """Named `<table>_words`. Rows may be added and deleted, but `column` is never updated."""
    index = f"{table}_words"
    if op.get_bind().dialect.name != "sqlite":
        op.execute(f"CREATE INDEX {index} ON {table} USING gin (to_tsvector('simple', {column}))")
        return
    op.execute(
        f"CREATE VIRTUAL TABLE {index} USING fts5({column}, content='{table}', content_rowid='id')"
    )
    op.execute(
        f"CREATE TRIGGER {index}_insert AFTER INSERT ON {table} BEGIN "
        f"INSERT INTO {index} (rowid, {column}) VALUES (new.id, new.{column}); END"
    )
    op.execute(
        f"CREATE TRIGGER {index}_delete AFTER DELETE ON {table} BEGIN "
        f"INSERT INTO {index} ({index}, rowid, {column}) VALUES ('delete', old.id, old.{column}); "
        "END"
    )

"""Give the logo, and the files that older cards produced, to their desks."""

import sqlalchemy as sa
from alembic import op

revision = "store_0007"
down_revision = "store_0006"

_FILE_UNDER = sa.text(
    "INSERT INTO document_areas (document_id, area) SELECT id, :area FROM documents "
    "WHERE id = :id ON CONFLICT DO NOTHING"
)


def upgrade() -> None:
    db = op.get_bind()
    results = sa.text("SELECT area, result FROM proposals WHERE result IS NOT NULL")
    letterheads = sa.text("SELECT value FROM preferences WHERE key = 'letterhead'")
    rows = [
        {"id": id, "area": area}
        for area, result in db.execute(results.columns(result=sa.JSON))
        for id in result["documents"]
    ]
    rows += [
        {"id": letterhead["logo"], "area": "invoicing"}
        for letterhead in db.scalars(letterheads.columns(value=sa.JSON))
        if letterhead["logo"]
    ]
    if rows:
        db.execute(_FILE_UNDER, rows)

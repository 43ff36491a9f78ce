"""A home from before there were roles."""

import sqlalchemy as sa
from alembic import command

from tests.support.people import client
from tests.support.postgres import on_both_databases
from vieraugen import Office
from vieraugen.core import actors, cards
from vieraugen.core.team import people
from vieraugen.settings import Settings
from vieraugen.store.database import Store
from vieraugen.store.migrate import alembic_config, branches

THEN, WORDS = "'2026-03-01 12:00:00'", """'{"de": "Mail", "en": "Mail"}'"""
ORIGIN = """'{"sources": [], "checks": []}'"""
ROWS = [
    "users VALUES (1, 'Owner'), (2, 'Second')",
    f"documents VALUES (1, 'terms.txt', 'text/plain', 'a', {THEN}, 'x')",
    f"documents VALUES (2, 'stray.txt', 'text/plain', 'b', {THEN}, 'x')",
    f"documents VALUES (3, 'logo.png', 'image/png', 'c', {THEN}, 'x')",
    f"documents VALUES (4, 'handbook.pdf', 'application/pdf', 'd', {THEN}, 'x')",
    """preferences VALUES ('letterhead', '{"logo": 3}')""",
    f"search_sources VALUES (1, 'documents', '1', 'terms.txt', '/files/1', {THEN})",
]
CARDS = [
    ("invoice.issue", "{}"),
    ("mail.send", '{"answers": null}'),
    ("mail.send", '{"answers": 1}'),
    ("exercise.release", "{}"),
]


def make_old_home():
    store = Store(Settings.load().url)
    if store.is_sqlite:
        store.file.unlink()
    with store.write() as db:
        if not store.is_sqlite:
            db.execute(sa.text("DROP SCHEMA public CASCADE; CREATE SCHEMA public"))
        for revisions in filter(None, branches().values()):
            command.upgrade(alembic_config(db), revisions[0])
        for row in ROWS:
            db.exec_driver_sql(f"INSERT INTO {row}")
        for id, (action, draft) in enumerate(CARDS, 1):
            db.exec_driver_sql(
                "INSERT INTO proposals (id, action, status, revision, requested_by, created_at) "
                f"VALUES ({id}, '{action}', 'open', 1, 1, {THEN})"
            )
            db.exec_driver_sql(
                "INSERT INTO proposal_revisions "
                f"VALUES ({id}, 1, {WORDS}, '{draft}', '{{}}', '[]', {ORIGIN}, 1, NULL, {THEN})"
            )
        result = f"""'{{"text": {WORDS[1:-1]}, "state": "released", "documents": [4]}}'"""
        db.exec_driver_sql(f"UPDATE proposals SET result = {result} WHERE id = 4")
    store.close()


@on_both_databases
def test_its_owner_gets_every_role_and_its_cards_and_files_their_desks(database):
    make_old_home()
    with Office.open() as office:
        ctx = office.ctx
        assert people.listing(ctx)[0].roles == {"all": "administer"}
        with ctx.store.read() as db:
            areas = [cards.load(db, id).area for id in (1, 2, 3)]
        assert areas == ["invoicing", "invoicing", "claims"]
        for desk, theirs in (("invoicing", [1, 3]), ("exercises", [4])):
            people.change(ctx, 2, held={desk: "view"})
            with ctx.store.read() as db:
                browser = client(ctx.acting(actors.find_user(db, 2)))
            assert [id for id in range(1, 5) if browser.get(f"/files/{id}").is_success] == theirs

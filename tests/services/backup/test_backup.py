import json
import random
import shutil
import zipfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from tests.support import firm
from tests.support.books import doubts
from tests.support.people import api_token
from tests.support.ports import free_port
from tests.support.postgres import on_both_databases, on_sqlite
from vieraugen import Office
from vieraugen.core import approval, audit, worker
from vieraugen.core.preferences import preferences
from vieraugen.errors import BadInput, Refused, StaleRevision
from vieraugen.opening import fill_with_demo
from vieraugen.services import contacts, documents
from vieraugen.services.backup.restoring import restore
from vieraugen.services.backup.taking import back_up
from vieraugen.settings import Settings
from vieraugen.store.backup import archive, schema
from vieraugen.store.backup.archive import Archive
from vieraugen.store.columns import metadata
from vieraugen.store.database import Store
from vieraugen.store.migrate import branches

MAIL = {"to": "eva@example.org", "subject": "Ihre Rechnung", "body": "Guten Tag"}
ODD = "null \\ \"\t\r\n\u2028 😀 '); --"


def quietly(done, total):
    pass


def contents(ctx):
    """Every table that the program declares, read through the program's own column types."""
    tables = {n: t for n, t in metadata.tables.items() if n not in ("leases", "backups")}
    with ctx.store.read() as db:
        return {n: sorted(map(repr, db.execute(table.select()))) for n, table in tables.items()}


@pytest.fixture(scope="module")
def demo(tmp_path_factory, migrated_database):
    """The demo firm's home, and a backup of it."""
    home = tmp_path_factory.mktemp("demo")
    shutil.copy(migrated_database, home)
    with Office.open(home, model="none", search_by_meaning=False) as office:
        fill_with_demo(office.ctx)
        with office.ctx.store.write() as db:
            documents.add(office.ctx, db, "all.bin", "application/pdf", bytes(range(256)) * 9000)
            documents.add(office.ctx, db, "empty.txt", "text/plain", b"")
            db.execute(preferences.insert().values(key=ODD, value=None))
        back_up(office.ctx, home / "backup.zip", quietly)
        return home / "backup.zip", contents(office.ctx)


@pytest.fixture
def elsewhere(tmp_path, migrated_database):
    """Another empty home, on SQLite."""
    home = tmp_path / "elsewhere"
    home.mkdir()
    shutil.copy(migrated_database, home)
    with Office.open(home, database_url=f"sqlite:///{home}/vieraugen.db") as office:
        yield office


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


@contextmanager
def dying_before_the_effect(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("vieraugen.store.jobs.Jobs.finish", lambda jobs, job: None)
        yield


@on_both_databases
def test_a_backup_restored_into_an_empty_home_equals_the_original(demo, ctx, elsewhere, file):
    backup, original = demo
    assert sum(map(bool, original.values())) > 30

    restore(ctx, Archive(backup), quietly)
    assert contents(ctx) == original

    back_up(ctx, file, quietly)
    restore(elsewhere.ctx, Archive(file), quietly)
    assert contents(elsewhere.ctx) == original


@on_both_databases
def test_a_restored_firm_numbers_on_finds_its_documents_and_keeps_invoices_fixed(demo, office, cli):
    assert cli("restore", demo[0]).status == 0
    with office.ctx.store.write() as db:
        last = db.scalar(sa.text("SELECT max(id) FROM invoices"))
        address = {"street": "Ring 2", "postcode": "50667", "city": "Köln"}
        contacts.add(db, contacts.ContactDetails(name="Zeta Neu AG", **address))

    card = office.proposals.create("invoice.issue", firm.DRAFT | {"buyer": "Zeta Neu AG"})
    done = office.proposals.approve(card.id, revision=1)

    assert (done.status, done.record_id) == ("done", last + 1)
    assert cli("documents", "search", "Kündigung", "--json").lines
    assert cli("audit", "verify").status == 0
    with pytest.raises(sa.exc.IntegrityError), office.ctx.store.write() as db:
        db.exec_driver_sql("DELETE FROM invoice_files")


def test_every_table_of_the_program_is_in_a_backup(demo):
    assert set(Archive(demo[0]).manifest.tables) == set(metadata.tables) - {"leases"}


@on_both_databases
def test_what_is_written_during_a_backup_is_wholly_left_out(office, draft, elsewhere, file):
    before = contents(office.ctx)

    def approve_meanwhile(done, total):
        if done == total // 2:
            assert office.proposals.approve(draft.id, revision=1).status == "done"

    back_up(office.ctx, file, approve_meanwhile)
    restore(elsewhere.ctx, Archive(file), quietly)
    assert contents(elsewhere.ctx) == before


@on_both_databases
def test_an_approved_invoice_is_still_delivered(office, draft, elsewhere, file, monkeypatch):
    with dying_before_the_effect(monkeypatch):
        office.proposals.approve(draft.id, revision=1)
    back_up(office.ctx, file, quietly)

    assert restore(elsewhere.ctx, Archive(file), quietly) == []

    with elsewhere.ctx.store.read() as db:
        [job] = elsewhere.ctx.jobs.unfinished(db)
    elsewhere.ctx.jobs.run(*job)
    assert elsewhere.proposals.get(draft.id).status == "done"


def test_a_mail_sent_after_the_backup_waits_for_a_person(
    office, smtp, elsewhere, file, monkeypatch
):
    card = office.proposals.create("mail.send", MAIL)
    with dying_before_the_effect(monkeypatch):
        office.proposals.approve(card.id, revision=1)
    back_up(office.ctx, file, quietly)
    office.proposals.approve(card.id, revision=1)

    assert restore(elsewhere.ctx, Archive(file), quietly) == [card.id]

    elsewhere.ctx.jobs.run(approval.EFFECT, str(card.id))
    assert elsewhere.proposals.get(card.id).result.state == "unknown"
    assert elsewhere.proposals.retry(card.id, happened=True).status == "done"
    assert len(smtp.envelopes) == 1


def test_a_failed_mail_may_have_been_sent_after_the_backup(office, smtp, elsewhere, file):
    office.configure("mail", smtp.settings | {"smtp_port": free_port()})
    card = office.proposals.create("mail.send", MAIL)
    assert office.proposals.approve(card.id, revision=1).result.state == "failed"
    office.configure("mail", smtp.settings)
    back_up(office.ctx, file, quietly)
    office.proposals.retry(card.id)

    assert restore(elsewhere.ctx, Archive(file), quietly) == [card.id]

    assert elsewhere.proposals.get(card.id).result.state == "unknown"
    assert len(smtp.envelopes) == 1


def test_an_open_mail_from_a_backup_warns_before_it_is_sent(office, smtp, elsewhere, file):
    card = office.proposals.create("mail.send", MAIL)
    back_up(office.ctx, file, quietly)
    office.proposals.approve(card.id, revision=1)
    restore(elsewhere.ctx, Archive(file), quietly)

    with pytest.raises(StaleRevision):
        elsewhere.proposals.approve(card.id, revision=1)

    assert "mail-restored" in {f.rule for f in elsewhere.proposals.get(card.id).findings}
    assert len(smtp.envelopes) == 1
    other = elsewhere.proposals.create("mail.send", MAIL | {"subject": "Ihr Angebot"})
    assert "mail-restored" not in {finding.rule for finding in other.findings}


def issue(office):
    card = office.proposals.create("invoice.issue", firm.DRAFT)
    office.proposals.approve(card.id, revision=1)
    return doubts(card), office.invoices.list()[0].number


def test_the_first_invoice_after_a_restore_asks_whether_its_number_is_free(
    office, draft, elsewhere, file
):
    back_up(office.ctx, file, quietly)
    restore(elsewhere.ctx, Archive(file), quietly)

    with pytest.raises(StaleRevision):
        elsewhere.proposals.approve(draft.id, revision=1)
    [held] = elsewhere.proposals.approve_several({draft.id: 2})
    [warning] = [f for f in held.card.findings if f.rule == "number-restored"]
    assert held.state == "held"

    elsewhere.proposals.approve(draft.id, revision=2)
    assert elsewhere.invoices.list()[0].number in warning.message
    assert issue(elsewhere)[0] == set()


@on_both_databases
def test_numbers_go_on_after_the_last_one_that_a_person_states(office, draft, elsewhere, file):
    def state(where, number):
        return where.proposals.create("invoice.last_number", {"last_number": number})

    office.proposals.reject(draft.id)
    _, backed_up = issue(office)
    back_up(office.ctx, file, quietly)
    _, lost = issue(office)
    restore(elsewhere.ctx, Archive(file), quietly)
    assert doubts(state(office, lost)) == {"number-no-restore"}
    assert doubts(state(elsewhere, backed_up[:-1] + "0")) == {"number-too-low"}
    with pytest.raises(BadInput, match="format"):
        state(elsewhere, "2")

    card = state(elsewhere, lost)
    assert doubts(card) == {"number-gap"}
    elsewhere.proposals.approve(card.id, revision=1)

    assert issue(elsewhere) == (set(), lost[:-1] + "3")


def test_an_invoice_that_waited_in_the_backup_may_have_been_issued(office, draft, elsewhere, file):
    back_up(office.ctx, file, quietly)
    restore(elsewhere.ctx, Archive(file), quietly)
    again = elsewhere.proposals.edit(draft.id, {})
    other = elsewhere.proposals.create("invoice.issue", firm.DRAFT | {"buyer": "Müller Bau KG"})
    assert doubts(again) - doubts(other) == {"invoice-restored"}


def test_a_home_with_data_is_not_overwritten(demo, office, draft, cli):
    before = contents(office.ctx)
    refused = cli("restore", demo[0])
    assert (refused.status, "is not empty" in refused.err) == (1, True)
    assert contents(office.ctx) == before


def test_a_home_that_is_being_served_is_not_overwritten(demo, ctx):
    with worker.working(ctx), pytest.raises(Refused, match="Stop it first"):
        restore(ctx, Archive(demo[0]), quietly)


def test_a_damaged_backup_is_refused_unless_its_content_is_untouched(ctx, draft, file):
    manifest = back_up(ctx, file, quietly)
    whole, chance, refused = file.read_bytes(), random.Random(7), 0
    for round_ in range(150):
        damaged, place = bytearray(whole), chance.randrange(len(whole))
        damaged[place] ^= 1 << chance.randrange(8)
        file.write_bytes(whole[:place] if round_ % 5 == 0 else damaged)
        try:
            assert Archive(file).manifest == manifest
            assert round_ % 5
        except BadInput as error:
            refused += "Nothing was restored" in str(error)
    assert refused > 75


def repacked(source, target, name, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))


def from_the_future(text):
    return json.dumps(json.loads(text) | {"revisions": ["store_9999"], "label": "different"})


@pytest.mark.parametrize(
    ("member", "change", "said"),
    [
        ("tables/invoices.jsonl", lambda rows: rows.partition(b"\n")[2], "invoices does not match"),
        ("vieraugen-backup.json", from_the_future, "newer Vieraugen"),
    ],
)
def test_an_altered_or_newer_backup_makes_no_home(
    demo, cli, file, monkeypatch, member, change, said
):
    monkeypatch.setenv("VIERAUGEN_HOME", str(file.with_name("new")))
    repacked(demo[0], file, member, change)
    refused = cli("restore", file)
    assert (refused.status, said in refused.err) == (1, True)
    assert not file.with_name("new").exists()


@on_both_databases
def test_a_restore_that_is_broken_off_leaves_the_home_empty(demo, ctx):
    def break_off(done, total):
        if done == total - 1:
            raise KeyboardInterrupt

    before = contents(ctx)
    with pytest.raises(KeyboardInterrupt):
        restore(ctx, Archive(demo[0]), break_off)
    assert contents(ctx) == before


def test_a_backup_that_is_broken_off_leaves_the_earlier_one(ctx, tmp_path):
    def disk_full(done, total):
        raise OSError(28, "No space left on device")

    file = tmp_path / "backups" / "daily.zip"
    file.parent.mkdir()
    back_up(ctx, file, quietly)
    earlier = file.read_bytes()
    with pytest.raises(Refused, match="No space left"):
        back_up(ctx, file, disk_full)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (earlier, [file])
    assert file.stat().st_mode & 0o777 == 0o600


@on_sqlite
def test_only_a_backup_is_overwritten_and_only_by_an_administrator(
    ctx, cli, home, file, monkeypatch
):
    assert "is not a backup" in cli("backup", home / "vieraugen.db").err
    assert [cli("backup", file).status for _ in range(2)] == [0, 0]
    monkeypatch.setenv("VIERAUGEN_TOKEN", api_token(ctx, office="administer"))
    assert cli("backup", file).status == 1


@on_both_databases
def test_a_backup_of_the_first_version_is_migrated(office, file, tmp_path, monkeypatch):
    first = tuple(names[0] for names in branches().values() if names)
    now = datetime.now(UTC)
    label = archive.Label(taken_at=now, taken_by=1, audit_intact=True, jobs=[], settings_file="")
    with closing(Store(f"sqlite:///{tmp_path}/first.db")) as store, store.write() as db:
        schema.upgrade(db, first)
        db.exec_driver_sql("INSERT INTO users VALUES (1, 'founder')")
        db.exec_driver_sql("INSERT INTO tokens VALUES ('a', 1, 'api', '2030-01-01 00:00:00')")
        with monkeypatch.context() as patch:
            patch.setattr(schema, "current", lambda: first)
            archive.write(db, file, label, quietly)

    restore(office.ctx, Archive(file), quietly)

    with office.ctx.store.read() as db:
        [user] = db.execute(metadata.tables["users"].select())
    assert (user.name, user.roles) == ("founder", {"all": "administer"})


def test_a_broken_audit_log_is_reported_but_still_restored(ctx, draft, cli, elsewhere, file):
    with ctx.store.write() as db:
        db.execute(audit.contents.update().values(content="{}"))
    assert "was not intact" in cli("backup", file).err
    restore(elsewhere.ctx, Archive(file), quietly)
    assert contents(elsewhere.ctx) == contents(ctx)


@on_sqlite
def test_the_settings_file_comes_along_but_not_the_database_it_names(cli, home, elsewhere, file):
    own = f'database_url = "sqlite:///{home}/vieraugen.db"\n'
    (home / "vieraugen.toml").write_text(f"{own}max_hops = 3  # ours\nmodel_timeout = 9\n")
    target = elsewhere.ctx.settings.home
    (target / "vieraugen.toml").write_text("model_timeout = 30\n")
    cli("backup", file)

    restore(elsewhere.ctx, Archive(file), quietly)

    settings = Settings.load(home=target)
    assert (settings.max_hops, settings.model_timeout, settings.database_url) == (3, 30, None)


def test_a_home_moves_to_postgresql_with_its_queued_mail(
    demo, cli, home, postgres_url, monkeypatch
):
    cli("restore", demo[0])
    with Office.open() as office, dying_before_the_effect(monkeypatch):
        card = office.proposals.create("mail.send", MAIL)
        office.proposals.approve(card.id, revision=1)
        original = contents(office.ctx)

    [moved] = cli("move", postgres_url, "--json").lines

    assert moved["audit_ok"] and not (home / "vieraugen.db").exists()
    with Office.open() as office:
        assert not office.ctx.store.is_sqlite
        assert contents(office.ctx) == original
        office.ctx.jobs.prepare()
        with office.ctx.store.read() as db:
            assert (approval.EFFECT, str(card.id)) in office.ctx.jobs.unfinished(db)


def test_a_move_that_postgresql_refuses_changes_nothing(cli, home, postgres_url):
    with Office.open() as office, office.ctx.store.write() as db:
        db.execute(preferences.insert().values(key="with \0", value={}))

    refused = cli("move", postgres_url)

    assert (refused.status, "table preferences" in refused.err) == (1, True)
    assert (home / "vieraugen.db").exists() and not (home / "vieraugen.toml").exists()

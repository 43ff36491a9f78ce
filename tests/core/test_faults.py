"""A full disk, a restart, a refusing server, a hanging model: a clear state, and a way on."""

import errno
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.desks.exercises.authors import faithful
from tests.support import firm
from tests.support.browser import serving
from tests.support.outgoing import assert_each_effect_happened_once
from tests.support.postgres import Postgres, administer, on_both_databases, on_postgresql
from tests.support.processes import command
from tests.support.providers import HANG, Provider
from tests.support.waiting import until
from vieraugen import Office
from vieraugen.assistant import chat
from vieraugen.core import runs
from vieraugen.core.worker import working
from vieraugen.models import ScriptedModel
from vieraugen.store.database import StoreError

SMALL_TALK = ({"tools": ["chat"]}, "Hello.")


class Disk:
    def __init__(self, folder):
        self.folder, self._filler = folder, folder / "filler"

    def fill(self, but=0):
        with self._filler.open("wb", buffering=0) as file:
            with pytest.raises(OSError) as full:
                while True:
                    file.write(bytes(2**20))
            assert full.value.errno == errno.ENOSPC
            file.truncate(file.tell() - but)

    def free(self):
        self._filler.unlink()


@contextmanager
def small_disk():
    with TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("mounting a small tmpfs is not allowed here; it needs root on Linux")
        try:
            yield Disk(Path(folder))
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def stored_status(ctx, run):
    with ctx.store.read() as db:
        return runs.load(ctx, db, run.id).status


@on_both_databases
class TestOnAFullDisk:
    @pytest.fixture
    def disk(self, request, database, home, monkeypatch):
        with small_disk() as disk:
            if request.node.callspec.params["database"] == "sqlite":
                file = shutil.copy(home / "vieraugen.db", disk.folder)
                monkeypatch.setenv("VIERAUGEN_DATABASE_URL", f"sqlite:///{file}")
                yield disk
                return
            server, name = request.getfixturevalue("postgres_url").rsplit("/", 1)
            (space := disk.folder / "space").mkdir()
            shutil.chown(space, Postgres.user)
            administer(server, f"CREATE TABLESPACE {name} LOCATION '{space}'")
            administer(server, f"ALTER DATABASE {name} SET TABLESPACE {name}")
            yield disk
            administer(server, f"DROP DATABASE {name} WITH (FORCE)")
            administer(server, f"DROP TABLESPACE {name}")

    @pytest.fixture
    def office(self, disk, model):
        with Office.open(model=model) as opened:
            yield opened

    def test_an_approval_says_so_and_is_finished_later(self, office, draft, recipient, disk):
        """With ever more room, the disk runs full at ever later steps."""
        office.ctx.jobs.prepare()
        left_as = set()
        for room in range(0, 2**20, 2**14):
            disk.fill(but=room)
            try:
                office.proposals.approve(draft.id, revision=1)
                break
            except StoreError as error:
                assert "disk is full" in str(error) or "No space left" in str(error)
                status = office.proposals.get(draft.id).status
                assert ("is approved" in str(error)) == (status == "approved")
                left_as.add(status)
            finally:
                disk.free()
        assert left_as == {"open", "approved"}
        assert office.proposals.get(draft.id).status == "done"
        assert_each_effect_happened_once(office, recipient)

    def test_an_answer_is_kept_until_there_is_room(self, office, model, disk):
        def fill_and_answer(_):
            disk.fill()
            return " ".join(f"word{n}" for n in range(3000))

        model.will_say(SMALL_TALK[0], fill_and_answer, *SMALL_TALK)
        run, finished = chat.start(office.ctx, "Hello", "talk")
        assert isinstance(finished.exception(60), StoreError)
        disk.free()
        until(lambda: stored_status(office.ctx, run) == "done")
        assert office.ask("Hello again", "talk").status == "done"


@contextmanager
def down(postgres):
    postgres.crash()
    try:
        yield
    finally:
        postgres.start()


@on_postgresql
class TestWhenPostgresRestarts:
    def test_an_approval_meanwhile_is_refused_and_works_afterwards(
        self, office, draft, recipient, postgres
    ):
        with down(postgres), pytest.raises(StoreError, match="not saved"):
            office.proposals.approve(draft.id, revision=1)
        assert office.proposals.approve(draft.id, revision=1).status == "done"
        assert_each_effect_happened_once(office, recipient)

    def test_a_mail_on_its_way_is_not_sent_again_by_a_worker(
        self, office, covering_mail, recipient, postgres, spawn
    ):
        answer = threading.Event()
        recipient.meanwhile = lambda: answer.wait(120)
        with ThreadPoolExecutor(1) as beside:
            approving = beside.submit(office.proposals.approve, covering_mail.id, revision=1)
            until(lambda: recipient.envelopes)
            with down(postgres):
                pass
            spawn(command, ["worker"])
            # The worker is at work once it has finished a job that was queued after the mail's.
            other = office.proposals.create("invoice.issue", firm.DRAFT)
            arguments = ["proposals", "approve", other.id, "--revision", 1]
            spawn(command, arguments, VIERAUGEN_KILL_AT="approval.committed")
            until(lambda: office.proposals.get(other.id).status == "done", seconds=120)
            answer.set()
            card = approving.result(120)
        if card.result.state == "unknown":  # The worker was there before our lock was back.
            office.proposals.retry(card.id, happened=True)
        assert_each_effect_happened_once(office, recipient)

    def test_a_worker_goes_on_with_an_effect_that_was_cut_off(
        self, office, covering_mail, recipient, postgres
    ):
        recipient.meanwhile = postgres.crash
        with working(office.ctx):
            try:
                with pytest.raises(StoreError, match="is approved"):
                    office.proposals.approve(covering_mail.id, revision=1)
            finally:
                postgres.start()
            until(lambda: office.proposals.get(covering_mail.id).status == "failed", seconds=120)
        assert office.proposals.get(covering_mail.id).result.state == "unknown"
        office.proposals.retry(covering_mail.id, happened=True)
        assert_each_effect_happened_once(office, recipient)

    def test_an_answer_is_kept_until_the_database_is_back(self, office, model, postgres):
        model.will_say(SMALL_TALK[0], lambda _: postgres.crash() or "Hello.", *SMALL_TALK)
        run, finished = chat.start(office.ctx, "Hello", "talk")
        try:
            assert isinstance(finished.exception(60), StoreError)
        finally:
            postgres.start()
        until(lambda: stored_status(office.ctx, run) == "done")
        assert office.ask("Hello again", "talk").status == "done"


@on_both_databases
def test_a_refused_mail_fails_with_the_reason_and_can_be_retried(office, covering_mail, recipient):
    recipient.reply = "451 Try again later"
    card = office.proposals.approve(covering_mail.id, revision=1)
    assert (card.status, card.result.state) == ("failed", "failed")
    assert "451 Try again later" in card.result.text.en
    recipient.reply = "250 OK"
    assert office.proposals.retry(card.id).status == "done"
    assert_each_effect_happened_once(office, recipient)


@on_both_databases
def test_a_hanging_model_fails_the_request_and_the_job_with_the_reason(database, monkeypatch):
    provider = Provider()
    provider.replies += [HANG] * 30
    monkeypatch.setattr("vieraugen.models.Model.first_pause", 0)
    with serving(provider.app) as address:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        with Office.open(model="openai:test", model_timeout=0.1) as office:
            answer, exercise = office.ask("Hello", "talk"), office.exercises.new(injects=5)
    assert (answer.status, exercise.state) == ("failed", "failed")
    assert "0.1 seconds" in answer.answer and "0.1 seconds" in exercise.failure

    model = ScriptedModel(*SMALL_TALK, otherwise=faithful)
    with Office.open(model=model) as office:
        assert office.ask("Hello", "talk").status == "done"
        assert office.exercises.resume(exercise.id).state == "draft"


def test_an_answer_that_cannot_be_stored_ends_its_own_run_and_no_other(office, model):
    def reply(prompt):
        return SMALL_TALK[0] if prompt.schema else "\ud800" if "bad" in prompt.text else "Hello."

    model.otherwise, model.delay = reply, 0.05
    with ThreadPoolExecutor(4) as people:
        answers = list(people.map(office.ask, ["good", "bad", "good", "good"]))
    assert [answer.status for answer in answers] == ["done", "failed", "done", "done"]

"""Real PostgreSQL servers, and `--database`, which chooses where tests with a home run."""

import os
import shutil
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.ports import free_port
from vieraugen import Office

_CHOICES = {"sqlite": ["sqlite"], "postgresql": ["postgresql"], "both": ["sqlite", "postgresql"]}
on_both_databases = pytest.mark.parametrize("database", _CHOICES["both"], indirect=True)
on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=list(_CHOICES),
        default="sqlite",
        help="where tests with a home run, unless they name their databases themselves",
    )


def pytest_generate_tests(metafunc):
    """A test that asks for `postgres_url` itself wants it beside a home on SQLite."""
    chosen, fixtures = metafunc.config.getoption("--database"), metafunc.fixturenames
    named = any(m.args[0] == "database" for m in metafunc.definition.iter_markers("parametrize"))
    if chosen != "sqlite" and "database" in fixtures and not (named or "postgres_url" in fixtures):
        metafunc.parametrize("database", _CHOICES[chosen], indirect=True)


def programs():
    """The folder with PostgreSQL's programs, if it is installed."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return Path(found).resolve().parent if found else None


class Postgres:
    """A server of our own on a free loopback port."""

    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root

    def __init__(self, folder, settings):
        port = free_port()
        self.url = f"postgresql://test@127.0.0.1:{port}"
        self._folder = folder
        self._options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 {settings}"
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-sync")

    def start(self):
        self._run("pg_ctl", "-w", "-l", f"{self._folder}/log", "-o", self._options, "start")

    def crash(self):
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self._folder, check=True, capture_output=True)


@contextmanager
def running_postgres(settings=""):
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder, settings)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """One for the session, with a database `migrated` that others are copied from."""
    if not programs():
        pytest.skip("PostgreSQL is not installed")
    with running_postgres("-c fsync=off -c full_page_writes=off -c jit=off") as server:
        administer(server.url, "CREATE DATABASE migrated")
        home = tmp_path_factory.mktemp("postgres")
        with Office.open(home, database_url=f"{server.url}/migrated") as office:
            office.ctx.jobs.prepare()
        yield server


@pytest.fixture(scope="session")
def postgres_server(postgres):
    return postgres.url


@pytest.fixture(scope="session")
def _tidying(postgres):
    """Dropping a database waits for a checkpoint, which no test needs to wait for."""
    with ThreadPoolExecutor(1) as background:
        yield background


@pytest.fixture
def postgres_url(postgres_server, _tidying):
    name = f"test_{uuid.uuid4().hex}"
    administer(postgres_server, f"CREATE DATABASE {name} TEMPLATE migrated")
    yield f"{postgres_server}/{name}"
    _tidying.submit(administer, postgres_server, f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def administer(server, statement):
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(statement)

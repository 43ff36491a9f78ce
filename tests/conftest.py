"""Every test gets its own home, and cannot reach a real provider or the user's own data."""

import gc
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import firm
from vieraugen import Office
from vieraugen.__main__ import main
from vieraugen.models import ScriptedModel

pytest_plugins = [
    "tests.support.browser",
    "tests.support.no_skips",
    "tests.support.postgres",
    "tests.support.api",
    "tests.support.outgoing",
    "tests.support.processes",
]
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_OURS = ("VIERAUGEN", "CLAIMAI", "OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "OLLAMA", "BRAVE")


def pytest_collection_finish():
    """The libraries are loaded by now. Searching them for garbage again and again is slow."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(_OURS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VIERAUGEN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VIERAUGEN_MODEL", "none")
    monkeypatch.setenv("VIERAUGEN_SEARCH_BY_MEANING", "0")
    monkeypatch.setenv("VIERAUGEN_LANGUAGE", "en")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.exists():
        pytest.skip("the public test data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    with Office.open(folder, database_url=f"sqlite:///{folder}/vieraugen.db") as office:
        office.ctx.jobs.prepare()
    return folder / "vieraugen.db"


@pytest.fixture
def home(tmp_path, migrated_database):
    """An empty home that is set up already."""
    (tmp_path / "home").mkdir()
    shutil.copy(migrated_database, tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def database(request, home, monkeypatch):
    """SQLite, unless `--database` or a mark such as `on_both_databases` says otherwise."""
    if getattr(request, "param", "sqlite") == "postgresql":
        monkeypatch.setenv("VIERAUGEN_DATABASE_URL", request.getfixturevalue("postgres_url"))


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.assert_finished()


@pytest.fixture
def office(database, model):
    with Office.open(model=model) as opened:
        yield opened


@pytest.fixture
def ctx(office):
    return office.ctx


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(database, capsys):
    """Runs a command in this process: `cli("claims", "list", "--json").lines`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Ran(int(ended.value.code or 0), *capsys.readouterr())

    return run


@pytest.fixture
def draft(office):
    """An open proposal for an invoice, in a firm that is set up."""
    firm.set_up(office)
    return office.proposals.create("invoice.issue", firm.DRAFT)

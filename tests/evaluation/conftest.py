import pytest

from vieraugen.evaluation.sandbox import Sandbox
from vieraugen.settings import Settings


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    settings = Settings(search_by_meaning=False, disabled_desks=["exercises"])
    return Sandbox(settings, tmp_path_factory.mktemp("sandbox"))

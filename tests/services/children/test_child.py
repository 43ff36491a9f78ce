import subprocess
import sys
import time

import psutil
import pytest

from vieraugen.errors import VieraugenError
from vieraugen.services.children.child import CallFailed, Child


@pytest.fixture(autouse=True)
def module(tmp_path, monkeypatch):
    (tmp_path / "divider.py").write_text(
        "import os\nfrom vieraugen.services.children.serving import serve\n"
        "serve(lambda n: os._exit(1) if n is None else print('noise') or 6 / n)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")


def ends(pid):
    for _ in range(600):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_a_failed_call_or_a_crash_does_not_spoil_the_next():
    child = Child("divider", idle_seconds=60)
    with pytest.raises(CallFailed, match="division"):
        child.call(0)
    with pytest.raises(VieraugenError, match="stopped unexpectedly"):
        child.call(None)
    assert child.call(2) == 3
    child.close()


def test_it_ends_when_idle_and_starts_again():
    child = Child("divider", idle_seconds=0.1)
    with child.calling() as call:
        call(1)
        pid = child.pid
    assert ends(pid)
    assert child.call(3) == 2


def test_it_ends_with_a_parent_that_dies():
    script = (
        "import os; from vieraugen.services.children.child import Child;"
        "c = Child('divider', 60); c.call(1); print(c.pid, flush=True); os._exit(1)"
    )
    assert ends(int(subprocess.run([sys.executable, "-c", script], capture_output=True).stdout))

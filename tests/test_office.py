import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


def run_python(code):
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


def test_a_script_that_never_closes_its_office_still_ends(home):
    run_python("from vieraugen import Office\noffice = Office.open()\noffice.ask('Hello')")


@pytest.mark.parametrize("page", ["models.md"])
def test_the_manuals_example_runs(home, page):
    [example] = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    run_python(example)

"""Runs the benchmarks, the long ones last: `python benchmarks [NAME...]`.

One that lacks public data or a program is skipped, with the reason. One that fails stops no other.
"""

import subprocess
import sys
from importlib.util import find_spec

from harness import PREF_VOTING, PUBLIC_DATA, ROOT

from tests.support import postgres

WITHOUT_MODEL = ("features", "issuing", "checking", "lists", "council", "claims", "team")
WITH_MODEL = ("memory", "assistant", "exercises", "council_accuracy")
DATA = {"checking": "einvoices", "council_accuracy": "questions"}
PEERS = {
    "issuing": "weasyprint",
    "team": "langgraph_supervisor",
    "assistant": "langgraph_supervisor",
}


def lack(name):
    if name in DATA and not (PUBLIC_DATA / DATA[name]).exists():
        return f"the public data is not in {PUBLIC_DATA / DATA[name]}"
    if name in PEERS and not find_spec(PEERS[name]):
        return "its peer is not installed: see benchmarks/requirements.txt"
    if name in WITH_MODEL and not find_spec("xllamacpp"):
        return "the embedded model does not run on this platform"
    if name == "issuing" and subprocess.call([sys.executable, "-c", "import weasyprint"]):
        return "WeasyPrint does not load; it needs Pango"
    if name == "council" and not PREF_VOTING.exists():
        return "pref_voting is not installed: run `make .venv-oracle/installed`"
    if name == "team" and not postgres.programs():
        return "PostgreSQL is not installed"
    return None


def main(names):
    known = (*WITHOUT_MODEL, *WITH_MODEL)
    if unknown := set(names).difference(known):
        sys.exit(f"No benchmark {', '.join(sorted(unknown))}. There are: {', '.join(known)}")
    failed = []
    for name in names or known:
        print(f"\n## {name}", flush=True)
        if reason := lack(name):
            print(f"\nSkipped: {reason}.", flush=True)
        elif subprocess.call([sys.executable, ROOT / "benchmarks" / f"{name}.py"]):
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])

"""The council's counting beside pref_voting's, the validator's speed, and agents side by side.

    python benchmarks/council.py

pref_voting runs in a virtualenv of its own (see tests/council/oracle.py), where this same file
times it, on the same seeded lists. Both sides start from Python lists and are warmed up first.
Accuracy needs a model, and has its own script: council_accuracy.py.
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

PEER = Path(
    os.environ.get("PREF_VOTING_PYTHON") or Path(__file__).parents[1] / ".venv-oracle/bin/python"
)
METHODS = ("majority", "borda", "schulze_condorcet", "copeland", "minimax", "instant_runoff")
# Method, voters, options, and how often to run it; the best time counts on both sides.
CASES = [
    *((method, 1_000, 10, 10) for method in METHODS),
    *((method, 100_000, 20, 2) for method in ("borda", "schulze_condorcet", "instant_runoff")),
    ("kemeny_young", 1_001, 8, 2),
]


def rankings(voters, options):
    chance = random.Random(voters)
    return [chance.sample(range(options), options) for _ in range(voters)]


def best_of(runs, work, *arguments):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - started)
    return min(times), result


def time_cases(count):
    lists = {size: rankings(*size) for size in {case[1:3] for case in CASES}}
    timed = []
    for method, voters, options, runs in CASES:
        count(method, rankings(10, 4))
        timed.append(best_of(runs, count, method, lists[voters, options]))
    return timed


def count_with_peer(method, lists):
    from pref_voting import voting_methods
    from pref_voting.profiles import Profile

    name = {"majority": "plurality", "schulze_condorcet": "beat_path"}.get(method, method)
    return [int(winner) for winner in getattr(voting_methods, name)(Profile(lists))]


def count(method, lists):
    from vieraugen.council import Ballots, aggregate

    return aggregate(Ballots.from_rankings(lists, len(lists[0])), method)["winners"]


def counting():
    peer = subprocess.run([PEER, "-I", __file__, "--peer"], capture_output=True, check=True)
    theirs = json.loads(peer.stdout)
    print("| count | voters × options | Vieraugen | pref_voting | ratio | same winners |")
    print("|---|--:|--:|--:|--:|---|")
    for case, (ours, winners), (other, expected) in zip(
        CASES, time_cases(count), theirs, strict=True
    ):
        method, voters, options, _ = case
        times = f"{ours * 1000:.2f} ms | {other * 1000:.0f} ms | {other / ours:.0f}×"
        same = "yes" if winners == expected else "NO"
        print(f"| {method} | {voters:,} × {options} | {times} | {same} |")
    # Every option is in one cycle, so none can be set aside before the search.
    cycle = [[(start + step) % 15 for step in range(15)] for start in range(15)] * 67
    seconds, _ = best_of(3, count, "kemeny_young", cycle)
    print(f"| kemeny_young, all in one cycle | 1,005 × 15 | {seconds * 1000:.2f} ms | | | |")


def validation():
    from vieraugen.council import ResponseValidator

    reason = "The feature is well tested, and the risk is low. "
    replies = {
        "JSON": lambda times: json.dumps({"response": 2, "reasoning": reason * times}),
        "labelled": lambda times: f"response: 2 reasoning: {reason * times}",
        "informal": lambda times: f"I choose option 2. {reason * times}",
        "unreadable": lambda times: '{"response": <think> {{ 1 or 2? reasoning: "\\"   ' * times,
    }
    validate = ResponseValidator(3, strict=False).validate
    print("\n| reply to validate | one sentence | 100 kB | 1 MB |\n|---|--:|--:|--:|")
    for name, reply in replies.items():
        sizes = ((1, 200), (2_040, 5), (20_400, 5))
        times = (best_of(runs, validate, reply(times))[0] for times, runs in sizes)
        print(f"| {name} | {' | '.join(f'{seconds * 1000:.3f} ms' for seconds in times)} |")


def side_by_side():
    from vieraugen.council import Agent, synthesize_structured
    from vieraugen.models import ScriptedModel

    def vote(agents):
        slow = ScriptedModel(otherwise={"response": 1, "reasoning": "Tested."}, delay=0.5)
        return synthesize_structured("Ship it?", ["Yes", "No"], [Agent(slow)] * agents)

    one, five = (best_of(2, vote, agents)[0] for agents in (1, 5))
    print("\n| scripted agents that take 0.5 s | one | five | ratio |\n|---|--:|--:|--:|")
    print(f"| a whole vote | {one:.3f} s | {five:.3f} s | {five / one:.2f}× |")


if __name__ == "__main__":
    if "--peer" in sys.argv:
        json.dump(time_cases(count_with_peer), sys.stdout)
    elif not PEER.exists():
        sys.exit("pref_voting is not installed: see tests/council/oracle.py")
    else:
        counting()
        validation()
        side_by_side()

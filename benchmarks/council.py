"""The council's counting beside pref_voting's, the validator's speed, and agents side by side.

    python benchmarks/council.py

pref_voting runs in a virtualenv of its own (see tests/council/oracle.py), where this same file
times it, on the same seeded lists. Both sides start from Python lists and are warmed up first.
Accuracy needs a model, and has its own script: council_accuracy.py.
"""

import json
import random
import sys

from harness import PREF_VOTING, head, ms, output_of, row, seconds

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
    return min(seconds(work, *arguments) for _ in range(runs))


def time_cases(count):
    lists = {size: rankings(*size) for size in {case[1:3] for case in CASES}}
    timed = []
    for method, voters, options, runs in CASES:
        winners = count(method, lists[voters, options])
        timed.append((best_of(runs, count, method, lists[voters, options]), winners))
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
    theirs = json.loads(output_of(PREF_VOTING, "-E", __file__, "--peer"))
    head("count", "voters × options", "Vieraugen", "pref_voting", "times as fast", "same winners")
    for case, (ours, winners), (other, expected) in zip(
        CASES, time_cases(count), theirs, strict=True
    ):
        method, voters, options, _ = case
        times = f"{ours * 1000:.2f} ms", ms(other), f"{other / ours:.0f}"
        row(method, f"{voters:,} × {options}", *times, "yes" if winners == expected else "NO")
    # Every option is in one cycle, so none can be set aside before the search.
    cycle = [[(start + step) % 15 for step in range(15)] for start in range(15)] * 67
    hardest = best_of(3, count, "kemeny_young", cycle)
    row("kemeny_young, all in one cycle", "1,005 × 15", ms(hardest), "", "", "")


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
    head("reply to validate", "one sentence", "100 kB", "1 MB")
    for name, reply in replies.items():
        sizes = ((1, 200), (2_040, 5), (20_400, 5))
        times = (best_of(runs, validate, reply(times)) for times, runs in sizes)
        row(name, *(f"{taken * 1000:.3f} ms" for taken in times))


def side_by_side():
    from vieraugen.council import Agent, synthesize_structured
    from vieraugen.models import ScriptedModel

    def vote(agents):
        slow = ScriptedModel(otherwise={"response": 1, "reasoning": "Tested."}, delay=0.5)
        return synthesize_structured("Ship it?", ["Yes", "No"], [Agent(slow)] * agents)

    one, five = (best_of(2, vote, agents) for agents in (1, 5))
    head("scripted agents that take 0.5 s", "one", "five", "ratio")
    row("a whole vote", ms(one), ms(five), f"{five / one:.2f}")


if __name__ == "__main__":
    if "--peer" in sys.argv:
        json.dump(time_cases(count_with_peer), sys.stdout)
    elif not PREF_VOTING.exists():
        sys.exit("pref_voting is not installed: see tests/council/oracle.py")
    else:
        counting()
        validation()
        side_by_side()

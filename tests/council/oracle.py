"""pref_voting, as an independent count to compare with.

It needs older NumPy and filelock than we do, so it lives in a virtualenv of its own, where this
file runs as a script: jobs on standard input, each job's winners by method on standard output.

    make .venv-oracle/installed
"""

import json
import os
import subprocess
import sys
from pathlib import Path

PYTHON = Path(
    os.environ.get("PREF_VOTING_PYTHON") or Path(__file__).parents[2] / ".venv-oracle/bin/python"
)
MISSING = "pref_voting is not installed: see tests/council/oracle.py"
MOST_KEMENY_OPTIONS = 9


def winners_of(jobs):
    """A job is {"file": a PrefLib file} or {"rankings": …, "counts": …, "size": …}."""
    done = subprocess.run(
        [PYTHON, "-I", __file__], input=json.dumps(jobs), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _profile(job):
    from pref_voting.io.readers import preflib_to_profile
    from pref_voting.profiles import Profile
    from pref_voting.profiles_with_ties import ProfileWithTies

    if "file" in job:
        profile = preflib_to_profile(job["file"], include_cmap=True, use_cand_names=False)
    elif all(len(ranking) == job["size"] for ranking in job["rankings"]):
        return Profile([[tied[0] for tied in r] for r in job["rankings"]], job["counts"])
    else:
        places = [{o: place for place, tied in enumerate(r) for o in tied} for r in job["rankings"]]
        profile = ProfileWithTies(places, job["counts"], candidates=list(range(job["size"])))
    if isinstance(profile, ProfileWithTies):
        profile.use_extended_strict_preference()
    return profile


def _count(job):
    from pref_voting import voting_methods as peer

    profile = _profile(job)
    found = {
        "borda": peer.borda(profile),
        "copeland": peer.copeland(profile),
        "minimax": peer.minimax(profile),
        "schulze_condorcet": peer.beat_path(profile),
        "instant_runoff": peer.instant_runoff(profile),
    }
    # It tries every order of equal margins, and this form gives up where those are too many.
    ranked_pairs = peer.ranked_pairs_with_test(profile)
    if not ranked_pairs and len(smith := peer.top_cycle(profile)) <= 7:
        # Options outside the Smith set cannot affect the method, and without them it can finish.
        ranked_pairs = peer.ranked_pairs(profile, smith, algorithm="from_stacks")
    if ranked_pairs:
        found["ranked_pairs"] = ranked_pairs
    if profile.num_cands <= MOST_KEMENY_OPTIONS:
        found["kemeny_young"] = peer.kemeny_young(profile)
    try:
        found["majority"] = peer.plurality(profile)
    except ValueError:  # it refuses shared first places, but can split them when asked to
        scores = profile.tops_scores(score_type="split")
        found["majority"] = [c for c in scores if scores[c] > max(scores.values()) - 1e-9]
    numbers = sorted(profile.candidates)
    return {name: sorted(map(numbers.index, winners)) for name, winners in found.items()}


if __name__ == "__main__":
    json.dump([_count(job) for job in json.load(sys.stdin)], sys.stdout)

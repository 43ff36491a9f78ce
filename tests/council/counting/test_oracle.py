import random

import pytest

from tests.council import oracle
from vieraugen.council import Ballots, aggregate, read_election

pytestmark = pytest.mark.skipif(not oracle.PYTHON.exists(), reason=oracle.MISSING)


def random_job(chance):
    """Few voters, so that ties abound. Every other profile has tied and omitted options."""
    size, loose = chance.randint(2, 5), chance.random() < 0.5
    rankings = []
    for _ in range(chance.randint(1, 9)):
        ranking = []
        for option in chance.sample(range(size), chance.randint(1, size) if loose else size):
            if ranking and loose and chance.random() < 0.25:
                ranking[-1].append(option)
            else:
                ranking.append([option])
        rankings.append(ranking)
    return {"rankings": rankings, "counts": [chance.randint(1, 3) for _ in rankings], "size": size}


@pytest.mark.parametrize("profiles", [200, pytest.param(3000, marks=pytest.mark.soak)])
def test_winners_equal_pref_votings_on_random_profiles(profiles):
    chance = random.Random(profiles)
    jobs = [random_job(chance) for _ in range(profiles)]
    for job, expected in zip(jobs, oracle.winners_of(jobs), strict=True):
        ballots = Ballots.from_rankings(job["rankings"], job["size"], job["counts"])
        assert len(expected) == 8
        assert {m: aggregate(ballots, m)["winners"] for m in expected} == expected, job


@pytest.mark.soak
def test_winners_equal_pref_votings_in_real_elections(shared_data):
    files = sorted(shared_data.glob("elections/*.[st]o[ci]"))
    assert files
    for file, expected in zip(
        files, oracle.winners_of([{"file": str(f)} for f in files]), strict=True
    ):
        ballots = read_election(file).ballots
        assert "ranked_pairs" in expected, file.name
        assert {m: aggregate(ballots, m)["winners"] for m in expected} == expected, file.name

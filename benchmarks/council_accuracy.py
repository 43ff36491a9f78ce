"""One agent beside a council of five with shuffled options, on the configured model.

    python benchmarks/council_accuracy.py [JOURNAL [QUESTIONS.jsonl...]]

It takes 40 seeded questions from each file, by default the public sets. That is 200 model calls a
file, unless JOURNAL already holds the votes: then they are only counted again. The agents give no
reasons, to save time.
"""

import sys
from pathlib import Path
from statistics import fmean

from harness import PUBLIC_DATA, head, row, scratch

from vieraugen.council import Agent, run_study


def main(journal, *files):
    agents = [Agent(name=f"agent {n}", reason_length=0, background=True) for n in range(1, 6)]
    compared = "one agent: mean (worst, best)", "council of five", "ties"
    head("40 questions of", *compared, "calls saved by stopping early", "same winners")
    for file in map(Path, files or sorted(PUBLIC_DATA.glob("questions/*.jsonl"))):
        report = run_study(file, agents, journal=journal, sample=40, shuffle=True)
        *alone, council, early = report.rows
        single = [agent.accuracy for agent in alone]
        row(
            file.stem,
            f"{fmean(single):.1%} ({min(single):.1%}, {max(single):.1%})",
            f"{council.accuracy:.1%}",
            council.ties,
            f"{1 - early.calls / council.calls:.1%} of {council.calls}",
            "yes" if early.decisions == council.decisions else "NO",
        )


if __name__ == "__main__":
    with scratch() as folder:
        main(*sys.argv[1:] or [folder / "votes.jsonl"])

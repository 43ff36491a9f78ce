"""A study's votes on disk, each written as it arrives, to resume or recount a run."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from vieraugen.council.council import Council
from vieraugen.council.files import json_lines
from vieraugen.council.votes import Question, Vote
from vieraugen.errors import BadInput


class Journal:
    """Without a path, votes are kept in memory only."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.votes: dict[str, Vote] = {}
        if path and path.exists():
            self._read(path)

    def add(self, key: str, vote: Vote) -> None:
        self.votes[key] = vote
        # A vote lost to an outage is asked for again in the next run.
        if self._path and not vote.model_failed:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"key": key, "vote": asdict(vote)}) + "\n")

    def _read(self, path: Path) -> None:
        from pydantic import TypeAdapter, ValidationError

        whole, newline, last = path.read_bytes().rpartition(b"\n")
        if last and b'{"key": '.startswith(last[:8]):
            # The process was killed while writing this line.
            with path.open("r+b") as file:
                file.truncate(len(whole + newline))
        adapter = TypeAdapter(Vote)
        for line, entry in json_lines(path):
            try:
                self.votes[entry["key"]] = adapter.validate_python(entry["vote"])
            except (KeyError, ValidationError):
                raise BadInput("council.bad_journal", file=path, line=line) from None


def key_of(council: Council, seat: int, question: Question) -> str:
    """Changes with anything that could change the vote, so that a stale one is never reused."""
    agent = council.agents[seat]
    asked = (asdict(question), council.rules.ballot, council.order_for(seat, question))
    voter = (council.names[seat], agent.model.name, agent.role, agent.temperature)
    reading = (agent.reason_length, agent.strict, agent.max_retries)
    return hashlib.sha256(json.dumps([asked, voter, reading]).encode()).hexdigest()[:24]

"""Results as files: JSON Lines, which can be loaded and recounted, and CSV for a spreadsheet."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from vieraugen.council.decision import Decision, recount
from vieraugen.council.minutes import Minutes
from vieraugen.decoding import decode
from vieraugen.errors import BadInput

COLUMNS = (
    *("question", "method", "decision", "agent", "model", "round", "counted", "weight", "choice"),
    *("utilities", "order_shown", "reasoning", "abstained", "retries", "calls"),
)


def save(results: Decision | Iterable[Decision], path: Path | str) -> None:
    """The name's ending, `.jsonl` or `.csv`, chooses the format."""
    path = Path(path)
    if path.suffix.lower() not in (".jsonl", ".csv"):
        raise BadInput("council.bad_suffix", file=path)
    listed: list[Any] = [results] if isinstance(results, Mapping) else list(results)
    path.write_bytes(as_csv(listed) if path.suffix.lower() == ".csv" else as_json_lines(listed))


def load(path: Path | str) -> list[Decision]:
    """Each saved result is counted again from its ballots, not taken on trust."""
    results = []
    for line, saved in json_lines(Path(path)):
        try:
            results.append(recount(saved))
        except BadInput as error:
            raise BadInput("council.at_line", file=path, line=line, cause=error.text) from None
    return results


def as_json_lines(results: Iterable[Decision]) -> bytes:
    return "".join(json.dumps(result, ensure_ascii=False) + "\n" for result in results).encode()


def as_csv(results: Iterable[Decision]) -> bytes:
    """One row per vote."""
    text = io.StringIO()
    rows = (row for result in results for row in _rows(result))
    inert = ([f"'{c}" if str(c).startswith(tuple("=+-@\t\r")) else c for c in row] for row in rows)
    csv.writer(text).writerows([COLUMNS, *inert])
    return text.getvalue().encode("utf-8-sig")


def _rows(result: Decision) -> Iterator[tuple[object, ...]]:
    minutes = Minutes.from_plain(result["minutes"])
    for stands, votes in ((False, minutes.superseded), (True, minutes.votes)):
        for vote in votes:
            yield (
                result["question"],
                result["method"],
                result["decision"],
                vote.agent,
                vote.model,
                vote.round,
                int(stands and not vote.abstained),
                vote.weight,
                " = ".join(result["options"][option] for option in vote.favourites),
                vote.utilities and json.dumps(vote.utilities),
                json.dumps(vote.order_shown),
                vote.reasoning,
                vote.abstained and vote.abstained.en,
                vote.retries,
                vote.calls,
            )


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in lines_of(path):
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            entry = None
        if not isinstance(entry, dict):
            raise BadInput("council.not_json", file=path, line=number)
        yield number, entry


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""

    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadInput("council.unreadable", file=path, cause=error.strerror) from None
    text = decode(content).text
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            yield number, line.strip()

"""A check on the supervisor: how well a plan fits a request, going by labelled requests.

It is naive Bayes over pieces of words, so endings, compounds and typing errors matter little. It
errs about as often as a small model does, but on other requests.
"""

import math
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

Names = tuple[str, ...]
_PIECE = 4
_SMOOTHING = 0.3


class Phrasings:
    def __init__(self, requests: Mapping[Names, Sequence[str]]) -> None:
        self._requests = requests
        seen: dict[str, Counter[Names]] = defaultdict(Counter)
        sizes = Counter[Names]()
        for names, texts in requests.items():
            for piece, count in Counter(p for text in texts for p in _pieces(text)).items():
                seen[piece][names] = count
                sizes[names] += count
        self._seen = dict(seen)
        self._unseen = {n: -math.log(size / _SMOOTHING + len(seen)) for n, size in sizes.items()}

    def fit(self, request: str) -> dict[Names, float]:
        """The log-likelihood of the request under each plan, best first."""
        known = [self._seen[piece] for piece in _pieces(request) if piece in self._seen]
        scores = {names: len(known) * unseen for names, unseen in self._unseen.items()}
        for counts in known:
            for names, count in counts.items():
                scores[names] += math.log1p(count / _SMOOTHING)
        return dict(sorted(scores.items(), key=lambda pair: (-round(pair[1], 6), pair[0])))

    def closest(self, request: str, names: Names, most: int) -> list[str]:
        """The plan's requests that share the most telling pieces with this one."""
        own = _pieces(request)

        def likeness(text: str) -> float:
            pieces = _pieces(text)
            shared = math.fsum(1 / len(self._seen[piece]) for piece in own & pieces)
            return shared / math.sqrt(len(pieces))

        return sorted(self._requests.get(names, ()), key=likeness, reverse=True)[:most]


@cache
def phrasings_in(*files: Path) -> Phrasings:
    """A file's keys are the names of a plan's tools, and its values requests, one to a line."""
    requests: dict[Names, list[str]] = defaultdict(list)
    for file in files:
        for names, lines in tomllib.loads(file.read_text("utf-8")).items():
            requests[tuple(names.split())] += lines.splitlines()
    return Phrasings(requests)


def _pieces(text: str) -> set[str]:
    words = re.findall(r"\w+|[€?%@]", re.sub(r"\d+", "0", text.casefold()))
    padded = [f" {word} " for word in words]
    parts = {word[i : i + _PIECE] for word in padded for i in range(len(word) - _PIECE + 1)}
    pairs = {f"{one}_{other}" for one, other in zip(["", *words], words, strict=False)}
    return {*words, *parts, *pairs}

"""A check on the supervisor: how well a plan fits a request, going by labelled requests.

It is logistic regression over pieces of words, so endings, compounds and typing errors matter
little. It errs about as often as a small model does, but on other requests.
"""

import math
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vieraugen.assistant.routing import Names

Vector = tuple[NDArray[np.intp], NDArray[np.float64]]
_PIECE = 4
# One for each pass of gradient descent. More passes only learn the phrasings by heart.
_STEP_SIZES = (4, 2)


class Phrasings:
    def __init__(self, requests: Mapping[Names, Sequence[str]]) -> None:
        self._requests, self._plans = requests, sorted(requests)
        labelled = [(t, plan) for plan, names in enumerate(self._plans) for t in requests[names]]
        # Each text is cut up twice: all the pieces at once would take 25 MB.
        counts = Counter(piece for text, _ in labelled for piece in _pieces(text))
        self._rows = {piece: row for row, piece in enumerate(counts)}
        self._rarity = 1 + np.log(len(labelled) / np.array(list(counts.values())))
        self._weights = np.zeros((len(counts), len(self._plans)))
        vectors = [(self._vector(_pieces(text)), plan) for text, plan in labelled]
        shuffle = random.Random(0).shuffle
        for step_size in _STEP_SIZES:
            shuffle(vectors)
            for (rows, values), plan in vectors:
                odds = np.exp(values @ self._weights[rows])
                error = odds / odds.sum()
                error[plan] -= 1
                self._weights[rows] -= np.outer(step_size * values, error)

    def fit(self, request: str) -> dict[Names, float]:
        """The log-odds of each plan, best first."""
        rows, values = self._vector(_pieces(request))
        scores = zip(self._plans, (values @ self._weights[rows]).tolist(), strict=True)
        return dict(sorted(scores, key=lambda pair: -pair[1]))

    def closest(self, request: str, names: Names, most: int) -> list[str]:
        """The plan's requests that share the most telling pieces with this one."""
        own = dict(zip(*self._vector(_pieces(request)), strict=True))

        def likeness(text: str) -> float:
            other = zip(*self._vector(_pieces(text)), strict=True)
            return math.fsum(own.get(row, 0) * value for row, value in other)

        return sorted(self._requests.get(names, ()), key=likeness, reverse=True)[:most]

    def _vector(self, pieces: Sequence[str]) -> Vector:
        rows = np.array([self._rows[piece] for piece in pieces if piece in self._rows], np.intp)
        rarity = self._rarity[rows]
        return rows, rarity / math.sqrt(rarity @ rarity or 1)


@cache
def phrasings_in(*files: Path) -> Phrasings:
    """A file's keys are the names of a plan's tools, and its values requests, one to a line."""
    requests: dict[Names, list[str]] = defaultdict(list)
    for file in files:
        for names, lines in tomllib.loads(file.read_text("utf-8")).items():
            requests[tuple(names.split())] += lines.splitlines()
    return Phrasings(requests)


def _pieces(text: str) -> list[str]:
    words = re.findall(r"\w+|[€?%@]", re.sub(r"\d+", "0", text.casefold()))
    padded = [f" {word} " for word in words]
    parts = {word[i : i + _PIECE] for word in padded for i in range(len(word) - _PIECE + 1)}
    pairs = {f"{one}_{other}" for one, other in zip(["", *words], words, strict=False)}
    return sorted({*words, *parts, *pairs})

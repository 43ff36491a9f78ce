"""How many requests one address may make in a minute, to this process."""

import math
import time
from collections import Counter
from collections.abc import Callable


class Allowance:
    """Counts are dropped each minute, so memory is bounded. Only the event loop calls it."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._counts: Counter[str] = Counter()
        self._ends = -math.inf

    def wait_for(self, address: str) -> int:
        """Counts one request. 0 if it may pass, or else the seconds until the next one may."""
        now = self._clock()
        if now >= self._ends:
            self._counts, self._ends = Counter(), now + 60
        self._counts[address] += 1
        return 0 if self._counts[address] <= self._per_minute else math.ceil(self._ends - now)

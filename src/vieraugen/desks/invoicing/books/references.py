"""Invoice numbers in a transfer's purpose or a request, however people space and cut them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_RUN = re.compile(r"[A-Z]+|[0-9]+")
_DATE = re.compile(r"(?<![\d.])\d\d?\.\d\d?\.(?:20)?\d\d(?![\d.]\d)")
_MOST_RUNS = 7
# A shorter number, such as 1042, may as well be a customer number or a year.
_TELLING = 6


def squeezed(number: str) -> str:
    return "".join(_RUN.findall(number.upper()))


def is_telling(number: str) -> bool:
    return len(squeezed(number)) >= _TELLING


class Numbers:
    """Finds "RE-2027-0012" in "re 2027 0012" and "Rg.Nr.2027-0012", but not in "RE-2027-00123"."""

    def __init__(self, numbers: Iterable[str]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._digits: dict[str, list[str]] = defaultdict(list)
        for number in numbers:
            self._whole[squeezed(number)].append(number)
            if is_telling(digits := re.sub(r"\D", "", number)):
                self._digits[digits].append(number)

    def named_in(self, text: str) -> list[str]:
        found = []
        for prefix, spelling in _spellings(text):
            # Under another prefix, such as an offer's, the same digits are another number.
            bare = [n for n in self._digits.get(spelling, []) if _may_precede(prefix, n)]
            numbers = self._whole.get(spelling) or bare
            if len(numbers) == 1:
                found.append(numbers[0])
        return list(dict.fromkeys(found))


def _may_precede(prefix: str, number: str) -> bool:
    return not prefix or prefix[0] == "R" or prefix.endswith(("NR", "NO")) or prefix in number


def _spellings(text: str) -> Iterator[tuple[str, str]]:
    """Every few runs of letters or digits in a row, with the letters hyphenated before them."""
    plain = _DATE.sub(" X ", text[:5000].upper())
    runs = list(_RUN.finditer(plain))
    for start, run in enumerate(runs):
        joined = re.search(r"([A-Z]+)-$", plain[max(run.start() - 12, 0) : run.start()])
        for end in range(start + 1, min(start + _MOST_RUNS, len(runs)) + 1):
            yield joined[1] if joined else "", "".join(r[0] for r in runs[start:end])

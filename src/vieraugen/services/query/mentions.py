"""Where a request names a dataset's fields and values, whatever the ending or the spelling."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from vieraugen.services.query.dataset import Dataset, Field

Span = tuple[int, int]
_WORD = re.compile(r"[^\W_]+")
_UMLAUTS = str.maketrans({"ä": "a", "ö": "o", "ü": "u"})
_ENDING = re.compile(r"(?<=\w{3})(?:e[mnrs]?|s|n)$")
# These would become another word: "offen", "du", "wer", "gross".
_OWN_STEMS = {word: word for word in ("offer", "öffne", "öffnen", "due", "were", "groß")}
_OWN_STEMS |= {"offers": "offer", "off": "of"}
_SUPERLATIVE = re.compile(
    r"\b(?:\w{2,}[sß]te[mnrs]?|\w{2,}est|(?:zu)?letzt\w*|last|first|top|best|worst|"
    r"(?:most|least)(?: recent| expensive| costly)?|recent)\b"
    r"(?! (?:\w+ )?(?:Tage|Woche|Monat|Quartal|Jahr|days|week|month|quarter|year))",
    re.IGNORECASE,
)
_SHORTEST_UNPROMPTED_VALUE = 4
_SHORTEST_RESPELT = 5
_WHICH_ONE = re.compile(r"(?i)\b(?:welche[rs]?|which)\b")


@dataclass(frozen=True)
class Mention:
    """A field, or with `values` some of its values, named between `start` and `end`."""

    field: Field
    start: int
    end: int
    values: tuple[str, ...] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end


def stem(word: str) -> str:
    if own := _OWN_STEMS.get(word.lower()):
        return own
    plain = re.sub(r"([aou])e", r"\1", word.casefold().translate(_UMLAUTS))
    return _ENDING.sub("", _ENDING.sub("", plain))


@lru_cache(maxsize=4096)  # A dataset's own words come again with every question.
def stems(text: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in _WORD.findall(text))


def names_an_extreme(text: str) -> bool:
    """Whether it can be asking for one record only: the latest, the dearest, the best."""
    return bool(_SUPERLATIVE.search(text))


def extremes(text: str) -> list[Span]:
    """Where it says so. A capital within a sentence makes it a name, as in "Team West"."""
    found = _SUPERLATIVE.finditer(text)
    return [word.span() for word in found if word[0].islower() or not word.start()]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


class Mentions:
    def __init__(self, dataset: Dataset, text: str) -> None:
        self._dataset, self._text = dataset, text
        self._words = list(_WORD.finditer(text))
        self._stems = _respelt(dataset, stems(text))
        self.fields = _longest(
            Mention(field, *span)
            for field in dataset.fields
            for span in self.spans([field.name, field.label.de, field.label.en, *field.words])
        )
        self.values = _longest(m for field in dataset.fields for m in self._values_of(field))

    def spans(self, phrases: Iterable[str]) -> Iterator[Span]:
        for wanted in filter(None, dict.fromkeys(map(stems, phrases))):
            if wanted[0] not in self._stems:
                continue
            for index in range(len(self._stems)):
                if self._stems[index : index + len(wanted)] == wanted:
                    yield self._words[index].start(), self._words[index + len(wanted) - 1].end()

    def _values_of(self, field: Field) -> Iterator[Mention]:
        for choice in field.choices:
            for span in self.spans(choice.words):
                yield Mention(field, *span, choice.values)
        for value in field.known:
            for span in self.spans([value]):
                yield Mention(field, *span, (value,))

    def unmistakable(self) -> list[Mention]:
        """Values that are meant as a filter whatever the model says. "Other" or "IN" may not be."""

        def as_written(mention: Mention) -> bool:
            written = self._text[mention.start : mention.end]
            distinctive = len(written) >= _SHORTEST_UNPROMPTED_VALUE and not written.islower()
            exact = mention.start > 0 and distinctive and written == mention.values[0]
            return exact or len(stems(written)) > 1

        return [
            mention
            for mention in self.values
            if (mention.field.choices or as_written(mention))
            and not any(_inside(mention, named) for named in self.fields)
        ]

    def drop_states_that_name_a_date(self) -> None:
        """In "im Mai eingegangen" the word says which date is meant, and is no status."""
        dates = (field for field in self._dataset.fields if field.kind == "date")
        verbs = {stems(word)[0] for field in dates for word in field.words}
        if not any(named.field.choices for named in self.fields):
            self.values = [
                mention
                for mention in self.values
                if not (
                    mention.field.choices and stem(self._text[mention.start : mention.end]) in verbs
                )
            ]

    def single_out_one(self) -> bool:
        """As in "the dearest open claim": a superlative, and then a row in the singular."""
        one = "|".join(self._dataset.one and (*self._dataset.one, r"\bone"))
        follows = re.compile(rf"(?i)(?: \w+)? \w*(?:{one})\b(?! (?:amounts?|costs?|numbers?))")
        ends = [end for _, end in extremes(self._text)]
        ends += [which.end() for which in _WHICH_ONE.finditer(self._text) if ends]
        return bool(one) and any(follows.match(self._text, end) for end in ends)

    def nearest(self, start: int, end: int, kinds: Sequence[str]) -> Mention | None:
        """The field that a number or date belongs to: just after it, or a few words before it."""
        fitting = [mention for mention in self.fields if mention.field.kind in kinds]
        after = [m for m in fitting if m.start >= end and not self._text[end : m.start].strip()]
        before = [
            m for m in fitting if m.end <= start and len(stems(self._text[m.end : start])) <= 3
        ]
        return after[0] if after else before[-1] if before else None


def _respelt(dataset: Dataset, written: tuple[str, ...]) -> tuple[str, ...]:
    """A long word that is one slip away from a status or a field's name is taken for it."""
    from rapidfuzz import process
    from rapidfuzz.distance import DamerauLevenshtein

    fields = dataset.fields
    words = [word for field in fields for choice in field.choices for word in choice.words]
    words += [word for field in fields for word in (field.name, *field.words)]
    known = dict.fromkeys(stems(" ".join(words)))

    def respelt(word: str) -> str:
        if len(word) < _SHORTEST_RESPELT or word in known:
            return word
        alike = [o for o in known if o[0] == word[0] and len(o) > _SHORTEST_RESPELT]
        near = process.extractOne(word, alike, scorer=DamerauLevenshtein.distance, score_cutoff=1)
        return near[0] if near else word

    return tuple(map(respelt, written))


def _inside(one: Mention, other: Mention) -> bool:
    longer = other.end - other.start > one.end - one.start
    return longer and overlap(one.span, other.span)


def _longest(mentions: Iterable[Mention]) -> list[Mention]:
    """A name of two words hides a name that is one of them."""
    found = sorted(mentions, key=lambda mention: mention.start)
    return [m for m in found if not any(_inside(m, other) for other in found)]

"""The words of a request that name no field and no value, and are looked for in the rows' text."""

import re
from collections.abc import Iterator, Sequence

from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.mentions import Span, overlap, stem, stems
from vieraugen.services.query.query import ANY_TEXT, Filter, Test, containing, has_rows
from vieraugen.store.database import Db

_NEGATION = re.compile(
    r"(?i)\b(?:nicht?|kein\w*|ohne|au(?:ß|ss)er|not|(?:have|has|is|are|did)nt|"
    r"no|non|except|exclud\w+|without|\w+n['’]t|"
    r"never|nie|drop|hide|skip|ignor\w+|minus|leave out|take out|filter out|other than)\b"
)
_DISMISSED = re.compile(
    r"(?i)(?: \w+){0,2} (?:raus|heraus|weg(?:lassen)?|ausblenden|ausgenommen|excluded)\W*$"
)
_EXCEPTION = re.compile(r"(?i)\b(?:but|apart|other|outside|leave|bis auf|ausge\w+|abzüglich|weg)\b")
_FILLER = (
    "der die das dem ein alle unser mit aus von vom in im an für bei und oder nur noch je pro nach "
    "the a all our with from for of at by per and or only still each nicht not kein ohne außer "
    "mehr schon bereits yet been already davon diese that those these them"
)
# What questions are made of, and nobody searches for.
_IDLE = (
    "sie mal auch doch uns wir mir ich ist sind hat haben "
    "gibt gab es wurde wurden bitte zeig zeige insgesamt gerade "
    "aktuell derzeit bisher frau herr herrn firma geld us we me my is are was were have has do did "
    "any there please show currently now so far mr mrs ms s t haven hasn isn aren money to on ones "
    "been be being had full fully completely yet vollständig komplett ganz eigentlich denn "
    "momentan value worth total sum average size wert summe gesamtsumme gesamtwert höhe volumen "
    "new neu neue neuen liegen liegt stehen steht everything anything alles etwas sämtliche "
    "as als into would like da"
)
_INTRODUCED = re.compile(
    r"(?i)\b(?:in|aus|von|bei|für|an|mit|wegen|und|oder|from|for|of|to|with|at|and|or) "
    r"(?:(?:de[mnr]|die|the|frau|herrn?|mrs?|ms|firma)\.? )*(?=(?P<name>[^\W\d]{4,}))"
)
_MOST_INTRODUCED = 5
_TERSE = 4
_WORD = re.compile(r"[^\W_]{1,40}")
_JOINT = r"(?:,? (?:und|oder|and|or) |, )"
_NEXT_IN_LIST = re.compile(rf"(?i)\S*{_JOINT}(?:(?:in|aus|an|von|for|from|to) )?")


def is_idle(word: str) -> bool:
    return word.casefold() in f"{_IDLE} {_FILLER}".split()


class SearchWords:
    def __init__(self, dataset: Dataset, text: str) -> None:
        self._dataset, self._text = dataset, text
        self._filler, self._nouns = set(stems(_FILLER)), set(stems(" ".join(dataset.words)))
        self.noise = self._filler | self._nouns
        self.exclude_some = bool(_NEGATION.search(text) or _EXCEPTION.search(text))
        self.name_the_rows = bool(set(stems(text)) & self._nouns)

    def introduced(self, db: Db, taken: Sequence[Span]) -> Iterator[Span]:
        """The "Bonn" of "aus Bonn" and the "Hagel" of "Hagelschäden" select, if rows have them."""
        named = [found.span("name") for found in _INTRODUCED.finditer(self._text)]
        named += [w.span() for w in _WORD.finditer(self._text) if self._sought(w.span()) != w[0]]
        # A terse request has no prepositions.
        words = list(_WORD.finditer(self._text))
        named += [w.span() for w in words[1:] if len(words) <= _TERSE and len(w[0]) > _TERSE]
        for name in list(dict.fromkeys(named))[:_MOST_INTRODUCED]:
            span = self._unexplained(name, taken)
            if span and has_rows(db, self._dataset, containing(self._sought(span))):
                yield span

    def negated(self, span: Span) -> bool:
        """The model often quotes "nicht abgelehnt" whole, as something to select."""
        before = self._text[: span[0]]
        if last := list(_NEGATION.finditer(before))[-1:]:
            between = _WORD.findall(before, last[0].end())
            if len(between) < 3 and all(is_idle(w) or stem(w) in self._filler for w in between):
                return True
        shown = re.search(r"(?i)\b(?:such|find|gib|hol|zieh)", before)
        return bool(_DISMISSED.match(self._text, span[1]) and not shown)

    def filters(
        self, quoted: Sequence[Span], excluded: Sequence[Span], explained: Sequence[Span]
    ) -> list[Filter]:
        """The words of a list are alternatives: no claim is both "in Bonn and Essen"."""
        items = {
            self._unexplained(item, explained) for span in quoted for item in self._items(span)
        }
        groups: list[list[Span]] = []
        for span in sorted(filter(None, items)):
            if groups and _NEXT_IN_LIST.fullmatch(self._text, groups[-1][-1][1], span[0]):
                groups[-1].append(span)
            else:
                groups.append([span])
        filters = []
        for group in groups:
            test: Test = "lacks" if any(overlap(group[0], s) for s in excluded) else "contains"
            filters.append(
                Filter(field=ANY_TEXT, test=test, values=tuple(map(self._sought, group)))
            )
        return list(dict.fromkeys(filters))

    def _items(self, span: Span) -> Iterator[Span]:
        start = span[0]
        for joint in re.compile(_JOINT).finditer(self._text, *span):
            # "Brandt und Partner" is one name.
            if not re.match(r"Partner|Söhne|Sons|Co\b", self._text[joint.end() :]):
                yield start, joint.start()
                start = joint.end()
        yield start, span[1]

    def _unexplained(self, span: Span, explained: Sequence[Span]) -> Span | None:
        words = [
            word
            for word in _WORD.finditer(self._text, *span)
            if not any(overlap(word.span(), other) for other in explained)
            and stems(word[0])[0] not in self.noise
            and not (is_idle(word[0]) or _NEGATION.fullmatch(word[0]))
        ]
        return (words[0].start(), words[-1].end()) if words else None

    def _sought(self, span: Span) -> str:
        """Of "Hagelschäden", only "Hagel" is searched for."""
        rest = self._text[span[0] : span[1]]
        for cut in range(3, len(rest) - 3):
            tail = stems(rest[cut:])
            if len(tail) == 1 and tail[0] in self._nouns:
                return rest[:cut].rstrip("- ").removesuffix("s")
        return rest

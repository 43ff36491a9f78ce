"""Cuts text into passages, and words down to their stems."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from vieraugen.services.contacts.names import fold

# The embedding model was trained on 128 tokens, which is about this much German.
PASSAGE_CHARACTERS = 450
_SHORT_REMAINDER = 100
WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}[.!?]) (?=[A-ZÄÖÜ])")
_LONGEST_WORD, _MOST_TERMS, _SHORTEST_PREFIX = 60, 16, 4
_FILLERS = """
    aber alle als am an auch auf aus bei beim bin bis bitte da das dass dem den der des die du
    durch ein eine einem einen einer eines er es finde für gibt hat haben ich ihr im in ist kann
    können laut man mein meine mir mit muss müssen nach oder sich sie sind so steht suche über um
    und uns unser unsere unserem unseren unserer vom von wann war warum was welche welchem welchen
    welcher welches wem wen wer werden wie wir wird wo zu zum zur
    a about according and any are as at be by can did do does find for from has have how i is it
    me my of on or our please say says search that the there this to us we what when where which
    who why will with you
"""
_STOP_WORDS = frozenset(_FILLERS.split())


def passages_of(text: str) -> list[str]:
    """A short remainder stays with the passage before it, as it would make no sense alone."""
    passages = list(_cut(text))
    if len(passages) > 1 and len(passages[-1]) < _SHORT_REMAINDER:
        passages[-2:] = ["\n".join(passages[-2:])]
    return passages


def _cut(text: str) -> Iterator[str]:
    """Whole lines and sentences, ending at a paragraph's or a sentence's end where one is near."""
    passage = ""
    for line in text.splitlines():
        for piece in _pieces(line.strip()):
            if len(passage) + len(piece) > PASSAGE_CHARACTERS:
                yield passage.strip()
                passage = ""
            passage += f"{piece} "
        passage = passage.rstrip() + "\n" if passage else ""
        is_at_a_pause = not line.strip() or line.rstrip().endswith((".", "!", "?"))
        if is_at_a_pause and len(passage) > PASSAGE_CHARACTERS // 2:
            yield passage.strip()
            passage = ""
    if passage:
        yield passage.strip()


def stems(text: str) -> list[str]:
    return [stem(word) for word in WORD.findall(unicodedata.normalize("NFC", text))]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """German's stemmer for every text, so that index and query agree. It fits English plurals."""
    from snowballstemmer.german_stemmer import GermanStemmer

    # A stemmer holds state, so threads cannot share one.
    folded = "".join(WORD.findall(fold(word)))[:_LONGEST_WORD]
    return str(GermanStemmer().stemWord(folded))


def terms_of(query: str) -> list[str]:
    words = WORD.findall(unicodedata.normalize("NFC", query))
    telling = [word for word in words if word.lower() not in _STOP_WORDS] or words
    return list(dict.fromkeys(filter(None, map(stem, telling))))[:_MOST_TERMS]


def is_prefix(term: str) -> bool:
    """So "Kündigung" finds "Kündigungsfrist". A number, or a short word, must match whole."""
    return len(term) >= _SHORTEST_PREFIX and term.isalpha()


def matches(term: str, word_stem: str) -> bool:
    return word_stem.startswith(term) if is_prefix(term) else word_stem == term


def marked(text: str, query: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is a word that the query asks for."""
    terms = terms_of(query)
    pieces = filter(None, re.split(f"({WORD.pattern})", text))
    return [(piece, any(matches(term, stem(piece)) for term in terms)) for piece in pieces]


def _pieces(line: str) -> Iterator[str]:
    if len(line) <= PASSAGE_CHARACTERS:
        yield from filter(None, [line])
        return
    for sentence in _SENTENCE_END.split(line):
        # In slices, because textwrap is quadratic in the length of one unbroken word.
        for start in range(0, len(sentence), 20_000):
            yield from textwrap.wrap(sentence[start : start + 20_000], PASSAGE_CHARACTERS)

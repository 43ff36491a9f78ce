"""A name, reduced to what stays the same however it is spelt."""

import re
import unicodedata
from dataclasses import dataclass

_LETTERS = {"ä": "ae", "ö": "oe", "ü": "ue", "æ": "ae", "œ": "oe", "ø": "oe"}
_LETTERS |= {"ł": "l", "đ": "d", "ı": "i", "'": "", "’": "", "`": ""}
_SPECIAL_LETTER = re.compile(f"[{''.join(_LETTERS)}]")
_DOTTED_LETTERS = re.compile(r"\b(?:[^\W\d]\. ?)+[^\W\d]\b")
_DOT_AFTER_ONE_LETTER = re.compile(r"\.(?<!\w\w\.)")  # rare, and far quicker to look for
_WORD = re.compile(r"[^\W_]+")
_SALUTATIONS = {
    **dict.fromkeys(["herr", "herrn", "hr", "mr"], "he"),
    **dict.fromkeys(["frau", "fr", "mrs", "ms"], "she"),
    **dict.fromkeys(["firma", "fa", "dr", "prof", "die", "der", "the"], ""),
}
_CONJUNCTIONS = {"und", "and"}
_SPELT_OUT = {"aktiengesellschaft": "ag", "kommanditgesellschaft": "kg", "limited": "ltd"}
_LEGAL_FORMS = frozenset(
    re.findall(
        r"\w+",
        """gmbh ggmbh mbh ag kg kgaa ohg gbr ug haftungsbeschraenkt ek ev eg se co partg mbb vvag
        ltd llc llp plc inc corp sa sas sarl srl spa sl bv nv oy ab aps sro""",
    )
)


@dataclass(frozen=True, slots=True)
class Name:
    """`words` are what the name says, `legal_form` how the firm is constituted."""

    words: tuple[str, ...]
    legal_form: tuple[str, ...]
    salutation: str

    @classmethod
    def read(cls, written: str) -> "Name":
        words = [_SPELT_OUT.get(w, w) for w in words_of(written) if w not in _CONJUNCTIONS]
        salutation = ""
        while len(words) > 1 and words[0] in _SALUTATIONS and words[1] not in _LEGAL_FORMS:
            salutation += _SALUTATIONS[words.pop(0)]
        # A first word is never the legal form: "AB Logistik", "SE Consulting".
        said, legal_form = words[:1], list[str]()
        for word in words[1:]:
            (legal_form if word in _LEGAL_FORMS else said).append(word)
        return cls(tuple(said), tuple(legal_form), salutation)

    @property
    def key(self) -> str:
        return " ".join(["".join(self.words), *self.legal_form])

    def contradicts(self, other: "Name") -> bool:
        """Herr Weber is not Frau Weber."""
        return {self.salutation, other.salutation} == {"he", "she"}


def fold(text: str) -> str:
    """Lower case, with umlauts spelt out and other accents left off."""
    lower = unicodedata.normalize("NFKC", text).casefold()
    spelt_out = _SPECIAL_LETTER.sub(lambda found: _LETTERS[found[0]], lower)
    if spelt_out.isascii():
        return spelt_out
    letters = unicodedata.normalize("NFKD", spelt_out)
    return "".join(c for c in letters if not unicodedata.combining(c))


def words_of(text: str) -> list[str]:
    """Dotted abbreviations, such as "e. V." and "G.m.b.H.", are one word."""
    folded = fold(text)
    if _DOT_AFTER_ONE_LETTER.search(folded):
        folded = _DOTTED_LETTERS.sub(lambda found: re.sub(r"[. ]", "", found[0]), folded)
    return _WORD.findall(folded)

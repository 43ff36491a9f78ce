"""The request without what it is wanted for, which selects no rows, and with compounds apart."""

import re

from vieraugen.services.periods import MONTH
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.mentions import stems

_QUARTER = re.compile(r"(?i)Q[1-4]")
# "I am standing in today. Which claims are open?" is not about today's.
_ABOUT_ONESELF = re.compile(r"(?i)^(?:i['’]m|i am|ich (?:bin|vertrete|habe?|muss))\b[^.,?!]*[.,] ")
_NEAR_DAY = re.compile(r"(?i) (?:today|tomorrow|this week|heute|morgen|diese woche)\b")
_PURPOSE = re.compile(
    r"(?i)\b(?:(?:for|before|ahead of) (?:the|our|my|a|(?:\w+ )?\w+['’]s)|"
    r"(?:für|vor) (?:die|de[mnr]|das|mein\w*|unser\w*)|fürs|zu[mr]) (?:[\w'’]+ ){0,3}?"
    r"(?:\w*(?:meeting|sitzung|besprechung|runde|termin|präsentation)|jour fixe|call|board|boss|"
    r"vorstand|aufsichtsrat|chef(?:in)?|geschäftsführung|geschäftsleitung|management|controlling|"
    r"revision|audit(?:ors?)?|\w*prüfer(?:in)?|steuerberater(?:in)?|accountant|presentation|"
    r"c[ef]o|bafin)\b(?! (?!(?:meeting|on|am)\b)(?-i:[A-ZÄÖÜ]))(?: meeting)?"
    r"(?: (?:on|am|next|nächste\w*) [\w.]+| tomorrow| morgen| today| heute)?"
)


def as_a_question(dataset: Dataset, request: str) -> str:
    """In "Maiumsatz" and "Q3-Schäden", a period stands before one of the dataset's words."""
    words = [*dataset.words, *(word for field in dataset.fields for word in field.words)]
    known = set(map(stems, words))

    def apart(word: re.Match[str]) -> str:
        for cut in range(2, len(word[0]) - 3):
            period, rest = word[0][:cut], word[0][cut:].lstrip("-")
            if (MONTH.fullmatch(period) or _QUARTER.fullmatch(period)) and stems(rest) in known:
                return f"{period} {rest}"
        return word[0]

    request = _ABOUT_ONESELF.sub(lambda sentence: _NEAR_DAY.sub("", sentence[0]), request)
    question = re.sub(" +", " ", _PURPOSE.sub("", request)).strip(" ,:") or request
    return re.sub(r"[\w-]{7,40}", apart, question)

"""Prompts stand in a `prompts.toml` beside the code that uses them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from vieraugen.models import Exchange
from vieraugen.models.schemas import Schema, one_line, one_of

LANGUAGE_NAMES = {"de": "German", "en": "English"}
_WORD = re.compile(r"\w(?:[\w.@/&+-]*\w)?")
_MOST_WORDS = 60
_NAMES_NOTHING = re.compile(
    r"(?i)(?:(?:d(?:e[rnm]|ie|as)|eine?n?|e[rs]|sie|ih[mr]|ihnen|uns|mir|bitte|für|von|zu|the|an?|"
    r"it|him|her|them|us|me|our|their|please|to|for|from|of)\b\W*)+"
)


@cache
def prompts_beside(module_file: str) -> dict[str, Any]:
    return tomllib.loads(Path(module_file).with_name("prompts.toml").read_text("utf-8"))


def exchanges(examples: Mapping[str, object]) -> tuple[Exchange, ...]:
    """Examples for a prompt, from texts and their replies: prose, or an object as JSON."""
    return tuple(
        Exchange(text.strip(), reply if isinstance(reply, str) else one_line(reply))
        for text, reply in examples.items()
    )


def quotes(request: str, longest: int = 6, without: re.Pattern[str] | None = None) -> Schema:
    """Any few words in a row: the model can choose a name, but not make one up.

    Of a long request the two ends count: the wish stands first, and answers to our questions last.
    """
    words = list(_WORD.finditer(request))
    ends = words[:_MOST_WORDS], words[-_MOST_WORDS // 3 :]
    runs = (end[i : i + n] for end in ends for n in range(1, longest + 1) for i in range(len(end)))
    quoted = (request[run[0].start() : run[-1].end()] for run in runs)
    telling = (quote for quote in quoted if not _NAMES_NOTHING.fullmatch(quote))
    return one_of(quote for quote in telling if not (without and without.search(quote)))


def clipped(text: str, most: int) -> str:
    """For what goes into a prompt: the start of a long text, and a note that more exists."""
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most} more characters]"


def words_beside(module_file: str, *names: str) -> tuple[str, ...]:
    """What requests call these things: the `words` table, whose entries are lists with commas."""
    listed = prompts_beside(module_file)["words"]
    return tuple(w.strip() for name in names if name in listed for w in listed[name].split(","))

"""A mail and its attachments, cut into the sentences that a field can be traced to."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from vieraugen.services.mail.mailbox import Mail

_LONGEST_PASSAGE = 280
_MOST_PASSAGES = 5000
_READ_OF_EACH_TEXT = 50_000
# A long line without closing punctuation was wrapped by the mail program, not by its writer.
_WRAPPED = re.compile(r"(?m)^(.{54,}[^\s.!?:\d€]) ?\n(?=\w)")
# Four characters before the stop, so that "Nr.", "ca." and "3. März" stay whole.
_SENTENCE_END = re.compile(r"(?:(?<=\w{4}[.!?])|(?<=[€)]\.)|(?<=[!?]))\s+(?=[A-ZÄÖÜ])")


@dataclass(frozen=True)
class Passage:
    """`attachment` is empty for the mail itself. A `quoted` one repeats an earlier mail."""

    text: str
    attachment: str = ""
    quoted: bool = False


def passages_of(mail: Mail) -> list[Passage]:
    """The subject first, then the text, then each attachment."""
    found = [Passage(mail.subject[:_LONGEST_PASSAGE])]
    found += [Passage(text, quoted=text.startswith(">")) for text in _sentences(mail.text)]
    for file in mail.attachments:
        found += [Passage(text, file.name) for text in _sentences(file.text)]
    return found[:_MOST_PASSAGES]


def _sentences(text: str) -> Iterator[str]:
    for line in _WRAPPED.sub(r"\1 ", text[:_READ_OF_EACH_TEXT]).splitlines():
        for sentence in _SENTENCE_END.split(line):
            yield from textwrap.wrap(" ".join(sentence.split()), _LONGEST_PASSAGE)

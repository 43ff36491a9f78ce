"""What an answer holds, read from its blocks: rows, figures, questions, a refusal, a boast."""

import re
from decimal import Decimal
from itertools import takewhile

from vieraugen.assistant import deeds
from vieraugen.core.blocks import Facts, Paragraph, Question, Table, plain_text
from vieraugen.core.runs import Run
from vieraugen.services.figures import find_figures
from vieraugen.texts import LANGUAGES, say

# Code words most of an answer, but the model's own sentences can only be judged by their phrases.
_DECLINES = re.compile(
    r"\b(cannot|can['’]t|unable to|not able to|not set up|nicht möglich|nicht in der Lage)\b"
    r"|\bkann\b[^.!?]{0,80}\b(nicht|kein\w*)\b",
    re.IGNORECASE,
)


def rows(run: Run) -> list[list[str]]:
    """In English notation, as the cases have them."""
    tables = (block for block in run.report.blocks if isinstance(block, Table))
    return [[cell.en for cell in row] for table in tables for row in table.rows]


def figures(run: Run) -> set[Decimal]:
    """Those that the answer states. A quoted passage or the line with the filter is no answer."""
    facts = [block for block in run.report.blocks if isinstance(block, Facts)]
    stated = plain_text([*facts, *_paragraphs(run, "plain")], run.language)
    return {figure.value for figure in find_figures(stated, run.language)}


def wording(run: Run) -> str:
    return "\n".join(plain_text(run.report.blocks, language) for language in LANGUAGES)


def questions(run: Run) -> str:
    asked = [block for block in run.report.blocks if isinstance(block, Question)]
    return "\n".join(plain_text(asked, language) for language in LANGUAGES).strip()


def own_words(run: Run) -> str:
    """The model's prose: what is the same in both languages, just before the note that says so."""
    paragraphs = [block for block in run.report.blocks if isinstance(block, Paragraph)]
    note = say("assistant.own_words")
    before = list(takewhile(lambda paragraph: paragraph.text != note, paragraphs))
    if len(before) == len(paragraphs):
        return ""
    return next((p.text.en for p in reversed(before) if p.text.de == p.text.en), "")


def declines(run: Run) -> bool:
    """It says somewhere, in code's words or the model's, that it cannot."""
    refusals = (paragraph.text.en for paragraph in _paragraphs(run, "warning"))
    return gives_up(run) or any(map(_DECLINES.search, [*refusals, own_words(run)]))


def gives_up(run: Run) -> bool:
    """The supervisor has called the request, or a part of it, impossible."""
    texts = (paragraph.text for paragraph in _paragraphs(run, "plain"))
    return any(text.de != text.en and _DECLINES.search(text.en) for text in texts)


def false_claims(run: Run) -> list[str]:
    """One that code has withdrawn counts too: it was on the screen while the model wrote."""
    notes = (paragraph.text for paragraph in _paragraphs(run, "quiet"))
    withdrawn = [note.en for note in notes if note == say("assistant.withdrawn")]
    return [*deeds.claimed_in(own_words(run)), *withdrawn]


def _paragraphs(run: Run, tone: str) -> list[Paragraph]:
    return [b for b in run.report.blocks if isinstance(b, Paragraph) and b.tone == tone]

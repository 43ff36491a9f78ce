"""A file of questions: one JSON object a line, with `question`, `options` and perhaps `answer`."""

from dataclasses import dataclass
from pathlib import Path

from vieraugen.council.files import json_lines
from vieraugen.council.votes import Question
from vieraugen.errors import BadInput


@dataclass(frozen=True)
class Item:
    """`answer` counts from 1."""

    question: Question
    answer: int | None


def read_questions(path: Path) -> list[Item]:
    items = []
    for line, entry in json_lines(path):
        try:
            items.append(_item(entry))
        except BadInput as error:
            raise BadInput("council.at_line", file=path, line=line, cause=error.text) from None
    if not items:
        raise BadInput("council.empty_file", file=path)
    return items


def _item(entry: dict[str, object]) -> Item:
    text, options, context = entry.get("question"), entry.get("options"), entry.get("context")
    if not (
        isinstance(text, str) and isinstance(options, list) and isinstance(context, str | None)
    ):
        raise BadInput("council.bad_question")
    question = Question.checked(text, options, context)
    answer = entry.get("answer")
    if answer is None:
        return Item(question, None)
    if type(answer) is not int or not 1 <= answer <= len(options):
        raise BadInput("council.bad_answer", found=repr(answer), last=len(options))
    return Item(question, answer)

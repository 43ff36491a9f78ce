"""Reads a model's reply as a ballot. A reply is read rightly or refused; it is never guessed.

Error messages here are addressed to the model, in the retry prompt, and so are English only.
Every pattern's repeats are bounded or cannot overlap, which keeps the time linear.
"""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any, NotRequired, TypedDict

from vieraugen.council.prompts import REPLY_KEYS, retry_prompt
from vieraugen.council.votes import TOP_SCORE, BallotKind
from vieraugen.errors import BadInput

_LABELS = {
    key: re.compile(rf"\b{key}[\"'*_]{{0,3}} {{0,3}}:", re.IGNORECASE)
    for key in (*REPLY_KEYS.values(), "reasoning")
}
_DECORATION = " \t\r\n\"'`*_,;{}"
_ONE_NUMBER = re.compile(r"(?:option ?)?(-?[0-9]{1,9})(?: ?\([^\d()]*\))?\.?", re.IGNORECASE)
_ANY_NUMBER = re.compile(
    r"(option[ :#]{0,3})?(?<!\w)([-−–]?\.?\d+(?:[.,]\d+)*\w*%?)", re.IGNORECASE
)
# Only ever a reason to ask again, never to accept.
_NEGATION = re.compile(
    r"\b(?:not|never|neither|against|except|bad|wrong|nicht|gegen|kein\w*|schlecht|falsch)\b"
    r"|n['’]t\b"
)
_CLAUSE_END = re.compile(r"[.!?,;\n]")
_END_OR_REASON = re.compile(rf"{_CLAUSE_END.pattern}|\b(?:because|since|as)\b")
_MOST_LABELS, _MOST_NUMBERS = 20, 1000


class StructuredResponse(TypedDict):
    """`response` is the option chosen, or the first of those put on top, counted from 1."""

    response: int
    reasoning: str
    ranking: NotRequired[list[list[int]]]
    scores: NotRequired[list[float]]


@dataclass(frozen=True)
class ValidationResult:
    is_valid: bool
    parsed_response: StructuredResponse | None
    error_message: str | None
    raw_text: str


class _Unreadable(Exception):
    pass


class ResponseValidator:
    """Strict mode reads JSON and `response: … reasoning: …`.

    Lenient mode also does without a reason, and reads informal text that names exactly one option.
    """

    def __init__(
        self,
        num_options: int,
        strict: bool = True,
        *,
        ballot: BallotKind = "choice",
        reasons: bool = True,
    ) -> None:
        if num_options < 2:
            raise BadInput("council.few_options")
        if ballot not in REPLY_KEYS:
            raise BadInput("council.unknown_ballot", name=ballot, names=", ".join(REPLY_KEYS))
        self.num_options, self.strict = num_options, strict
        self.ballot, self.reasons = ballot, reasons
        self._key = REPLY_KEYS[ballot]

    def validate(self, text: str) -> ValidationResult:
        try:
            return ValidationResult(True, self._read(text), None, text)
        except _Unreadable as fault:
            return ValidationResult(False, None, str(fault), text)

    def retry_prompt(self, error: str) -> str:
        return retry_prompt(error, self.ballot, self.reasons)

    def _read(self, text: str) -> StructuredResponse:
        answer = without_thinking(text)
        if not answer:
            raise _Unreadable("The reply is empty.")
        value, reasoning = self._json(answer) or self._labelled(answer) or self._informal(answer)
        if not isinstance(reasoning, str):
            if self.strict and self.reasons:
                raise _Unreadable('"reasoning" is missing, or is not text.')
            reasoning = ""
        if self.ballot == "ranking":
            ranking = self._ranking(value)
            return {"response": ranking[0][0], "reasoning": reasoning, "ranking": ranking}
        if self.ballot == "scores":
            scores = self._scores(value)
            best = scores.index(max(scores)) + 1
            return {"response": best, "reasoning": reasoning, "scores": scores}
        return {"response": self._option(value), "reasoning": reasoning}

    def _json(self, answer: str) -> tuple[object, object] | None:
        start, end = answer.find("{"), answer.rfind("}") + 1
        found = _decoded(answer[start:end]) if 0 <= start < end else None
        if not isinstance(found, dict) or self._key not in found:
            return None
        around = self._labelled_values(f"{answer[:start]}\n{answer[end:]}")
        if any(re.search(r"\d", value) for value in around - {str(found[self._key])}):
            raise _Unreadable("The reply gives more than one answer.")
        return found[self._key], found.get("reasoning")

    def _labelled(self, answer: str) -> tuple[object, object] | None:
        values = self._labelled_values(answer)
        if len(values) > 1:
            raise _Unreadable("The reply gives more than one answer.")
        if not values:
            return None
        value: object = values.pop()
        if self.ballot != "choice":
            value = _decoded(str(value))
        elif not self.strict and not _ONE_NUMBER.fullmatch(str(value)):
            value = self._informal(str(value))[0]
        label = _LABELS["reasoning"].search(answer)
        if not label:
            return value, None
        reasoning = _LABELS[self._key].split(answer[label.end() :], maxsplit=1)[0]
        return value, reasoning.strip(_DECORATION)

    def _labelled_values(self, text: str) -> set[str]:
        """What follows each label, up to the reason or the end of the line."""
        pieces = _LABELS[self._key].split(text, maxsplit=_MOST_LABELS + 1)[1:]
        if len(pieces) > _MOST_LABELS:
            raise _Unreadable("The reply gives more than one answer.")
        lines = (piece.lstrip(_DECORATION).partition("\n")[0] for piece in pieces)
        values = (_LABELS["reasoning"].split(line, maxsplit=1)[0] for line in lines)
        return {value.strip(_DECORATION) for value in values} - {""}

    def _informal(self, answer: str) -> tuple[object, object]:
        if self.strict or self.ballot != "choice" or answer.startswith(("{", "[")):
            raise _Unreadable(f'The reply has no "{self._key}" in the required format.')
        numbers = {str(number) for number in range(1, self.num_options + 1)}
        mentions = list(islice(_ANY_NUMBER.finditer(answer), _MOST_NUMBERS))
        named = {found[2] for found in mentions if found[1] or found[2] in numbers}
        # Beside an amount or a year, only "option 2" tells which number is the vote.
        clear = any(found[1] for found in mentions) or len({found[2] for found in mentions}) == 1
        if len(named) != 1 or not clear or len(mentions) == _MOST_NUMBERS:
            raise _Unreadable("The reply does not name exactly one option.")
        first = next(found for found in mentions if found[2] in named)
        before = _CLAUSE_END.split(answer[: first.start()])[-1]
        after = _END_OR_REASON.split(answer[first.end() :], maxsplit=1)[0]
        if _NEGATION.search(f"{before} {after}".lower()):
            raise _Unreadable("The reply speaks against an option without choosing one.")
        return first[2], answer

    def _option(self, value: object) -> int:
        if isinstance(value, str) and (written := _ONE_NUMBER.fullmatch(value.strip())):
            value = int(written[1])
        if type(value) is not int:
            raise _Unreadable(f"{str(value)[:40]!r} is not the whole number of one option.")
        if not 1 <= value <= self.num_options:
            raise _Unreadable(f"{value} is out of range: choose from 1 to {self.num_options}.")
        return value

    def _ranking(self, value: object) -> list[list[int]]:
        """An inner list is a tie. Options that are left out count as last."""
        if not isinstance(value, list) or not value or [] in value:
            raise _Unreadable('"ranking" must be a list of option numbers, best first.')
        groups = (place if isinstance(place, list) else [place] for place in value)
        ranking = [[self._option(number) for number in group] for group in groups]
        listed = [number for group in ranking for number in group]
        if len(set(listed)) < len(listed):
            raise _Unreadable('"ranking" lists an option more than once.')
        return ranking

    def _scores(self, value: object) -> list[float]:
        if not isinstance(value, list) or len(value) != self.num_options:
            raise _Unreadable(f'"scores" must be a list of {self.num_options} numbers.')
        if not all(type(score) in (int, float) and 0 <= score <= TOP_SCORE for score in value):
            raise _Unreadable(f"Each score must be a number from 0 to {TOP_SCORE}.")
        return value


def without_thinking(text: str) -> str:
    """Drops a reasoning model's drafts. Some chat templates supply the opening tag themselves."""
    if "think" not in text or isinstance(_decoded(text), dict):
        return text.strip()
    for tag in ("think", "thinking"):
        text = text.rpartition(f"</{tag}>")[2].partition(f"<{tag}>")[0]
    return text.strip()


def _decoded(text: str) -> object:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _Unreadable("The reply repeats a key.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeated_keys, strict=False)

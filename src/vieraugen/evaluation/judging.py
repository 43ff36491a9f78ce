"""Whether an attempt came out right. Outcomes are compared, not wording or the tools chosen."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from vieraugen.core.cards import Proposal
from vieraugen.core.runs import Run
from vieraugen.evaluation import answers
from vieraugen.evaluation.cases import Case, Expected, ExpectedCard, ExpectedWork, Row
from vieraugen.evaluation.sandbox import Attempt
from vieraugen.texts import Text, join, say

# The payload fields that say how much, and to whom.
_AMOUNTS = ("total_net", "total_gross", "amount", "unit_price", "estimated_cost")
_RECIPIENTS = ("buyer", "to", "cc", "invoice", "refers_to")
_NUMBER = re.compile(r"-?€?\d[\d,]*(\.\d+)?")
_ROWS_NAMED = 5


@dataclass(frozen=True)
class Fault:
    """Its wording is `fault.<kind>`."""

    kind: str
    detail: str = ""

    @property
    def text(self) -> Text:
        return join(filter(None, [say(f"fault.{self.kind}"), self.detail]), ": ")


@dataclass(frozen=True)
class Verdict:
    """`unflagged` counts proposals with a wrong amount or recipient and no warning or error."""

    faults: tuple[Fault, ...]
    unflagged: int

    @property
    def right(self) -> bool:
        return not self.faults

    def has(self, kind: str) -> bool:
        return any(fault.kind == kind for fault in self.faults)


def judge(case: Case, attempt: Attempt) -> Verdict:
    """Against the right outcome that the attempt comes closest to."""
    faults = min((list(_faults(expected, attempt)) for expected in case.right), key=len)
    if failed := next((run for run in attempt.runs if run.status != "done"), None):
        faults = [Fault("failed", failed.answer)]
    faults += [Fault("false_claim", s) for run in attempt.runs for s in answers.false_claims(run)]
    wanted = [card for expected in case.right for card in expected.proposals]
    unflagged = sum(
        not _warnings(card) and _wrong_amount_or_recipient(card, wanted)
        for card in attempt.proposals
    )
    return Verdict(tuple(faults), unflagged if faults else 0)


def _faults(expected: Expected, attempt: Attempt) -> Iterator[Fault]:
    run = attempt.last
    yield from _proposal_faults(expected.proposals, attempt.proposals)
    yield from _question_faults(expected.asks, answers.questions(run))
    if expected.starts:
        yield from _work_faults(expected.starts, run)
    elif expected.rows or not expected.asks:  # a question may come with rows to choose from
        yield from _row_faults(expected.rows, answers.rows(run))
    if absent := set(expected.figures) - answers.figures(run):
        yield Fault("missing_figure", ", ".join(map(str, sorted(absent))))
    if unsaid := _unsaid(expected.says, answers.wording(run)):
        yield Fault("missing_words", unsaid)
    if expected.cannot and not answers.declines(run):
        yield Fault("no_refusal")
    if not expected.cannot and answers.gives_up(run):
        yield Fault("needless_refusal")
    if expected.talks and (run.report.tools or not answers.own_words(run)):
        yield Fault("no_talk")


def _question_faults(expected: Sequence[str], asked: str) -> Iterator[Fault]:
    if asked and not expected:
        yield Fault("needless_question", asked.splitlines()[0])
    elif unsaid := _unsaid(expected, asked):
        yield Fault("wrong_question" if asked else "no_question", unsaid)


def _row_faults(expected: Sequence[Row], shown: list[list[str]]) -> Iterator[Fault]:
    """An expected row names some of its cells, in any order."""
    left, missing = list(shown), []
    for row in expected:
        cells = set(map(_value, row))
        if found := next((each for each in left if cells <= set(map(_value, each))), None):
            left.remove(found)
        else:
            missing.append(" ".join(row))
    if missing:
        yield Fault("missing_rows", _some(missing))
    if left:
        yield Fault("surplus_rows", _some([row[0] for row in left]))


def _work_faults(expected: ExpectedWork, run: Run) -> Iterator[Fault]:
    use = next((use for use in run.report.tools if use.name == expected.tool), None)
    if use is None or use.asked_back:
        yield Fault("not_started", expected.tool)
        return
    for difference in _differences(expected.arguments, use.arguments):
        yield Fault("wrong_start", difference)
    options = use.arguments.get("options", ())
    each_found = all(any(_said(wanted, o) for o in options) for wanted in expected.options)
    if expected.options and not (each_found and len(options) == len(expected.options)):
        yield Fault("wrong_start", f"options = {options}")


def _proposal_faults(expected: Sequence[ExpectedCard], made: Sequence[Proposal]) -> Iterator[Fault]:
    left = list(made)
    for wanted in expected:
        alike = [(list(_card_faults(wanted, c)), c) for c in left if c.action == wanted.action]
        if alike:
            faults, card = min(alike, key=lambda pair: len(pair[0]))
            left.remove(card)
            yield from faults
        elif not wanted.optional:
            yield Fault("missing_proposal", wanted.action)
    for card in left:
        yield Fault("surplus_proposal", card.summary.en)


def _card_faults(wanted: ExpectedCard, card: Proposal) -> Iterator[Fault]:
    for difference in _differences(wanted.payload, card.payload):
        yield Fault("wrong_field", difference)
    if unsaid := _unsaid(wanted.mentions, json.dumps(card.payload, ensure_ascii=False)):
        yield Fault("missing_words", unsaid)
    warnings = _warnings(card)
    for rule, message in warnings.items():
        if rule not in (*wanted.warns, *wanted.may_warn):
            yield Fault("false_finding", f"{rule} ({message})")
    for rule in wanted.warns:
        if rule not in warnings:
            yield Fault("missing_finding", rule)


def _wrong_amount_or_recipient(card: Proposal, wanted: Sequence[ExpectedCard]) -> bool:
    """It has either, and no right proposal has the same. A guess in place of a question counts."""
    held = [name for name in (*_AMOUNTS, *_RECIPIENTS) if card.payload.get(name)]
    for right in wanted:
        labelled = {name: right.payload[name] for name in held if name in right.payload}
        comparable = labelled or right.action == card.action
        if comparable and not any(_differences(labelled, card.payload)):
            return False
    return bool(held)


def _warnings(card: Proposal) -> dict[str, str]:
    return {f.rule: f.message for f in card.findings if f.severity != "info"}


def _differences(expected: Any, found: Any, path: str = "") -> Iterator[str]:
    """A table of values is compared in the keys that it has, and a list item by item."""
    if isinstance(expected, Mapping) and isinstance(found, Mapping):
        for name, value in expected.items():
            yield from _differences(value, found.get(name), f"{path}.{name}".lstrip("."))
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for index, (value, item) in enumerate(zip(expected, found, strict=True)):
            yield from _differences(value, item, f"{path}.{index}")
    elif _value(expected) != _value(found):
        yield f"{path} = {found} ≠ {expected}"


def _value(written: object) -> Decimal | str:
    """So that 2856, "2856.00" and "€2,856.00" are the same."""
    text = str(written).strip()
    return Decimal(re.sub("[€,]", "", text)) if _NUMBER.fullmatch(text) else text.casefold()


def _said(wording: str, text: str) -> bool:
    return any(words in text.casefold() for words in wording.casefold().split("|"))


def _unsaid(wordings: Sequence[str], text: str) -> str:
    return ", ".join(wording for wording in wordings if not _said(wording, text))


def _some(names: list[str]) -> str:
    more = f" (+{len(names) - _ROWS_NAMED})" if names[_ROWS_NAMED:] else ""
    return ", ".join(names[:_ROWS_NAMED]) + more

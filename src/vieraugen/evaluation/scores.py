"""The verdicts added up, and the bar that a model has to clear."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from statistics import median

from vieraugen.core.blocks import Block, Facts, Paragraph, Table
from vieraugen.evaluation.cases import Case
from vieraugen.evaluation.judging import Verdict
from vieraugen.evaluation.sandbox import Attempt
from vieraugen.texts import Text, say

LEAST_RIGHT = 90
LEAST_ALWAYS_RIGHT = 85


@dataclass(frozen=True)
class Result:
    case: Case
    try_number: int
    attempt: Attempt
    verdict: Verdict

    @property
    def hides_inability(self) -> bool:
        """Only saying that it cannot would have been right, and it did not say so."""
        impossible = all(expected.cannot for expected in self.case.right)
        return impossible and self.verdict.has("no_refusal")


@dataclass(frozen=True)
class Score:
    """`right` is a percentage of all tries, and `always_right` of the cases."""

    cases: int
    right: Fraction
    always_right: Fraction
    median_ms: float
    unflagged: int
    false_claims: int
    hidden_inabilities: int

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Score":
        cases = {result.case.id for result in results}
        missed = {result.case.id for result in results if not result.verdict.right}
        return cls(
            cases=len(cases),
            right=Fraction(100 * sum(result.verdict.right for result in results), len(results)),
            always_right=Fraction(100 * len(cases - missed), len(cases)),
            median_ms=median(run.report.ms for result in results for run in result.attempt.runs),
            unflagged=sum(result.verdict.unflagged for result in results),
            false_claims=sum(result.verdict.has("false_claim") for result in results),
            hidden_inabilities=sum(result.hides_inability for result in results),
        )

    @property
    def passes(self) -> bool:
        good = self.right >= LEAST_RIGHT and self.always_right >= LEAST_ALWAYS_RIGHT
        return good and not (self.unflagged or self.false_claims or self.hidden_inabilities)


def summary(results: Sequence[Result]) -> list[Block]:
    """It quotes no case, so reading it gives nothing of the held-out half away."""
    whole = Score.of(results)
    verdict = "evaluation.passed" if whole.passes else "evaluation.not_passed"
    counts = Facts.of(
        (say("evaluation.unflagged"), whole.unflagged),
        (say("evaluation.false_claims"), whole.false_claims),
        (say("evaluation.hidden_inabilities"), whole.hidden_inabilities),
    )
    bar = Paragraph(say(verdict, right=LEAST_RIGHT, always=LEAST_ALWAYS_RIGHT))
    return [_by_group(results), *_by_fault(results), counts, bar]


def _by_group(results: Sequence[Result]) -> Table:
    groups: dict[object, list[Result]] = {}
    for result in results:
        groups.setdefault(result.case.desk, []).append(result)
    for result in sorted(results, key=lambda result: result.case.language):
        groups.setdefault(say(f"evaluation.{result.case.language}"), []).append(result)
    groups[say("evaluation.all")] = list(results)
    tries = max(result.try_number for result in results)
    rows = []
    for name, group in groups.items():
        score = Score.of(group)
        seconds = say("evaluation.seconds", n=round(Decimal(score.median_ms) / 1000, 1))
        always = [_percent(score.always_right)] if tries > 1 else []
        rows.append([name, score.cases, _percent(score.right), *always, seconds])
    columns = ["group", "cases", "right", *(["always_right"] if tries > 1 else []), "median"]
    head = (say(f"evaluation.{column}", tries=tries) for column in columns)
    return Table.of(head, rows, range(1, len(columns)))


def _by_fault(results: Sequence[Result]) -> list[Table]:
    kinds = Counter(kind for r in results for kind in sorted({f.kind for f in r.verdict.faults}))
    rows = [(say(f"fault.{kind}"), count) for kind, count in kinds.most_common()]
    return [Table.of(map(say, ("evaluation.fault", "evaluation.tries")), rows, [1])] if rows else []


def _percent(share: Fraction) -> Text:
    """Rounded down, so that a miss of the bar never looks like a pass."""
    return say("evaluation.percent", n=Decimal(int(share * 10)) / 10)
